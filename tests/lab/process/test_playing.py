"""Definitions, prompts, replies and the wire."""

import asyncio
import json

import pytest

from gamelab.envs import SpecError, load_game, load_opponent
from gamelab.envs.core.registry import GAMES
from gamelab.envs.games.holdem.game import CARD_NAMES
from gamelab.lab import evaluate
from gamelab.lab.process import briefings, prompts
from gamelab.wrappers import Pool, gym_env, vector_env
from tests.lab.matches.helpers import finished
from tests.support import ROOT

from .provider import DECIDE, KEY, PLAYER, PROFILE, TWO_STEPS, chat, configure, defined, refuses, says

pytestmark = pytest.mark.usefixtures("provider")


def once(lab, game, player=PLAYER, **options):
    match = lab.create(game, [player] * load_game(game).num_players(), **options)
    return lab.step(match.id, revision=match.revision)


def test_openai_requests(lab, provider):
    match = once(lab, "kuhn_poker")
    (request,) = provider.requests
    assert (match.status, match.at, request.path) == ("ready", 1, "/v1/chat/completions")
    assert (request.headers["authorization"], request.headers["accept-encoding"]) == (f"Bearer {KEY}", "identity")
    assert set(request.body) == {"model", "messages", "max_completion_tokens", "response_format"}  # so, no tools
    assert request.body["response_format"]["json_schema"]["schema"] == {
        "type": "object",
        "properties": {"action": {"type": "string", "enum": ["pass", "bet"]}},
        "required": ["action"],
        "additionalProperties": False,
    }


def test_anthropic_requests(lab, provider):
    configure(provider.url, api="anthropic")
    match = once(lab, "kuhn_poker")
    (request,) = provider.requests
    assert (match.at, match.usage[0]["input_tokens"], request.path) == (1, 100, "/v1/messages")
    assert (request.headers["x-api-key"], request.headers["anthropic-version"]) == (KEY, "2023-06-01")
    assert set(request.body) == {"model", "system", "messages", "max_tokens", "output_config"}
    assert [message["role"] for message in request.body["messages"]] == ["user"]


def test_a_plain_server_needs_no_key_and_no_schema(lab, provider):
    configure(provider.url, extra='structured = false\nmax_tokens_field = "max_tokens"')
    provider.script = [says("Bet")]
    assert once(lab, "kuhn_poker").decisions[0].action == "bet"
    assert set(provider.requests[0].body) == {"model", "messages", "max_tokens"}
    assert "authorization" not in provider.requests[0].headers


@pytest.mark.parametrize(("api", "end"), [("openai", "/chat/completions"), ("anthropic", "/messages")])
def test_a_url_may_be_the_whole_endpoint(lab, provider, api, end):
    configure(provider.url + end, api=api)
    assert once(lab, "kuhn_poker").at == 1 and provider.requests[0].path == f"/v1{end}"


def test_a_key_in_place_of_its_variable_is_refused_unseen(lab, provider):
    configure(provider.url, extra=f'key_env = "{KEY}"')
    with pytest.raises(SpecError, match="never the key") as refusal:
        once(lab, "kuhn_poker")
    assert "planted" not in str(refusal.value)


def test_it_plays_from_inside_an_event_loop(lab):
    async def play():
        return once(lab, "kuhn_poker")

    assert asyncio.run(play()).at == 1


@pytest.mark.parametrize("game", [name for name, entry in GAMES.entries.items() if ".games." in str(entry)])
def test_every_built_in_game_has_its_own_briefing(game):
    game = load_game(game)
    assert briefings._generic(game) not in briefings.rules(game, 0)


@pytest.mark.parametrize("game", ["chess", "snake", "pendulum", f'formula(file="{ROOT}/examples/nim.formula")'])
def test_other_kinds_of_game_are_played(lab, game):
    assert once(lab, game).at == 1


def test_a_matrix_prompt_has_the_payoffs_and_does_not_grow(lab, provider):
    state = load_game("prisoners_dilemma(rounds=2000)").new_initial_state()
    for round_number in range(1, 1001):
        state.apply_actions([0, 0])
        if round_number in (20, 1000):
            match = lab.create(state, [PLAYER, "random"])
            lab.step(match.id, revision=match.revision)
    early, late = (json.dumps(request.body) for request in provider.requests)
    assert "cooperate, defect pays 0, 5" in late and len(late) < len(early) + 100


def test_a_view_that_grows_is_cut_in_the_middle(monkeypatch):
    game, moves = load_game("kuhn_poker"), load_game("matrix_pd").new_initial_state().legal_moves(0)
    monkeypatch.setattr(type(game), "diagram", lambda game, view: view)
    arguments = prompts.Arguments(f"a{'.' * 10**6}z", moves, None, {})
    view = prompts.values(load_opponent(PLAYER, game).definition, game, 0, arguments)["view"]
    assert len(view) < 33_000 and view[0] + view[-1] == "az"


