// A tournament's results.

import { h } from "../dom.js";
import { capital, count, number, percent, signed, tone, words } from "../format.js";
import { button, section, table } from "../widgets.js";

export const TABLES = ["standings", "cross_table", "style"];
const STYLES = { vpip: "VPIP", pfr: "PFR" };

/** In the game's unit. A perfect score has no finite Elo, so it comes as null beside a return that is known. */
function scoreText(part, end) {
  const value = part.score[end];
  return value == null && part[end] != null ? (part[end] > 0 ? "+∞" : "−∞") : signed(value);
}

const intervalText = (part) =>
  part.low == null ? "no interval" : `${scoreText(part, "low")} to ${scoreText(part, "high")}`;

const estimate = (figure, round = (value) => value) =>
  figure?.mean != null && [
    signed(round(figure.mean)),
    figure.low != null && h("small", `${signed(round(figure.low))} to ${signed(round(figure.high))}`),
  ];

/** Draws each standing's interval on one scale, which holds zero. */
function intervalBars(standings) {
  const ends = standings.flatMap(({ mean, low, high }) => [mean, low, high]);
  const [least, most] = [Math.min(0, ...ends), Math.max(0, ...ends)];
  const x = (value) => `${4 + (92 * (value - least)) / (most - least || 1)}%`;
  return ({ mean, low, high }) =>
    h(
      "svg.interval",
      { "aria-hidden": true },
      h("line.zero", { x1: x(0), x2: x(0), y2: "100%" }),
      low != null && h("line.reach", { x1: x(low), x2: x(high), y1: "50%", y2: "50%" }),
      mean != null && h("circle", { cx: x(mean), cy: "50%", r: 5 }),
    );
}

export function standings({ standings: rows, unit, incomplete, failed }) {
  const score = (row) => [
    h("b", { class: tone(row.mean) }, scoreText(row, "mean")),
    h("small", { title: row.note }, intervalText(row)),
  ];
  const columns = [
    ["#", (row) => row.rank, "muted"],
    ["Player", (row) => h("bdi", row.name), "names"],
    [unit, score, "figure"],
    ["95% interval", intervalBars(rows), "bars wide"],
    [rows.some((row) => row.adjusted) && "All-in adjusted", (row) => estimate(row.adjusted), "figure"],
    ["Rating", (row) => estimate(row.rating, Math.round), "figure"],
    ["Pairs", (row) => count(row.pairs), "figure wide"],
    [incomplete > 0 && "Incomplete", (row) => count(row.incomplete), "figure"],
    [failed > 0 && "Failed", (row) => count(row.failed), "figure"],
  ];
  return section("Standings", table("Standings", columns, rows));
}

export function crossTable({ standings: rows, cross_table: cells, unit }, chosen, choose) {
  const byPair = new Map(cells.map((cell) => [JSON.stringify([cell.name, cell.opponent]), cell]));
  const against =
    (opponent) =>
    ({ name }) => {
      const cell = byPair.get(JSON.stringify([name, opponent]));
      if (!cell) return null;
      return button([h("b", scoreText(cell, "mean")), h("small", intervalText(cell))], () => choose([name, opponent]), {
        class: ["cell", cell.low > 0 && "ahead", cell.high < 0 && "behind"],
        title: `${count(cell.pairs)} pairs; likelihood of superiority ${percent(cell.los)}`,
        "aria-label": `${name} against ${opponent}: ${scoreText(cell, "mean")}, ${intervalText(cell)}`,
        "aria-pressed": chosen[0] === name && chosen[1] === opponent,
      });
    };
  const columns = [
    ["Player", (row) => h("bdi", row.name), "names"],
    ...rows.map(({ name }) => [h("bdi", name), against(name), "versus"]),
  ];
  const hint = `In ${unit}, row against column; coloured if the interval excludes zero. A cell lists its games.`;
  return section("Cross-table", table("Cross-table", columns, rows), h("small", hint));
}

export function style({ standings: rows }) {
  const keys = (part) => [...new Set(rows.flatMap((row) => Object.keys(row[part])))];
  const habit = (key) => [
    STYLES[key] ?? capital(key),
    (row) => (key === "aggression" ? number : percent)(row.style[key]),
    "figure",
  ];
  const use = (key) => [
    capital(words(key)),
    ({ usage }) => (usage[key] === null ? "unknown" : number(usage[key])),
    "figure",
  ];
  const columns = [
    ["Player", (row) => h("bdi", row.name), "names"],
    ...keys("style").map(habit),
    ["Decisions", (row) => count(row.decisions), "figure"],
    ["ms per decision", ({ seconds_per_decision: each }) => number(each && 1000 * each), "figure"],
    ...keys("usage").map(use),
  ];
  return section("Style and time", table("Style and time", columns, rows));
}

export function troubles({ troubles: rows }) {
  const columns = [
    ["Games", (row) => count(row.games), "figure"],
    ["Status", (row) => row.status],
    ["Reason", (row) => row.reason, "names"],
    ["Caused by", (row) => row.name ?? "nobody", "names"],
  ];
  return rows.length > 0 && section("Unfinished games", table("Unfinished games", columns, rows));
}

export function sprt({ sprt: test }) {
  if (!test) return null;
  const { name, opponent, elo0, elo1, llr, lower, upper, verdict } = test;
  const question = `${name} against ${opponent}, ${number(elo0)} or ${number(elo1)} Elo: `;
  const [ratio, least, most] = [llr, lower, upper].map((value) => signed(Math.round(100 * value) / 100));
  const progress = `. The log-likelihood ratio is ${ratio}; bounds ${least} and ${most}.`;
  return section("SPRT", h("p", question, h("b", verdict ? `${verdict} accepted` : "no verdict yet"), progress));
}
