"""The page in Chromium, against a real server. Any console error fails the test in which it appears."""

import contextlib
import json
import re
import shutil
from pathlib import Path

import chess
import pytest

from gamelab.envs.core.spec import parse_spec
from gamelab.lab import Experiment, Lab
from gamelab.lab.process.connections import configuration_path
from tests.lab.matches.helpers import finished, sql
from tests.lab.process.provider import PLAYER, Provider, configure, cuts, says

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")

EXAMPLES = Path(__file__).parents[3] / "examples"
FLAGS = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
MARKUP = "<img src=x onerror=alert(1)><b>&amp;"
NAVIGATE = """path => new Promise((arrived) => {
    history.replaceState(null, "", "#");
    addEventListener("hashchange", () => arrived(), { once: true });
    location.hash = path;
})"""
KEEP_ANSWERS = """() => {
    const send = fetch;
    window.answers = [];
    window.fetch = async (request) => {
        const response = await send(request);
        answers.push(await response.clone().text());
        return response;
    };
}"""
PATIENCE = 120_000  # milliseconds; a game's first use compiles it


@pytest.fixture(scope="module")
def provider(serve):
    with Provider() as provider:
        configure(provider.url, extra="")
        path = configuration_path()
        yield provider
        path.unlink()


@pytest.fixture(scope="module")
def server(serve, provider, tmp_path_factory):
    definition = tmp_path_factory.mktemp("process") / "player.toml"
    definition.write_text('profiles.m = {connection = "local", model = "tiny"}\nsteps = [{name = "d", profile = "m"}]')
    players = f"--player=model={PLAYER}", f'--player=written=process(file="{definition}")'
    games = (f'--game={name}=formula(file="{EXAMPLES / name}.formula")' for name in ("nim", "auction"))
    return serve(*games, f"--renderer=nim={EXAMPLES / 'renderers/nim.js'}", *players)


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS.split())


class Tab:
    def __init__(self, page, server):
        self.page, self.server, self.errors, self.requests = page, server, [], []
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("request", lambda request: self.requests.append(request))
        page.on("dialog", lambda dialog: dialog.accept())
        self.standing, self.moves = page.locator(".standing"), page.locator(".move")

    def open(self, path):
        self.page.evaluate(NAVIGATE, path)
        expect(self.page.locator("h1").first).to_be_visible()

    def start(self, game, seats, **options):
        match = self.server.api.change("/matches", game=game, seats=seats, **{"seed": 3, "run": True, **options})
        self.open(f"/matches/{match['id']}")

    def load(self, path, spec):
        """Fill a set-up form from a spec of any game but the one that it opens with."""
        self.open(path)
        self.field("Load spec").set_input_files({"name": "a.toml", "mimeType": "text/plain", "buffer": spec.encode()})
        expect(self.field("All games")).to_have_value(parse_spec(Experiment.parse(spec).game).name)

    @property
    def path(self):
        return re.search(r"#([^?]*)", self.page.url)[1]

    def record(self, route=""):
        return self.server.api.read(self.path + route)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=isinstance(name, str))

    def field(self, name):
        return self.page.get_by_label(re.compile(f"^{name}"))

    def square(self, name):
        return self.page.locator(f"[data-square={name}]")

    def drag(self, origin, target):
        expect(self.square(origin)).to_have_class(re.compile("movable"))
        self.square(origin).drag_to(self.square(target))

    def downloaded(self, name):
        with self.page.expect_download() as download:
            self.button(name).click()
        return Path(download.value.path())

    def check(self):
        errors, self.errors, requests, self.requests = self.errors, [], self.requests, []
        assert errors == []
        assert all(request.url.startswith((self.server.url, "blob:")) for request in requests)

    def forgive(self, text):
        """The browser itself logs each request that fails."""
        assert any(text in error for error in self.errors)
        self.errors[:] = [error for error in self.errors if text not in error]