def test_no_prompt_depends_on_a_hidden_card_or_holds_the_seed(lab, provider, tmp_path):
    everything = DECIDE + 'prompt = "$rules $view $diagram $legal_moves $memory $limits $format"'
    player, seed = defined(tmp_path, steps=everything), 987654321987654321
    for hidden in (0, 1), (50, 51):
        state = load_game("holdem").new_initial_state()
        for card in *hidden, 20, 21:
            state.apply_action(card)
        assert state.view(1)["hole"] == [CARD_NAMES[20], CARD_NAMES[21]]
        match = lab.create(state, ["call", player], seed=seed)
        lab.step(match.id, revision=match.revision)
    first, second = (request.body for request in provider.requests)
    assert first == second and str(seed) not in json.dumps(first)


def test_steps_pass_text_on_as_text_and_memory_is_kept(lab, provider, tmp_path):
    player = defined(tmp_path, "memory = true\nexplain = true", TWO_STEPS.replace("Plan:", "Plan for $$1: $memory"))
    decision = {"explanation": "because", "action": "defect", "memory": "$rules"}
    provider.script = [says("${view} {0} $"), says(decision)]
    match = finished(lab, "prisoners_dilemma(rounds=2)", [player, "random"])
    asked = [request.body["messages"][-1]["content"] for request in provider.requests]
    assert asked[0].startswith("Plan for $1: none") and asked[1].startswith("${view} {0} $ {")
    assert asked[2].startswith("Plan for $1: $rules {")
    assert (match.decisions[0].explanation, match.decisions[2].memory) == ("because", "$rules")


def test_the_arguments_and_their_recipe_are_kept_and_the_file_no_longer_matters(lab, provider, tmp_path):
    match = lab.create("kuhn_poker", [defined(tmp_path, steps=TWO_STEPS), "human"], seed=1)
    (tmp_path / "player.toml").unlink()
    lab.close()
    with type(lab)(lab.path) as later:
        later.step(match.id, revision=match.revision)
        kept = later.processes(match.id)[0].to_dict()
    assert list(kept["arguments"]) == ["view", "legal_moves", "memory", "limits"]
    assert kept["arguments"]["view"] == lab.inspect(match.id, seat=0, at=0).view
    assert "Plan: $view" in kept["recipe"]["player"] and provider.url in kept["recipe"]["player"]
    assert [call["request"] for call in kept["calls"]] == [request.body for request in provider.requests]


@pytest.mark.parametrize(
    ("reply", "flaw"),
    [
        (says(" \n"), "empty"),
        (says("<think>call"), "empty"),
        (says({"action": "call"}, cut=True), "truncated"),
        (says({"action": "call", "explanation": "x" * 70_000}), "truncated"),
        (says('Not {"action": "fold"}: I call.'), "unparsable"),
        (says('{"action": "fold", "action": "call"}'), "unparsable"),
        (says("fold or call"), "unparsable"),
        (says("[" * 50_000), "unparsable"),
        (chat(None, reasoning_content='{"action": "call"}'), "empty"),
        (says('{"action": "fold"}\n{"action": "call"}'), "unparsable"),
        (says("I call \ud83d", cut=True), "truncated"),
        (says({"action": "raise", "amount": 199}), "illegal"),
        (says({"action": "raise", "amount": 10**30}), "illegal"),
        (says({"action": "raise"}), "illegal"),
        (says("raise 199"), "illegal"),
        (says("raise"), "illegal"),
        (says({"action": "call", "amount": 50}), "illegal"),
        (says({"action": ["call", "fold"]}), "illegal"),
    ],
)
def test_an_invalid_reply_is_classed_and_kept_and_stops_the_match(lab, provider, reply, flaw):
    provider.script = [reply]
    match = once(lab, "holdem")
    assert (match.status, match.reason, match.at, provider.count) == ("stopped", f"invalid_reply: {flaw}", 0, 1)
    (call,) = lab.processes()[0].to_dict()["calls"]
    assert call["invalid"] == flaw and call["response"] and match.usage[1]["invalid_rate"] == 1


@pytest.mark.parametrize(
    "action", [[2.5], [0.5, 0.5], ["1"], [float("nan")], "vector", 10**17, [10**400], [[0.5]], [None], {"a": 1}]
)
def test_a_vector_outside_the_box_is_not_clamped(lab, provider, action):
    provider.script = [says({"action": action})]
    assert once(lab, "pendulum").reason == "invalid_reply: illegal"


