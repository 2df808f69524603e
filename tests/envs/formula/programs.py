"""Generated and hostile programs."""

import functools
import math

from gamelab.envs.formula import FormulaError, load_formula

PYTHON = {"reduce": functools.reduce, "prod": math.prod, "floor": math.floor, "sqrt": math.sqrt, "comb": math.comb}

# Templates by the type of their result. In them, each capital stands for an expression of a type, and `v` is bound.
TEMPLATES = {
    "I": """I + I; I - I; I * I; I // I; I % I; -I; ~I; I & I; I | I; I ^ I; I << 2; I >> 1; I ** 2; abs(I); len(L)
        len(S); len(D); L[I]; D[S]; D.get(S, I); sum(L); sum(L, I); prod(L); min(I, I); max(L); min(L, default=I)
        max(L, key=lambda v: I); I if B else I; I and I; I or I; (lambda v: I)(I); (lambda v, w=I: v - w)(I); round(F)
        (lambda v, w: v - w)(w=I, v=I); L.count(I); L.index(I); S.find(S); S.count(S); ord(S); floor(F); int(S); max(*L)
        reduce(lambda v, w: I + w, L, I); divmod(I, I)[1]; sum(I for v in L); comb(7, I); B + B
        int(F); [lambda: v for v in L][0](); next((v for v in L if v % 2), I)""",
    "F": "I / I; F * F; F + I; F - F; F // F; F % F; float(I); round(F, 2); sqrt(F); abs(F); max(F, I); F ** 2",
    "B": """I < I; I <= F; I == I; I != I; I < I <= I; L == L; L < L; S >= S; D == D; I in L; I not in L; S in S; S in D
        not I; not L; B and B; B or B; any([B for v in L]); all(L); S.startswith(S); S.isdigit(); bool(S); L in [L, L]
        D.get(S) is None; L == S; S < I""",
    "S": """S + S; S * I; S[I]; S[I:I]; S[::-1]; str(I); str(L); str(D); str(F); S.upper(); S.strip(S); S.replace(S, S)
        S.join([S, S]); S.join(S.split(S)); max(S, S); chr(97 + I); S.join(sorted(D)); f"{v}-{v / 7:.2f}{v:>4}"
        S + I""",
    "L": """[I, I, I]; [*L, I]; L + L; L * I; L[I:]; L[:I:I]; list(range(I)); list(range(I, I, I)); sorted(L)
        sorted(L, key=lambda v: I, reverse=B); [I for v in L if B]; [v * w for v in L for w in L if w != v]
        list(reversed(L)); list(map(lambda v: I, L)); list(filter(lambda v: B, L)); [v - w for v, w in zip(L, L)]
        [v * w for v, w in enumerate(L, I)]; list(D.values()); [v for w, v in D.items()]; sum([L, L], [])
        [I for v in L]""",
    "D": '{"a": I, "bc": I}; {**D, S: I}; D | D; {str(v): I for v in range(3)}; dict(D, a=I); dict([[S, I]])',
}
TEMPLATES = {kind: text.replace("\n", ";").split(";") for kind, text in TEMPLATES.items()}
LEAVES = {
    "I": ["0", "1", "2", "3", "-1", "7", "v", "v"],
    "F": ["0.5", "-2.25", "3.0"],
    "B": ["True", "False"],
    "S": ['""', '"a"', '"bc"', '"12"', '"a é a"'],
    "L": ["[]", "[3, 1, 2]", "[0, -1, 5, 1]"],
    "D": ["{}", '{"a": 1, "bc": 2}'],
}


def expression(rng, kind, depth):
    if not depth or rng.random() < 0.15:
        return f"({rng.choice(LEAVES[kind])})"
    template = rng.choice(TEMPLATES[kind]).strip()
    return "(" + "".join(expression(rng, c, depth - 1) if c in LEAVES else c for c in template) + ")"


def program(rng):
    first, test, early, second, step = (expression(rng, kind, 2) for kind in "IBIII")
    return f"""
def helper(v, n=2):
    return v if n == 0 else helper({step} % 5, n - 1)
def main(v):
    v, kept = {first}, v
    if {test}:
        if v > 2:
            return {early}
    elif kept:
        v = helper({second})
    return [{expression(rng, rng.choice("IFBSLD"), 3)}, kept]
"""


_PIECES = """9**9**9 10**76 1e308 -1e308 2**255 10**6 99999 -1 0 None 1e999 0x 1j b'' ... '\\ud800' '\\N{x}' \0 \t \n
    \r \f \\ ( ) [ ] { } , : * ** . = := ' " f' lambda for if else not in is main helper main(v) str sorted reduce
    range put map unique round pow comb zip dict [[v]*999]*999 'a'*999999 .__class__ .format .join .split yield await
    import @ % << é \U0001d431 # ;"""
PIECES = [piece for piece in _PIECES.split(" ") if piece]


def mutated(rng):
    text = program(rng)
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        at = rng.choice([at for at, c in enumerate(text) if c in "(, "])
        piece = rng.choice(PIECES) * rng.choice([1, 1, 1, 1, 2, 70, 3000])
        end = text.find(")", at) if rng.random() < 0.7 else at + 1
        text = text[: at + 1] + piece + text[end:]
    return text


_HOSTILE = """0 -1 3 99999 2**255 -2**255 1e308 0.5 None True '' 'ab' 'a'*999999 [] [1,2] range(60000) {} {'a':1} str
    main [[0]*400]*400 [[['ab']*999]*999]*999 ['a'*99999]*9999"""