@contextlib.contextmanager
def visit(browser, server, link, **options):
    """A browser profile of its own."""
    with browser.new_page(**options) as page:
        tab = Tab(page, server)
        page.goto(link)
        expect(page.locator("h1")).to_be_visible()
        yield tab
    tab.check()


@pytest.fixture(scope="module")
def owner(browser, server):
    with visit(browser, server, server.link) as tab:
        yield tab


@pytest.fixture
def tab(owner):
    owner.page.set_viewport_size({"width": 1280, "height": 720})
    owner.open("/matches")
    yield owner
    owner.check()


def test_chess_is_set_up_played_to_mate_replayed_and_branched(tab):
    page = tab.page
    page.get_by_role("link", name="New match").click()
    page.get_by_text("Rules").click()
    tab.field("Fen").fill("7k/P7/8/8/8/8/8/K5R1 w - - 0 1")
    tab.field("Black").select_option("random")
    tab.button("Start match").click()

    tab.square("g1").click()
    expect(page.locator(".target")).to_have_count(13)
    tab.square("g2").click()  # Black's only move is Kh7
    expect(tab.square("h7")).to_have_attribute("aria-label", "h7, black king")
    tab.drag("a7", "a8")
    tab.button("Promote to white queen").click()
    expect(tab.moves).to_have_text(["Rg2", "Kh7", "a8=Q", "Kh6"])
    expect(tab.square("a8")).to_have_class(re.compile("movable"))
    tab.square("a8").press("Enter")
    for key in ["ArrowRight"] * 7 + ["Enter"]:
        page.keyboard.press(key)
    expect(tab.standing).to_contain_text("checkmate · +1 / \N{MINUS SIGN}1")
    expect(tab.square("h6")).to_have_class(re.compile("check"))
    assert chess.Board(tab.record()["position"]).is_checkmate()

    page.locator("main").focus()
    page.keyboard.press("Home")
    expect(tab.square("a7")).to_have_attribute("aria-label", "a7, white pawn")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".move[aria-current]")).to_have_text("Kh7")
    tab.field("Search").check()
    expect(page.locator(".score")).to_have_text("#2")
    tab.button("Flip board").click()
    expect(page.locator(".square").first).to_have_attribute("data-square", "h1")

    original = tab.record()
    tab.button("Branch here").click()
    tab.button("Create branch").click()
    expect(tab.standing).to_contain_text("Your move")
    tab.drag("g2", "g3")
    expect(tab.moves.nth(2)).to_have_text("Rg3")
    assert tab.record()["origin"] == {"kind": "branch", "match": original["id"], "at": 2}
    assert tab.server.api.read(f"/matches/{original['id']}") == original


def test_holdem_is_played_to_a_showdown_with_only_the_seats_view(tab):
    tab.page.evaluate(KEEP_ANSWERS)
    tab.start("holdem", ["human", "call"])
    expect(tab.standing).to_contain_text("Your move")
    tab.button("Pot").click()
    tab.button("Raise to 300").click()
    expect(tab.page.locator(".pot")).to_have_text("Flop · Pot 600")
    tab.field("Equity").check()
    expect(tab.page.locator(".meter")).to_have_text([re.compile(r"human.*%")])
    expect(tab.standing).to_contain_text("Your move")
    tab.field("Bet slider").fill("777")
    tab.button("Bet 777").click()
    expect(tab.page.locator(".pot")).to_have_text("Turn · Pot 2,154")
    expect(tab.page.get_by_role("img", name="hidden card")).to_have_count(2)
    own, hidden = tab.record()["view"]["shown"]
    bodies = tab.page.evaluate("answers")
    assert any(own[0] in body for body in bodies)
    assert not any(f'"{card}"' in body for card in hidden for body in bodies)

    tab.button("All in").click()
    tab.button("Bet 18,923").click()
    expect(tab.standing).to_contain_text("showdown")
    expect(tab.page.get_by_role("img", name="hidden card")).to_have_count(0)
    tab.field("Position").fill("0")
    expect(tab.page.get_by_role("img", name="hidden card")).to_have_count(2)
    tab.field("View as").select_option("all")
    expect(tab.page.locator(".meter")).to_have_count(2)
    expect(tab.page.locator(".counter")).to_contain_text("0 /")
    tab.button("Auto").click()
    expect(tab.page.locator(".counter")).not_to_contain_text("0 /")


