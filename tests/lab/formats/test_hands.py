import io
import json
import random
import tomllib
from decimal import Decimal

import pytest

from gamelab.envs import SpecError, Unsupported
from gamelab.lab import Lab
from tests.lab.formats.support import HOSTILE, cause, counts, exported, only
from tests.support import data

pokerkit = pytest.importorskip("pokerkit")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pokerkit")
CHECKED = ["p2 cc", "p1 cc", "d db 2c7d9h", "p1 cc", "p2 cc", "d db Js", "p1 cc", "p2 cc", "d db 4s", "p1 cc", "p2 cc"]
ALL_IN = ["p2 cbr 10.05", "p1 cc", "d db 2c7d9h", "d db Js", "d db 4s"]


def phh(*actions, holes=("????", "????"), **fields):
    fields = {"variant": "NT", "antes": [0, 0], "blinds_or_straddles": [0.1, 0.2], "min_bet": 0.2} | fields
    dealt = [f"d dh p{seat} {cards}" for seat, cards in enumerate(holes, 1)]
    fields = {"starting_stacks": [12, 10.05], "actions": [*dealt, *actions]} | fields
    return "".join(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())


def last_state(history):
    *_, state = history
    assert not state.status
    return state


def their_stacks(text):
    return [[*map(float, last_state(hand).stacks)] for hand in pokerkit.HandHistory.loads_all(text)]


@pytest.mark.parametrize("name", ["deepstack", "acpc-dealer", "handhq-abs", "handhq-ps"])
def test_real_hands_give_their_recorded_stacks_and_pokerkit_reads_them_back(lab, name):
    path = data(f"holdem/phh/{name}.phhs")
    expected = [hand["final_stacks"] for hand in json.loads(data("holdem/phh/expected.json").read_text())[path.name]]
    done, hands = lab.import_file(path), list(tomllib.loads(path.read_text(), parse_float=Decimal).values())
    for match, hand, stacks in zip(done.matches, hands, expected, strict=True):
        gains = [Decimal(gain) / match.origin.get("scale", 1) for gain in match.returns]
        assert [float(start + gain) for start, gain in zip(hand["starting_stacks"], gains, strict=True)] == stacks
    text = exported(lab, "phhs", done.matches[:40])
    assert their_stacks(text) == expected[:40]
    for ours, hand in zip(tomllib.loads(text, parse_float=Decimal).values(), hands, strict=False):
        assert ours | {"actions": None} == hand | {"actions": None}
    assert not lab.import_file(text.encode()).matches


@pytest.mark.parametrize("name", ["deepstack", "acpc-dealer"])
def test_real_logs_export_as_they_came(lab, name):
    path = data(f"holdem/acpc/{name}.log")
    lines = [line.partition(" #")[0] for line in path.read_text().splitlines()]
    done = lab.import_file(path)
    assert [match.returns for match in done.matches] == [[*map(int, line.split(":")[4].split("|"))] for line in lines]
    assert exported(lab, "acpc").splitlines() == lines
    assert counts(lab.import_file(exported(lab, "phhs", done.matches[:5]).encode())) == (0, 5, 0)


def test_other_poker_is_refused(lab):
    assert "3 players" in lab.import_file(data("holdem/phh/other/dwan-ivey-2009.phh")).refused[0].cause
    assert "'PO'" in lab.import_file(data("holdem/phh/other/antonius-blom-2009.phh")).refused[0].cause


def test_our_hands_are_read_back_by_pokerkit_and_by_us(lab, tmp_path):
    rng = random.Random(0)
    stacks = [[rng.choice([30, 70, 100, 150, 900, 2000]) for _ in range(2)] for _ in range(80)]
    made = [lab.create(f"holdem(stack={each})", ["random"] * 2, seed=seed) for seed, each in enumerate(stacks)]
    played = [lab.run(match.id, revision=match.revision) if match.actors else match for match in made]
    ends = [[*map(sum, zip(each, match.returns, strict=True))] for each, match in zip(stacks, played, strict=True)]
    assert their_stacks(exported(lab, "phhs")) == ends
    for format in ("phhs", "acpc"):
        text = exported(lab, format).encode()
        assert counts(lab.import_file(text)) == (0, 80, 0)
        with Lab(tmp_path / f"{format}.db") as other:
            assert [each.position for each in other.import_file(text).matches] == [each.position for each in played]


def random_history(rng):
    """A hand that PokerKit played, with antes, short stacks, its own smallest raises and folds for nothing."""
    cent, automations = Decimal("0.01"), tuple(pokerkit.Automation)
    ante, stacks = rng.choice([0, 3, 25]), [rng.choice([26, 40, 77, 130, 500]) * cent for _ in range(2)]
    mode = pokerkit.Mode.CASH_GAME
    game = pokerkit.NoLimitTexasHoldem(automations, False, ante * cent, (10 * cent, 20 * cent), 20 * cent, mode=mode)
    state = game(stacks, 2)
    while state.status:
        if (luck := rng.random()) < 0.1:
            state.fold()
        elif luck < 0.4 and state.can_complete_bet_or_raise_to():
            state.complete_bet_or_raise_to()
        else:
            state.check_or_call()
    return pokerkit.HandHistory.from_game_state(game, state), state


