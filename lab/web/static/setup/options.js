// The set-up form's settings beyond the game and its players.

import { h } from "../dom.js";
import { capital, words } from "../format.js";
import { checkbox, field, input, section, toggled } from "../widgets.js";

const numberField = (edit, holder, name, label, props, hint) =>
  field(
    label,
    input(
      holder[name],
      edit((text) => (holder[name] = text)),
      { type: "number", ...props },
    ),
    hint,
  );

export function schedule({ tournament, sprt, game }, books, edit) {
  const test = (name, label, placeholder) => numberField(edit, sprt, name, label, { step: "any", placeholder });
  const oninput = edit((event) => (tournament.book = event.target.value));
  const admitted = books.length ? `, or the name of a book: ${books.join(", ")}` : "";
  return section(
    "Schedule",
    h(
      ".fields",
      numberField(edit, tournament, "pairs", "Pairs", { min: 1, placeholder: 100 }, "Seat-swapped, for each pairing."),
      numberField(edit, tournament, "opening", "Random opening", { min: 0 }, "Decisions that open each pair."),
      h(
        ".field",
        checkbox(
          "Gauntlet",
          Boolean(tournament.gauntlet),
          edit((on) => (tournament.gauntlet = on)),
        ),
        h("small", "Only the first competitor meets the others."),
      ),
    ),
    (game.name === "chess" || tournament.book) &&
      field(
        "Openings",
        h("textarea", { value: tournament.book ?? "", oninput }),
        `A FEN or a line on each row${admitted}.`,
      ),
    h(
      "details",
      h("summary", "Stop early (SPRT)"),
      h(
        ".fields",
        test("elo0", "Elo 0"),
        test("elo1", "Elo 1"),
        test("alpha", "Alpha", 0.05),
        test("beta", "Beta", 0.05),
      ),
    ),
  );
}

/** `analyses` are those on offer, and `usual` those that are on until the user chooses. */
export function options(draft, analyses, usual, edit) {
  const chosen = draft.analyses ?? usual;
  const analysis = (name) =>
    checkbox(
      capital(words(name)),
      chosen.includes(name),
      edit((on) => (draft.analyses = toggled(chosen, name, on))),
    );
  const setSeed = edit((seed) => (draft.seed = seed));
  const limit = (name, label, props) => numberField(edit, draft.limits, name, label, { min: 1, ...props });
  return section(
    "Options",
    h(
      ".fields",
      field("Seed", input(draft.seed, setSeed, { pattern: "\\d*", placeholder: "Random" })),
      limit("max_decisions", "Most decisions", { placeholder: "The longest game" }),
      limit("max_seconds", "Most seconds a run", { min: 0, step: "any", placeholder: 3600 }),
      limit("max_bytes", "Most bytes", { placeholder: 2 ** 30 }),
    ),
    analyses.length > 0 &&
      h(".row.wrap", { role: "group", "aria-label": "Analyses" }, h("span.muted", "Show"), analyses.map(analysis)),
  );
}