def test_two_people_play_kuhn_through_a_seat_link(tab, browser, server):
    tab.start("kuhn_poker", ["human", "human"])
    tab.button("Link for seat 1").click()
    with visit(browser, server, tab.field("Link for seat 1").input_value()) as guest:
        cards = tab.record()["view"]["shown"]
        expect(guest.page.locator(".playing-card")).to_have_text(["", cards[1]])
        expect(guest.button("Branch here")).to_have_count(0)
        tab.button("Bet 1").click()
        guest.button("Call 1").click()
        for each in tab, guest:
            expect(each.standing).to_contain_text("showdown")
    expect(tab.page.locator(".playing-card")).to_have_text(cards[::-1])


def test_a_matrix_game_makes_one_move_for_a_double_click_and_for_a_lost_answer(tab):
    tab.start("prisoners_dilemma(rounds=3)", ["human", "tit_for_tat"])
    expect(tab.moves).to_have_text(["hidden"])
    tab.button("Defect").dblclick(delay=250)
    expect(tab.page.locator(".caption")).to_have_text("1 of 3 rounds played")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    tab.page.route("**/act?*", lose_the_answer, times=1)
    tab.button("Cooperate").click()
    expect(tab.page.locator(".caption")).to_have_text("2 of 3 rounds played")
    tab.button("Cooperate").click()
    expect(tab.standing).to_contain_text("+8 / +8")
    expect(tab.page.locator(".rounds tr").nth(2)).to_have_text("20 cooperate5 defect")
    keys = [request.post_data_json["attempt_key"] for request in tab.requests if "/act?" in request.url]
    assert (len(keys), len(set(keys))) == (4, 3)
    tab.forgive("net::ERR_FAILED")
    tab.button("Play again").click()
    expect(tab.page.locator(".caption")).to_have_text("0 of 3 rounds played")


@pytest.mark.parametrize(
    ("game", "seats", "control", "action"),
    [
        ("connect_four", 2, "Column 3: empty", "3"),
        ("tic_tac_toe", 2, "c3: empty", "c3"),
        ("leduc_poker", 2, "Bet", "raise"),
        ("snake", 2, "up", "up"),
        ("cartpole", 1, "Left", "left"),
        ("pendulum", 1, "Play", [0.0]),
        ("auction", 2, "Bid", "bid"),
        ("nim", 2, "Take 2", "2"),
    ],
)
def test_every_board_takes_a_move_by_keyboard_and_fits_a_phone(tab, game, seats, control, action):
    tab.page.set_viewport_size({"width": 360, "height": 740})
    tab.start(game, ["human"] * seats)
    expect(tab.button(control)).to_be_enabled()
    tab.button(control).press("Enter")
    expect(tab.moves).to_have_count(1)
    assert tab.record()["last"]["action"] == action
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_run_is_watched_and_survives_a_restart(tab, server):
    tab.start("prisoners_dilemma(rounds=50000)", ["random", "random"], run=False)
    assert [request.url for request in tab.requests if request.method != "GET"] == []
    tab.button("Step").click()
    expect(tab.moves).to_have_count(1)
    tab.button("Run").click()
    expect(tab.button("Earlier moves")).to_be_attached()
    tab.button("Pause").click()
    tab.button("Resume").click()
    expect(tab.standing).to_contain_text("running")

    server.kill()
    expect(tab.page.locator("#offline")).to_be_visible()
    server.start()
    expect(tab.page.locator(".notice")).to_contain_text("The run was interrupted")
    expect(tab.page.locator("#offline")).to_be_hidden()
    kept = tab.record()["at"]
    tab.button("Resume").click()
    expect(tab.page.locator(".counter")).not_to_contain_text(f"/ {kept:,}")
    tab.button("Stop").click()
    expect(tab.standing).to_contain_text("stopped")
    assert tab.record()["at"] > kept
    assert tab.moves.count() <= 300
    tab.forgive("net::ERR_")