def test_pokerkits_hands_come_in_and_go_back_with_its_payoffs(lab):
    random.seed(0)  # PokerKit's deck
    histories, states = zip(*(random_history(random.Random(seed)) for seed in range(120)), strict=True)
    done = lab.import_file(pokerkit.HandHistory.dumps_all(histories).encode())
    assert not list(done.refused)
    assert [match.returns for match in done.matches] == [[100 * gain for gain in state.payoffs] for state in states]
    text = exported(lab, "phhs")
    assert their_stacks(text) == [[*map(float, state.stacks)] for state in states]
    assert counts(lab.import_file(text.encode())) == (0, 120, 0)
    with pytest.raises(Unsupported, match="has antes"):
        exported(lab, "acpc", [match for match in done.matches if "ante" in match.game and match.reason == "fold"])


def test_giving_up_out_of_our_order_shows_no_cards_and_is_kept(lab):
    match = only(lab, phh(*CHECKED, "p2 sm", holes=("3c2d", "AsAd")))
    assert (match.reason, match.returns) == ("muck", [20, -20])
    assert "3c" not in json.dumps(lab.inspect(match.id, seat=1).to_dict()) and "p1 sm" not in exported(lab, "phh")
    match = only(lab, line := "STATE:0:r300c/f:AsAd|KsKd/2c7d9h:-300|300:a|b\n")
    assert (match.reason, match.returns, exported(lab, "acpc", match)) == ("fold", [-300, 300], line)


def test_pokerkit_reads_our_logs(lab):
    played = lab.run_many(lab.create_many("holdem", ["random", "call"], range(20)))
    game = pokerkit.NoLimitTexasHoldem((), True, 0, (50, 100), 100)
    hands = pokerkit.HandHistory.from_acpc_protocol(game, 20000, exported(lab, "acpc"), error_status=True)
    assert [last_state(hand).payoffs for hand in hands] == [match.returns for match in played]


@pytest.mark.parametrize(
    ("actions", "returns"),
    [
        ([*CHECKED, "p1 sm AsAd", "p2 sm"], [20, -20]),
        ([*CHECKED, "p1 sm", "p2 sm 3c2d"], [-20, 20]),
        ([*CHECKED, "p1 sm ????", "p2 sm 3c2d"], [-20, 20]),
        ([*ALL_IN, "p2 sm 3c2d", "p1 sm"], [-1005, 1005]),
        ([*ALL_IN, "p1 sm 3c2d", "p2 sm"], [1005, -1005]),
        ([*ALL_IN, "p1 sm ????", "p2 sm 3c2d"], [-1005, 1005]),
        ([*CHECKED, "p2 sm"], [20, -20]),
        ([*CHECKED[:4], "p2 f"], [20, -20]),
        (["p2 cbr 0.55 # a comment", "", "p1 f"], [-20, 20]),
    ],
)
def test_unknown_cards_and_mucks_replay_and_export(lab, other, actions, returns):
    match = only(lab, phh(*actions))
    assert lab.replay(match.id).returns == returns and "????" in match.position
    text = exported(lab, "phhs")
    assert only(other, text).position == match.position and counts(lab.import_file(text.encode())) == (0, 1, 0)
    assert their_stacks(text) == [[(1200 + returns[0]) / 100, (1005 + returns[1]) / 100]]


def test_two_unknown_hands_have_only_the_recorded_result(lab):
    shown = [*CHECKED, "p1 sm ????", "p2 sm ????"]
    assert only(lab, phh(*shown)).reason == "unfinished"
    assert only(lab, phh(*shown, winnings=[0, 0.38])).returns == [-20, 20]
    assert only(lab, phh(*shown, finishing_stacks=[12.18, 9.85])).returns == [20, -20]
    assert counts(lab.import_file(exported(lab, "phhs").encode())) == (0, 3, 0)
    assert "the rules give" in cause(lab, phh(*shown, finishing_stacks=[50, 50]))


@pytest.mark.parametrize("second", ["????", "3c2d"])
@pytest.mark.parametrize(
    ("result", "returns"),
    [
        ({"winnings": [1.95, 19.5]}, [-1005, 1005]),  # the loser's uncalled bet
        ({"winnings": [21.45, 0]}, [1005, -1005]),
        ({"winnings": [11.7, 9.75]}, [0, 0]),
        ({"finishing_stacks": [21.45, 0]}, [1005, -1005]),
        ({"finishing_stacks": [11.7, 9.75]}, [0, 0]),
    ],
)
def test_a_recorded_showdown_pays_as_before_the_rake(lab, second, result, returns):
    hand = phh("p2 cc", "p1 cbr 12", "p2 cc", *ALL_IN[2:], "p1 sm ????", f"p2 sm {second}", **result)
    assert only(lab, hand).returns == returns