RAISE = '{"action": "raise", "amount": 300, "explanation": "</think> fold"}'


@pytest.mark.parametrize(
    "reply",
    [
        says("raise 300"),
        says('<think>fold?</think>```json\n{"action":"raise","amount":300.0}\n```'),
        says(f"Should I fold?\n</think>\n{RAISE}"),
        says(RAISE),
        chat([{"type": "thinking", "text": None}, {"type": "text", "text": RAISE}]),
        chat(RAISE, reasoning_content="\ud83d"),
        refuses(200, b'{"id": "\xff", "choices": [{"message": {"content": "raise 300"}, "logprobs": -Infinity}]}'),
    ],
)
def test_a_reply_with_one_meaning_is_played(lab, provider, reply):
    provider.script = [reply]
    decision = once(lab, "holdem").decisions[0]
    assert (decision.action, decision.amount) == ("raise", 300)


def test_asking_again_is_a_new_call_that_says_why(lab, provider):
    provider.script = [says({"action": "raise"})]
    match = once(lab, "kuhn_poker", "process(connection=local,model=tiny,retries=3)")
    assert "(illegal): 'raise' is not a legal move" in provider.requests[1].body["messages"][-1]["content"]
    assert (match.at, match.usage[0]["calls"], match.usage[0]["invalid_rate"]) == (1, 2, 0.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("limits = {calls = 0}", "calls"),
        ("limits = {calls = 65}", "calls"),
        ("limits = {milliseconds = 999}", "milliseconds"),
        ("limits = {milliseconds = 60001}", "milliseconds"),
        ("limits = {match_calls = 10001}", "match_calls"),
        ("tools = []", "tools"),
        ("version = 2", "version"),
        ("= 1", "Invalid"),
        (f'{PROFILE}url = "http://127.0.0.1:1"\n{DECIDE}', "url"),
        (f'{PROFILE}key_env = "HOME"\n{DECIDE}', "key_env"),
        (f'{PROFILE}{DECIDE}prompt = "$seed"', "seed"),
        (f'{PROFILE}{DECIDE}prompt = "$decide"', "decide"),
        (f'{PROFILE}{DECIDE}prompt = "5 $"', "dollar"),
        (f'{PROFILE}{DECIDE}prompt = "You see {{view}}"', r"as \$view"),
        (f'{PROFILE}{DECIDE}prompt = ""', "prompt"),
        (PROFILE.replace("local", "theirs") + DECIDE, "connections.toml"),
        (f"limits = {{calls = 1}}\n{PROFILE}{TWO_STEPS}", "cannot cover"),
    ],
)
def test_a_bad_definition_is_refused_with_its_cause(lab, tmp_path, text, cause):
    (file := tmp_path / "bad.toml").write_text(text if "[profiles" in text else f"{text}\n{PROFILE}{DECIDE}")
    with pytest.raises(SpecError, match=cause):
        lab.create("kuhn_poker", [f'process(file="{file}")', "random"])
    assert not lab.path.exists()


@pytest.mark.parametrize(
    "player",
    [
        "process",
        "process(model=tiny)",
        "process(connection=local)",
        "process(file=absent)",
        "process(connection=local,model=tiny,view=mine)",
        "process(connection=local,model=tiny,epsilon=0.1)",
        f"mixture(players=[random,{PLAYER}])",
    ],
)
def test_a_bad_seat_is_refused(lab, player):
    with pytest.raises(SpecError, match=r"(?i)process|absent"):
        lab.create("kuhn_poker", [player, "random"])


def test_without_a_lab_it_is_refused(provider):
    state = load_game("kuhn_poker").state_after([0, 1])
    for play in (
        lambda: evaluate("kuhn_poker", PLAYER, pairs=1),
        lambda: evaluate("prisoners_dilemma", "random", PLAYER, pairs=1, opening=2),  # it would never be asked
        lambda: gym_env("kuhn_poker", opponent=PLAYER),
        lambda: gym_env("kuhn_poker", opponent=f"mixture(players=[random,{PLAYER}])"),
        lambda: vector_env("kuhn_poker", 2, opponent=["random", PLAYER]),
        lambda: Pool("kuhn_poker").add(PLAYER),
        lambda: load_opponent(PLAYER, "kuhn_poker").choose(state),
    ):
        with pytest.raises(SpecError, match="only in a Lab"):
            play()
    assert provider.count == 0


def test_the_example_plays(lab, provider):
    match = once(lab, "kuhn_poker", f'process(file="{ROOT}/examples/analyse_then_decide.toml")')
    assert (match.at, provider.count) == (1, 2)