def test_a_tournament_goes_from_a_spec_to_its_fixtures(tab, tmp_path):
    page, spec = tab.page, tmp_path / "spec.toml"
    competitors = {MARKUP: "nash", "Noisy": "nash(epsilon=0.5)"}
    spec.write_text(Experiment(version=1, game="kuhn_poker", competitors=competitors, seed=2**70).to_toml())
    tab.open("/tournaments/new")
    tab.field("Load spec").set_input_files(spec)
    expect(tab.field("Name 1")).to_have_value(MARKUP)
    tab.button("Add competitor").click()
    tab.field("Pairs").fill("20")
    saved = Experiment.read(tab.downloaded("Save spec"))
    assert (saved.competitors, saved.seed, saved.tournament.pairs) == (competitors | {"random": "random"}, 2**70, 20)

    tab.button("Start tournament").click()
    expect(page.get_by_text("120 of 120 games")).to_be_visible()
    names = [standing["name"] for standing in tab.record()["results"]["standings"]]
    expect(page.get_by_role("table", name="Standings").locator("bdi")).to_have_text(names)
    assert MARKUP in tab.downloaded("CSV").read_text()
    page.get_by_role("button", name=f"{MARKUP} against Noisy").click()
    expect(page.locator(".pager")).to_contain_text("of 40")
    expect(page.locator("main img")).to_have_count(0)
    tab.page.get_by_role("table", name="Fixtures").get_by_role("link").first.click()
    expect(page.get_by_text("A fixture of")).to_be_visible()


def test_a_process_is_reconciled_and_its_markup_stays_text(tab, provider):
    before = provider.count
    provider.script += [cuts, says({"action": MARKUP, "explanation": MARKUP})]
    game = {"name": "matrix", "parameters": {"payoffs": [[[1, 2]]], "actions": [MARKUP]}}
    tab.start(game, ["model", "random"])
    expect(tab.page.locator(".notice").first).to_contain_text("may have been billed")
    tab.button("Retry").click()
    expect(tab.button("Retry")).to_have_count(0)
    expect(tab.page.locator(".notice")).to_contain_text("has been reconciled")
    tab.button("Resume").click()
    expect(tab.moves).to_have_text([MARKUP, MARKUP])
    tab.moves.first.click()
    expect(tab.page.locator(".quote")).to_have_text(MARKUP)
    tab.button("Decision 1").first.click()
    assert json.loads(tab.page.locator(".call > pre").inner_text())["explanation"] == MARKUP
    expect(tab.page.locator("main img")).to_have_count(0)
    assert provider.count == before + 2


def test_competitors_keep_their_order_whatever_their_names(tab):
    competitors = {"200": "random", "__proto__": "human", "10": "nash"}
    tab.load("/tournaments/new", Experiment(version=1, game="kuhn_poker", competitors=competitors).to_toml())
    assert [*Experiment.read(tab.downloaded("Save spec")).competitors.items()] == [*competitors.items()]
    tab.button("Start tournament").click()
    tab.button("Resume").wait_for()
    assert tab.record()["competitors"] == [*competitors]


def test_an_exported_spec_with_a_process_starts_again(tab):
    made = tab.server.api.change("/tournaments", game="kuhn_poker", competitors=["human", "written"], pairs=1)
    tab.open(f"/tournaments/{made['id']}")
    spec = tab.downloaded("TOML").read_text()
    tab.load("/tournaments/new", spec)
    assert Experiment.read(tab.downloaded("Save spec")).competitors == Experiment.parse(spec).competitors
    tab.button("Start tournament").click()
    tab.button("Resume").wait_for()
    assert tab.downloaded("TOML").read_text() == spec