def test_amounts_that_were_summed_as_floats_are_exact(lab):
    match = only(lab, phh(f"p2 cbr {0.4 + 0.2}", "p1 f", finishing_stacks=[11.8, 10.05 + 0.1 + 0.1 + 2e-15]))
    assert (match.decisions[0].amount, match.returns) == (60, [-20, 20])


def test_playing_on_from_unknown_cards_needs_a_seed(lab):
    match = only(lab, phh(*CHECKED, "p1 sm AsAd", "p2 sm"))
    with pytest.raises(SpecError, match="resample="):
        lab.branch(match.id, revision=match.revision, at=1)
    with pytest.raises(SpecError, match="resample="):
        lab.env_at(match.id, at=1)
    hands = set()
    for seed in range(40):
        branch = lab.branch(match.id, revision=match.revision, at=seed % 9, seats=["call", "call"], resample=seed)
        assert str(lab.env_at(match.id, at=seed % 9, resample=seed).game_state()) == branch.position
        branch = lab.run(branch.id, revision=branch.revision) if branch.status == "ready" else branch
        view = lab.replay(branch.id).view
        assert (view["shown"][0], view["board"]) == (["As", "Ad"], ["2c", "7d", "9h", "Js", "4s"])
        hands.add(tuple(view["shown"][1]))
    assert len(hands) > 30 and "????" in lab.get(match.id).position
    assert lab.branch(match.id, revision=match.revision, resample=0).reason == "muck"


def test_a_seat_sees_only_its_own_cards_and_a_branch_gets_the_recorded_board(lab):
    match = only(lab, phh(*CHECKED[:3], "p1 cbr 1", "p2 f", holes=("AsAd", "KsKd")))
    assert "As" not in json.dumps(lab.inspect(match.id, seat=1).to_dict())
    boards = []
    for seed in (None, 1):
        branch = lab.branch(match.id, revision=match.revision, at=0, seats=["call", "call"], seed=seed)
        boards.append(lab.run(branch.id, revision=branch.revision).view["board"][:3])
    assert boards[0] == ["2c", "7d", "9h"] != boards[1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (phh("p1 cc"), "waiting for seat 1"),
        (phh("p2 cbr 0.3"), "from 40 to 1005"),
        (phh("p2 cbr 0.123456789"), "decimal places"),
        (phh("p2 cc", "p1 cc"), "flop are missing"),
        (phh("p2 cc", "d db 2c7d9h", "p1 cc"), "on the preflop"),
        (phh("p2 f", "p1 cc"), "betting is over"),
        (phh("p2 f", holes=("AsAd", "AsKd")), "As appears twice"),
        (phh(*CHECKED, "p1 sm 3c3d", holes=("AsAd", "KsKd")), "was dealt AsAd"),
        (phh("p2 f", finishing_stacks=[11.8, 10.25]), "rules give [12.10, 9.95]"),
        (phh("p2 f", antes=[0, 1]), "both seats pay the same"),
        (phh("p2 f", antes=[11, 11]), "less than each stack"),
        (phh("p2 cc", "p1 f", "p2 cc"), "fold"),
        (phh("p2 f", starting_stacks=[1, "x"]), "a number up to"),
        (phh("p2 f").replace("10.05", "1e999999999"), "a number up to"),
        (phh("p2 f").replace("10.05", "inf"), "are unknown"),
        (phh("p3 f"), "Cannot read the action"),
        ("variant = NT\n", "not valid TOML"),
    ],
)
def test_one_bad_hand_is_refused_and_the_rest_come_in(lab, text, words):
    done = lab.import_file(f"[1]\n{phh('p2 f')}\n[2]\n{text}\n[3]\n{phh('p2 cbr 1', 'p1 f')}".encode())
    (refusal,) = done.refused
    assert len(done.matches) == 2 and refusal.place == "game 2, line 9" and words in refusal.cause


def test_a_log_is_checked_against_its_payoffs(lab):
    line = "STATE:0:r6c/r10f:AsAd|KsKd/2c7d9h:6|-6:a|b\n"
    assert "needs a whole amount" in cause(lab, line)
    assert only(lab, f"# a log\n{line}SCORE:6|-6:a|b\n", game="holdem(stack=200,small_blind=1,big_blind=2)").at == 4
    assert "rules give 50|-50" in cause(lab, "STATE:0:f:AsAd|KsKd:5|-5:a|b")
    assert "no-limit" in cause(lab, "STATE:0:rf:AsAd|KsKd:-10|10:a|b")
    assert "3 players" in cause(lab, "STATE:0:ff:AsAd|KsKd|2c2d:-50|50|0:a|b|c")
    with pytest.raises(Unsupported, match="end by a fold"):
        exported(lab, "acpc", lab.create("holdem", ["human", "human"]))


def test_hostile_names_and_fields_stay_text(lab, other):
    text = phh("p2 f", players=HOSTILE, venue=HOSTILE[1]).replace("\x7f", "\\u007f") + '["a b"]\nc = [{d = 1e-3}]\n'
    only(lab, text)
    lab.export_file(file := io.BytesIO(), format="phh")
    assert tomllib.loads(file.getvalue().decode()) == tomllib.loads(text)
    assert only(other, exported(lab, "acpc")).returns == [10, -10]
