// A matrix game: the payoff grid, and the latest rounds.

import { h } from "../dom.js";
import { count, number, words } from "../format.js";
import { moveForms } from "./generic.js";
import { moveButton, playerBars, stateless } from "./shared.js";

const MOST_CELLS = 400;
const MOST_ROUNDS = 10;

const payoffsOf = (table, moves) =>
  moves.reduce((part, move, seat) => part[table.moves[seat].indexOf(move)], table.payoffs);
const payoff = (value, seat) => h("b", { class: `seat-${seat % 6}` }, number(value));

/** The viewer's moves are the rows, and its payoff comes first. */
function grid(snapshot, game) {
  const { table } = snapshot.rules;
  const own = snapshot.seat ?? 0;
  const last = snapshot.view.recent.at(-1) ?? [];
  const cell = (row, column) => {
    const payoffs = payoffsOf(table, own ? [column, row] : [row, column]);
    const props = { class: last[own] === row && last[1 - own] === column && "last" };
    return h("td", props, payoff(payoffs[own], own), h("span.muted", " , "), payoff(payoffs[1 - own], 1 - own));
  };
  const heading = (move) =>
    h(
      "th",
      { scope: "row", class: [`seat-${own}`, snapshot.view.pending[own] === move && "pending"] },
      snapshot.playing ? moveButton(snapshot, game, move) : words(move),
    );
  const columns = table.moves[1 - own];
  return h(
    "table.payoffs",
    { "aria-label": "Payoffs" },
    h(
      "tr",
      h("td"),
      columns.map((move) => h("th", { scope: "col", class: `seat-${1 - own}` }, words(move))),
    ),
    table.moves[own].map((row) =>
      h(
        "tr",
        heading(row),
        columns.map((column) => cell(row, column)),
      ),
    ),
  );
}

function history({ view, names, rules }) {
  const rounds = view.recent.slice(-MOST_ROUNDS).toReversed();
  const row = (moves, age) =>
    h(
      "tr",
      h("td.muted", count(view.round - age)),
      payoffsOf(rules.table, moves).map((value, seat) => h("td", payoff(value, seat), " ", words(moves[seat]))),
    );
  const heading = h(
    "tr",
    ["Round", ...names].map((name) => h("th", { scope: "col" }, name)),
  );
  return (
    rounds.length > 0 &&
    h(".card.scroll", h("table.rounds", { "aria-label": "Latest rounds" }, heading, rounds.map(row)))
  );
}

export default stateless((snapshot, game) => {
  const { moves } = snapshot.rules.table;
  const { round, rounds } = snapshot.view;
  const fits = moves.length === 2 && moves[0].length * moves[1].length <= MOST_CELLS;
  return [
    playerBars(snapshot),
    fits ? h(".card.scroll", grid(snapshot, game)) : moveForms(snapshot, game),
    h("p.caption", `${count(round)} of ${count(rounds)} rounds played`),
    history(snapshot),
  ];
});