def test_what_a_form_cannot_hold_is_kept_until_it_is_edited(tab):
    game = f'formula(file="{EXAMPLES / "nim.formula"}")'
    competitors = [f'python(target="1",large={2**70},whole=1.0,empty="")', 'mcts(simulations=5,note="[1]")']
    spec = Experiment(version=1, game=game, competitors=competitors).to_toml()
    tab.load("/tournaments/new", f'{spec}[tournament]\nbook = "lines.pgn"')
    expect(tab.page.locator("p.loss")).to_contain_text("opens a file")
    tab.forgive("status of 403")
    tab.page.get_by_text("Settings").click()
    tab.field("Simulations").fill("6")
    saved = Experiment.read(tab.downloaded("Save spec"))
    assert (saved.game, saved.competitors) == (game, [competitors[0], 'mcts(note="[1]",simulations=6)'])
    assert Path(saved.tournament.book).name == "lines.pgn"


def test_playing_again_keeps_the_limits(tab):
    tab.start("tic_tac_toe", ["human", "random"], limits={"max_decisions": 1, "max_seconds": 999.5, "max_bytes": 10**6})
    tab.button("c3: empty").click()
    tab.button("Play again").click()
    expect(tab.standing).to_contain_text("Your move")
    assert tab.record()["limits"] == {"decisions": 1, "seconds": 999.5, "bytes": 10**6}


def test_a_human_plays_a_fixture_and_its_tournament_goes_on(tab, browser, server):
    made = server.api.change("/tournaments", game="tic_tac_toe", competitors=["human", "random"], pairs=1, opening=0)
    path = f"/tournaments/{made['id']}"
    tab.open(path)
    tab.button("Run").click()
    tab.button("Resume").wait_for()
    tab.page.get_by_role("link", name="Open the current game").click()
    expect(tab.page.get_by_role("link", name=f"tournament {made['id']}")).to_be_visible()
    expect(tab.button(re.compile("^(Step|Run|Stop|Resign)$"))).to_have_count(0)
    tab.button("c3: empty").click()
    expect(tab.moves).to_have_count(2)
    server.api.until(path, "paused")

    link = tab.record("/links/0")["url"]
    seen = server.client(link).read(tab.path)
    assert (seen["fixture"], seen["tournament"], seen["origin"]) == (True, None, None)
    server.api.change(f"{tab.path}/act", seat=0, action=seen["legal_moves"][0]["id"], revision=seen["revision"])
    expect(tab.page.locator(".notice")).to_contain_text("goes on when you resume")  # that move asked for no run
    with visit(browser, server, link) as guest:
        expect(guest.page.locator(".notice")).to_contain_text("its owner resumes")
        expect(guest.button("Run")).to_have_count(0)


def test_a_fixtures_abandoned_process_needs_only_the_tournament_resumed(tab, provider):
    provider.script += [cuts]
    made = tab.server.api.change("/tournaments", game="kuhn_poker", competitors=["model", "random"], pairs=1)
    tab.open(f"/tournaments/{made['id']}")
    tab.button("Run").click()
    notice = tab.page.locator(".notice").first
    expect(notice).to_contain_text("may have been billed")
    tab.page.get_by_role("link", name="Open the current game").click()
    tab.button("Abandon").click()
    expect(notice).to_contain_text("has been reconciled")
    tab.page.get_by_role("link", name=f"tournament {made['id']}").click()
    tab.button("Resume").wait_for()
    expect(notice).to_contain_text("has been reconciled")