HOSTILE = [*_HOSTILE.split(), "lambda a, b=0: [a, a]"]


def misuse(rng, functions, methods):
    """Any function, method or operator, on any arguments."""
    a, b, c = (f"({rng.choice(HOSTILE)})" for _ in range(3))
    arguments = rng.choice(["", a, a, f"{a},{b}", f"{a},{b}", f"{a},{b},{c}", f"*{a}", f"{a},key={b}", f"**{a}"])
    symbol = rng.choice(["+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^", "==", "<", "in"])
    calls = [f"{rng.choice(functions)}({arguments})"] * 3 + [f"{c}.{rng.choice(methods)}({arguments})"] * 2
    others = [f"{a} {symbol} {b}", rng.choice([f"{a}[{b}]", f"{a}[{b}:{c}]", f"{{{a}:{b}}}", f'f"{{{a}:{{{b}}}}}"'])]
    return f"def main(v): return {rng.choice(calls + others)}"


def outcome(source):
    """A result, or an error with its fuel. Any other exception is a crash."""
    try:
        return "value", load_formula("main", source=source)(2)
    except FormulaError as error:
        assert len(str(error)) < 2000
        return "error", str(error), error.fuel


_SHARED = "reduce(lambda a, _: [a, a], range(60), 0)"
_DEEP = "reduce(lambda a, _: [a], range(60), [[v / 7] * 99] * 99 + [[last]])"
_BODIES = {
    "string doubling": "reduce(lambda a, _: a + a, range(100), 'é😀')",
    "list doubling": "reduce(lambda a, _: [*a, *a], range(100), [0])",
    "f-string doubling": "reduce(lambda a, _: f'{a}{a}', range(100), 'x')",
    "replace": "reduce(lambda a, _: a.replace('', a), range(100), 'xy')",
    "join": "('x' * 99999).join(['a'] * 99999)",
    "repetition": "'x' * 10**12",
    "range": "range(10**70)",
    "nested loops": "[0 for a in range(999) for b in range(999) for c in range(999)]",
    "empty loops": "[0 for a in range(9999) for b in range(9999) if False]",
    "comparing shared lists": f"{_SHARED} == {_SHARED}",
    "searching shared lists": f"{_SHARED} in [{_SHARED}]",
    "sorting shared lists": f"sorted([{_SHARED}, {_SHARED}])",
    "showing shared lists": f"str({_SHARED})",
    "returning shared lists": _SHARED,
    "returning shared text": "['x' * 999999] * 9999",
    "shared lists as keys": f"{{}}[{_SHARED}]",
    "ordering deep lists": f"[a < b for a, b in [[{_DEEP} for last in [1, 2]]] * 99]",
    "deep value": "reduce(lambda a, _: [a], range(9000), 0)",
    "squaring": "reduce(lambda a, _: a * a, range(100), 3)",
    "power": "9 ** 9 ** 9",
    "shift": "1 << 10**12",
    "rounding": "round(5, -10**9)",
    "format width": "f'{1:999999999}'",
    "formatting floats": "[f'{1e308:.99f}' for _ in range(9999)]",
    "showing floats": "[str([1.2345678901234e-300] * 99) for _ in range(9999)]",
    "infinity": "1e308 * 10",
    "nan": "float('nan')",
    "recursion": "main(v)",
    "recursion through built-ins": "sorted([1], key=lambda a: max([1], key=main))",
    "exponential recursion": "(lambda f: f(f, 50))(lambda f, n: n and f(f, n - 1) + f(f, n - 1))",
    "sum of lists": "sum([[0] * 99] * 9999, [])",
    "text search": "[('a' * 49 + 'ba') in text for text in ['a' * 2400] * 9999]",
    "built-ins that call built-ins": "reduce(reduce, reduce(lambda a, _: [reduce, a], range(2000), [max, [1, 2]]))",
    "showing escapes": "len(str([chr(0xE0001) * 1000 + '😀'] * 1800))",
    "returning escapes": "[chr(1) * 1000 + '😀'] * 1800",
    "returning floats": "[[1.2345678901234567e-300] * 300] * 400",
    "returning long integers": "[[2**255] * 300] * 400",
    "many small calls": "[[max(a, 1), abs(a), {'k': a}.get('k')] for a in range(4000)]",
    "many small sorts": "[sorted('ba') for a in range(20000)]",
    "many small slices": "['ab'[:1].upper() for a in range(9000)]",
}
RUNAWAYS = {name: f"def main(v): return {body}" for name, body in _BODIES.items()} | {
    "runaway constant": "big = [0] * 10**9\ndef main(v): return big",
    "circular constants": "a = b\nb = a\ndef main(v): return a",
    "long source": "x = 1\n" * 10**6,
    "long list": "main = [" + "1," * 16000 + "]",
    "long conjunction": "main = " + "1 or " * 6000 + "1",
    "long f-string": "main = f'" + "{1}" * 10000 + "'",
    "padded f-string": "main = f'" + "a" * 29000 + "{1}" * 999 + "{x}'",
    "long chain": "main = " + "1+" * 16000 + "1",
    "deep brackets": "main = " + "[" * 16000 + "]" * 16000,
    "deep signs": "main = " + "-" * 32000 + "1",
    "deep lambdas": "main = " + "lambda: " * 4000 + "1",
    "huge literal": "main = " + "9" * 32000,
    "huge hexadecimal": "main = 0x" + "f" * 32000,
    "null byte": "main = 1\0",
}
