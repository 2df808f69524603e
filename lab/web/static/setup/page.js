// The form that sets up a match or a tournament, made from the server's catalogue.

import { ask, change, get, save } from "../server.js";
import { h } from "../dom.js";
import { brief, range } from "../format.js";
import { resource } from "../resource.js";
import { TABLES } from "../tournament/tables.js";
import { button, field, filePicker, go, input, problem, reporting, section, select } from "../widgets.js";
import { draftOf, newDraft, specOfDraft } from "./draft.js";
import { options, schedule } from "./options.js";
import { choiceOf, choiceOfRung, needsParameters, parameterFields, specOf } from "./parameters.js";

const FAVOURITES = ["chess", "holdem", "kuhn_poker", "connect_four", "prisoners_dilemma", "snake"];
const SIDES = { chess: ["White", "Black"] };

const identity = ({ name, texts }) => JSON.stringify([name, texts]);

export async function setupPage({ query, signal, draw }, kind) {
  const isMatch = kind === "match";
  const catalogue = await get("/catalogue", {}, signal);
  const read = resource(redraw);
  let draft = newDraft(query.game ?? "chess");
  let rules, starting;

  const edit = (apply) => (value) => {
    apply(value);
    redraw();
  };
  const chooseGame = edit((name) => (draft = { ...draft, game: choiceOf({ name }), players: [], analyses: null }));
  const player = (spec) => ({ label: "", ...choiceOfRung(spec) });

  /** A match has a player for each seat, and a tournament at least two. A rival starts halfway up the ladder. */
  function fillSeats() {
    const rival = rules.ladder[rules.ladder.length >> 1] ?? "random";
    const usual = (index) => (index > 0 ? rival : isMatch ? "human" : "random");
    const size = isMatch ? rules.seats : Math.max(2, draft.players.length);
    draft.players = range(size).map((index) => draft.players[index] ?? player(usual(index)));
  }

  function gameSection(error) {
    const favourite = ({ name, title }) =>
      button(title, () => chooseGame(name), { "aria-pressed": name === draft.game.name });
    const titles = catalogue.games.map(({ name, title }) => [name, `${title} (${name})`]);
    const favourites = FAVOURITES.flatMap((name) => catalogue.games.filter((game) => game.name === name));
    return section(
      "Game",
      h(".row.wrap", favourites.map(favourite)),
      field("All games", select(draft.game.name, titles, chooseGame)),
      parameters(draft.game, catalogue.games, "Rules"),
      problem(error),
    );
  }

  function parameters(choice, entries, title) {
    const fields = parameterFields(choice, entries, edit);
    choice.open ||= needsParameters(choice, entries);
    const given = Object.entries(choice.texts).flatMap(([name, text]) => (text ? `${name} ${brief(text)}` : []));
    return (
      fields.length > 0 &&
      h(
        "details",
        { key: choice.name, open: choice.open },
        h("summary", [title, ...given].join(" · ")),
        h(".fields", fields),
      )
    );
  }

  function levels(index) {
    const level = (spec, rung) => {
      const chosen = identity(player(spec)) === identity(draft.players[index]);
      const props = { class: "small", title: spec, "aria-label": `Level ${rung + 1}: ${spec}`, "aria-pressed": chosen };
      const choose = edit(() => (draft.players[index] = player(spec)));
      return button(rung + 1, choose, props);
    };
    return rules?.ladder.length > 0 && h(".row.wrap", h("span.muted", "Level"), rules.ladder.map(level));
  }

  function playerRow(choice, index) {
    const names = [...new Set(["human", ...(rules?.players ?? []), choice.name])].map((name) => [name, name]);
    const replace = edit((name) => (draft.players[index] = { ...player(name), label: choice.label }));
    const label = isMatch ? (SIDES[draft.game.name]?.[index] ?? `Seat ${index}`) : `Competitor ${index + 1}`;
    const rename = edit((text) => (choice.label = text));
    const remove = edit(() => draft.players.splice(index, 1));
    return h(
      ".competitor",
      h(
        ".row",
        field(label, select(choice.name, names, replace)),
        !isMatch && [
          field(`Name ${index + 1}`, input(choice.label, rename, { placeholder: choice.name })),
          draft.players.length > 2 && button("✕", remove, { class: "quiet", "aria-label": `Remove ${label}` }),
        ],
      ),
      isMatch && choice.name !== "human" && levels(index),
      parameters(choice, catalogue.players, "Settings"),
    );
  }

  const load = async (file) => {
    draft = draftOf(await ask("/specs/parse", { text: await file.text() }));
    redraw();
  };
  const store = reporting(async () => {
    save(`${draft.game.name}.toml`, (await ask("/specs/format", specOfDraft(draft, catalogue))).text);
  });

  async function startMatch({ game, seed, limits, analyses }) {
    const seats = draft.players.map((choice) => specOf(choice, catalogue.players));
    const seat = seats.includes("human") ? seats.indexOf("human") : null;
    const { id } = await change("/matches", { game, seats, seed, limits, run: seat != null }, { seat });
    const names = analyses?.map((analysis) => analysis.split(":").at(-1)); // a spec writes a formula as WHERE:name
    go(`/matches/${id}`, { seat: seat ?? "all", analyses: names?.join() });
  }

  async function startTournament({ tournament, ...spec }) {
    const { id, revision } = await change("/tournaments", { ...spec, ...tournament });
    try {
      await change(`/tournaments/${id}/run`, { revision });
    } finally {
      go(`/tournaments/${id}`);
    }
  }

  const setStarting = edit((value) => (starting = value));
  const onsubmit = reporting(async (event) => {
    event.preventDefault();
    if (starting) return;
    try {
      setStarting(true);
      await (isMatch ? startMatch : startTournament)(specOfDraft(draft, catalogue));
    } finally {
      setStarting(false);
    }
  });

  function redraw() {
    const game = specOf(draft.game, catalogue.games);
    const describe = () => ask("/games/describe", { game }, signal);
    const { value, error, fresh } = needsParameters(draft.game, catalogue.games)
      ? {}
      : read(JSON.stringify(game), describe);
    if (fresh && value) {
      rules = value;
      fillSeats();
    }
    const more = isMatch
      ? draft.players.length === 2 &&
        button(
          "Swap seats",
          edit(() => draft.players.reverse()),
        )
      : button(
          "Add competitor",
          edit(() => draft.players.push(player("random"))),
        );
    draw(
      h(
        "form.setup",
        { onsubmit },
        h(
          ".heading",
          h("h1", `New ${kind}`),
          filePicker("Load spec", load, { accept: ".toml" }),
          button("Save spec", store),
        ),
        gameSection(fresh && error),
        section("Players", draft.players.map(playerRow), h(".row", more)),
        !isMatch && schedule(draft, catalogue.books, edit),
        options(draft, [...(isMatch ? [] : TABLES), ...(rules?.analyses ?? [])], isMatch ? [] : TABLES, edit),
        h(
          "button.primary.start",
          { disabled: !draft.players.length, "aria-disabled": Boolean(starting) },
          `Start ${kind}`,
        ),
      ),
    );
  }

  const reveal = (event) => event.target.closest("details")?.setAttribute("open", "");
  addEventListener("invalid", reveal, { capture: true, signal });
  document.title = `New ${kind} · gamelab`;
  redraw();
}