def test_matches_are_imported_filtered_and_exported(tab):
    pgn = f'[White "{MARKUP}"]\n[Black "Fool"]\n[Result "0-1"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n'
    tab.field("Import").set_input_files({"name": "fool.pgn", "mimeType": "text/plain", "buffer": pgn.encode()})
    expect(tab.page.locator(".notice")).to_contain_text("1 imported")
    tab.field("Origin").select_option("imported")
    expect(tab.page.locator("tbody bdi")).to_have_text([MARKUP, "Fool"])
    tab.page.locator("tbody a").click()
    expect(tab.moves).to_have_text(["f3", "e5", "g4", "Qh4#"])
    expect(tab.page.locator("main img")).to_have_count(0)
    assert "2. g4 Qh4#" in tab.downloaded("PGN").read_text()


def test_a_hand_with_unknown_cards_is_shown_and_played_on(tab):
    actions = ["d dh p1 ????", "d dh p2 ????", "p2 cc", "p1 cc", "d db 5dJh4c", "p1 cbr 2", "p2 f"]
    hand = "variant = 'NT'\nantes = [0, 0]\nblinds_or_straddles = [1, 2]\nmin_bet = 2\nstarting_stacks = [99, 99]\n"
    answer = tab.server.api.post("/api/imports", params={"name": "a.phh"}, content=f"{hand}actions = {actions}")
    tab.open(f"/matches/{answer.json()['items'][0]['id']}?at=3")
    expect(tab.page.locator(".pot")).to_have_text("Flop · Pot 6")
    expect(tab.page.get_by_role("img", name="hidden card")).to_have_count(4)
    tab.button("Branch here").click()
    tab.button("Create branch").click()
    expect(tab.page.get_by_role("img", name="hidden card")).to_have_count(2)
    tab.button("Call 2").click()
    expect(tab.moves).to_have_text(["call", "check", "bet 2", "call"])


def test_a_branch_opens_as_the_seat_that_is_taken_over(tab):
    answer = tab.server.api.post("/api/imports", params={"name": "a.pgn"}, content="1. a3 *")
    tab.open(f"/matches/{answer.json()['items'][0]['id']}")
    tab.button("Branch here").click()
    tab.page.get_by_role("dialog").get_by_label("Seat 0").fill("human")
    tab.button("Create branch").click()
    expect(tab.page).to_have_url(re.compile("seat=0"))


def test_a_hand_is_mucked_where_the_rules_ask(tab):
    tab.start("holdem(imported=true,stack=100)", ["human", "call"])
    tab.button("Muck").click()
    expect(tab.standing).to_contain_text("muck")


def test_a_pawn_is_promoted_by_tapping(browser, server):
    with visit(browser, server, server.link, has_touch=True) as tab:
        tab.start("chess(fen=8/3P4/8/8/8/8/k7/7K w - - 0 1)", ["human", "random"])
        expect(tab.square("d7")).to_have_class(re.compile("movable"))
        tab.square("d7").tap()
        tab.square("d8").tap()
        tab.button(re.compile("Promote to .*rook")).tap()
        expect(tab.moves.first).to_have_text("d8=R")


def test_two_people_who_move_at_once_both_move(tab):
    def let_the_other_seat_go_first(route):
        tab.server.api.change(f"{tab.path}/act", seat=1, action="rock", revision=tab.record()["revision"])
        route.continue_()

    tab.start("rock_paper_scissors(rounds=1)", ["human", "human"], run=False)
    tab.page.route("**/act*", let_the_other_seat_go_first, times=1)
    tab.button(re.compile("^paper", re.IGNORECASE)).first.click()
    expect(tab.button("Play again")).to_be_visible()
    assert tab.record()["returns"] == [1, -1]
    tab.forgive("409")


