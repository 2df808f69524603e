import random
import tracemalloc

import pytest

from gamelab.envs import SpecError
from gamelab.envs.formula import FormulaError, load_formula
from gamelab.envs.formula.library import BUILTINS, METHODS
from tests.envs.formula import programs


def value(expression, *arguments):
    return load_formula("main", source=f"def main({', '.join('abc'[: len(arguments)])}): return {expression}")(
        *arguments
    )


def test_generated_programs_give_what_python_gives():
    rng, results = random.Random(0), 0
    for _ in range(700):
        source, scope = programs.program(rng), dict(programs.PYTHON)
        exec(source, scope)
        try:
            expected = "value", repr(scope["main"](2))
        except (ArithmeticError, LookupError, TypeError, ValueError):
            expected = ("error",)
        kind, found, *_ = programs.outcome(source)
        assert ((kind, repr(found)) if kind == "value" else (kind,)) == expected, (source, found)
        if kind == "value":
            results += 1
            again = load_formula("main", source=(normal := load_formula("main", source=source).source))
            assert again.source == normal and repr(again(2)) == repr(found)
    assert results > 300


@pytest.mark.parametrize("count", [600, pytest.param(40_000, marks=pytest.mark.slow)])
def test_damaged_programs_and_misused_functions_give_a_value_or_a_clear_error(count):
    rng = random.Random(count)
    sources = [programs.mutated(rng) for _ in range(count)]
    sources += [programs.misuse(rng, list(BUILTINS), list(METHODS)) for _ in range(2 * count)]
    assert {programs.outcome(source)[0] for source in sources} == {"value", "error"}


@pytest.mark.parametrize("name", programs.RUNAWAYS)
def test_a_runaway_ends_in_little_memory_at_the_same_fuel(name):
    first = programs.outcome(programs.RUNAWAYS[name])
    tracemalloc.start()
    try:
        assert programs.outcome(programs.RUNAWAYS[name]) == first and first[0] == "error"
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "body",
    [
        "return main(v)",
        "return [[main(v) for a in [1] for b in [1]] for c in [1]]",
        "return reduce(lambda a, b: map(main, [1]), [1, 2])",
        "return sorted([1], key=main)",
        "return reduce(reduce, reduce(lambda a, _: [reduce, a], range(2000), [max, [1, 2]]))",
        "return {'a': f'{[*[main(v=v)]]}'}",
        "if v:\n        if v:\n            x, y = (lambda a=main(v): a)()",
    ],
)
def test_recursion_meets_the_languages_limit_before_pythons(body):
    assert "calls nest too deeply" in programs.outcome(f"def main(v):\n    {body}")[1]


def test_a_long_key_is_refused_before_the_next_is_made():
    assert "1,000 characters" in programs.outcome("def main(v): return {'k' * 1001: 1, 1 // 0: 2}")[1]


def test_recursion_a_hundred_deep_works():
    assert load_formula("f", source="def f(n): return 1 + f(n - 1) if n else 0")(100) == 100


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("return open('x')", "unknown name 'open'"),
        ("return __import__('os')", "unknown name '__import__'"),
        ("return random.random()", "unknown name 'random'"),
        ("return sortd(v)", "did you mean 'sorted'"),
        ("return v.__class__", "underscore"),
        ("return v.append(1)", "unknown method 'append'"),
        ("return '{0.real}'.format(v)", "unknown method 'format'"),
        ("import os", "cannot import"),
        ("v[0] = 1", "values never change"),
        ("v += 1", "plain `name = value`"),
        ("return (w := 1)", "plain `name = value`"),
        ("global w", "outside its own call"),
        ("while v: return 1", "loops are not allowed"),
        ("len(v)", "no effects"),
        ("return {1, 2}", "no sets"),
        ("return b'a'", "values are JSON"),
        ("return 1e999", "must be finite"),
        ("return v is 1", "use =="),
        ("return (yield)", "Yield syntax"),
        ("return (", "never closed"),
    ],
)
def test_what_is_not_pure_is_refused_before_anything_runs(tmp_path, line, cause):
    (file := tmp_path / "bad.formula").write_text(f"early = 1 / 0\ndef main(v):\n    w = early\n    {line}\n")
    with pytest.raises(FormulaError) as refused:
        load_formula("main", file=file)
    assert str(refused.value).startswith(f"{file}, line 4") and cause in str(refused.value)


def test_an_error_gives_the_file_line_name_and_cause(tmp_path):
    text = (
        "# notes\n\ndef main(v):\n    return part(v)\n\ndef part(v):\n    return [\n        1,\n        v.pott,\n    ]"
    )
    (file := tmp_path / "f.formula").write_text(text)
    with pytest.raises(FormulaError) as failed:
        load_formula("main", file=file)({"pot": 1})
    assert str(failed.value) == f"{file}, line 9, in part: the record has no key 'pott'. Its keys: 'pot'."


def test_identity_depends_on_the_closure_alone(tmp_path):
    plain = load_formula("main", source="a = 2\nb = 3\ndef main(v): return v * a + b")
    text = '"""Notes."""\nunused = open("x")\n'
    text += 'def main(v: int) -> int:\n\t"Doc."\n\treturn (v*a) + b  # why\nb, a = 3, 0x2\n'
    (file := tmp_path / "f.formula").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    fancy = load_formula("main", file=file)
    assert (fancy.identity, fancy.closure, fancy(5)) == (plain.identity, ["a", "b", "main"], 13)
    changed = load_formula("main", file=file, a=-1)
    assert changed.identity != plain.identity and changed(5) == load_formula("main", source=changed.source)(5) == -2


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({}, "either"),
        ({"file": "absent.formula"}, "No such file"),
        ({"file": "."}, "not a regular file"),
        ({"source": "other = 1"}, "must define main"),
        ({"source": "main = 1\nmain = 2"}, "line 2, in main: it is already defined"),
        ({"source": "size = 1\nmain = size", "sise": 2}, "Did you mean 'size'"),
        ({"source": "size = 1\nmain = 1", "size": 2}, "nothing uses it"),
    ],
)
def test_loading_names_its_fault(parameters, cause):
    with pytest.raises(SpecError, match=cause):
        load_formula("main", **parameters)


def test_values_are_json():
    assert value("(1, (2, a.x), unique([3, 1, 3]), put([0, 0], -1, 5), put(a, 'y', 2))", {"x": (7,)}) == [
        *(1, [2, [7]], [1, 3], [0, 5]),
        {"x": [7], "y": 2},
    ]
    for bad, cause in {"{1: 2}": "keys are text", "{'a': 1, 'a': 2}": "twice", "[len]": "not a value"}.items():
        with pytest.raises(FormulaError, match=cause):
            value(bad)
    for argument in float("nan"), 2**300, object():
        with pytest.raises(FormulaError, match="must be JSON values"):
            value("a", argument)


def test_a_caller_cannot_change_a_constant():
    table = load_formula("table", source="table = [1]")
    table().append(2)
    assert table() == [1]