def test_a_typed_formula_is_played_from_both_seats_resigned_and_deleted(tab):
    tab.open("/new?game=formula")
    tab.field("Source").fill((EXAMPLES / "nim.formula").read_text().replace("stones = 21", "stones = 9"))
    tab.field("Seat 1").select_option("human")
    tab.button("Start match").click()
    tab.button("3").click()
    tab.page.get_by_role("link", name="Play as seat 1").click()
    expect(tab.standing).to_contain_text("Your move")
    tab.button("Resign").click()
    expect(tab.page.locator(".player .total")).to_have_text(["+1", "\N{MINUS SIGN}1"])
    expect(tab.page.locator(".acting")).to_have_count(0)

    tab.start("nim", ["human", "human"])  # which the page is still following when it goes
    tab.page.get_by_text("Details").click()
    tab.button("Delete match").click()
    expect(tab.page.locator("tbody a").first).to_contain_text("formula(nim, ")


def test_a_match_that_is_deleted_before_its_board_arrives_is_not_read_again(browser, server):
    with visit(browser, server, server.link) as tab:
        held = []
        tab.page.route("**/renderers/**", lambda route: held.append(route))
        tab.start("nim", ["human", "human"])
        tab.page.get_by_text("Details").click()
        tab.page.route("**/delete*", lambda route: held.append(route))
        tab.button("Delete match").click()
        while len(held) < 2:
            tab.page.wait_for_timeout(10)
        board, deletion = held
        answer, tab.requests = deletion.fetch(), []
        board.continue_()
        tab.page.evaluate("url => import(url).then(() => fetch('/icon.svg')).then(() => null)", board.request.url)
        deletion.fulfill(response=answer)
        expect(tab.page.locator("h1")).to_have_text("Matches")
        assert [request.url for request in tab.requests if "/api/matches/" in request.url] == []


def test_a_deletion_that_is_refused_says_why_and_keeps_the_page_alive(tab):
    tab.start("tic_tac_toe", ["human", "human"])
    path = tab.path
    tab.page.route("**/delete*", lambda route: route.fulfill(status=503, body=""), times=1)
    tab.page.get_by_text("Details").click()
    tab.button("Delete match").click()
    expect(tab.page.get_by_text("The server answered 503.")).to_be_visible()
    tab.forgive("status of 503")
    expect(tab.standing).to_contain_text("Your move")
    tab.server.api.change(
        f"{path}/act", seat=0, action=tab.record("?seat=0")["legal_moves"][0]["id"], revision=tab.record()["revision"]
    )
    expect(tab.moves).to_have_count(1)


@pytest.mark.parametrize("damage", ["matches SET head_sum = 0 WHERE id", "steps SET sum = 0 WHERE match"])
def test_a_damaged_match_says_so_and_can_be_deleted(browser, server, damage):
    with Lab(server.db) as lab:
        match = finished(lab, "tic_tac_toe")
    sql(server.db, f"UPDATE {damage} = {match.id}")
    with visit(browser, server, server.link) as tab:
        tab.open(f"/matches/{match.id}")
        expect(tab.page.get_by_text(f"Match {match.id} is damaged")).to_be_visible()
        tab.button("Delete match").click()
        expect(tab.page.locator("h1")).to_have_text("Matches")
        tab.forgive("status of 409")
    assert sql(server.db, f"SELECT id FROM matches WHERE id = {match.id}") == []


def test_a_tournament_that_names_no_table_shows_them_all_and_is_stopped_and_deleted(tab):
    settings = {"competitors": ["random"] * 2, "analyses": ["search"]}
    tab.open(f"/tournaments/{tab.server.api.change('/tournaments', game='tic_tac_toe', **settings)['id']}")
    expect(tab.page.get_by_role("table", name="Standings")).to_be_visible()
    tab.button("Stop").click()
    tab.button("Delete").click()
    expect(tab.page.locator("h1")).to_have_text("Tournaments")


def test_a_refusal_is_explained(tab, browser, server):
    tab.open("/new?game=holdem")
    tab.page.get_by_text("Rules").click()
    tab.field("Small blind").fill("500")
    expect(tab.page.locator("p.loss")).to_contain_text("blind")
    tab.forgive("status of 422")
    with visit(browser, server, server.url) as stranger:
        expect(stranger.page.locator("h1")).to_have_text("This page needs its link")
        stranger.forgive("status of 401")
