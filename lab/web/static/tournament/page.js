// The page of one tournament: its controls, live results and fixtures.

import { advice } from "../advice.js";
import { change, get, hasEnded, watch } from "../server.js";
import { h } from "../dom.js";
import { capital, count, signed, words } from "../format.js";
import { resource } from "../resource.js";
import * as ui from "../widgets.js";
import { TABLES, crossTable, sprt, standings, style, troubles } from "./tables.js";

const PACE = 400; // milliseconds between updates
const ENDINGS = [["", "Any"], ...["completed", "incomplete", "failed"].map((status) => [status, status])];

const fixtureColumns = (query) => [
  ["Game", (game) => h("a.record", { href: ui.href(`/matches/${game.id}`, query) }, `Game ${count(game.number + 1)}`)],
  ["Players", (game) => ui.versus(game.seats), "names"],
  ["Ending", (game) => [ui.badge(game.status), h("span.reason", words(game.reason))], "wide"],
  ["Returns", (game) => game.returns?.map(signed).join(" / ") ?? game.status, "figure"],
];

export async function tournamentPage({ query, signal, draw, leave }, id) {
  const path = `/tournaments/${id}`;
  const readFixtures = resource(redraw);
  let live = await get(path, {}, signal);
  let busy = false; // starting a run takes a few seconds
  let filter = { competitor: [query.player, query.against].filter(Boolean), status: "", offset: 0 };

  const columns = fixtureColumns({ analyses: live.analyses.filter((name) => !TABLES.includes(name)).join() });
  const tables = TABLES.some((name) => live.analyses.includes(name)) ? live.analyses : TABLES;

  function update(next) {
    if (next.revision >= live.revision) live = next;
    redraw();
  }

  function setFilter(changes) {
    filter = { ...filter, offset: 0, ...changes };
    ui.remember(path, { player: filter.competitor[0], against: filter.competitor[1] });
    redraw();
  }

  function showPairing(competitor) {
    setFilter({ competitor });
    document.querySelector("section[aria-label=Fixtures] select").focus();
  }

  function command(label, name, { body, question, ...props } = {}) {
    const send = ui.reporting(async () => {
      if (busy || (question && !confirm(question))) return;
      try {
        busy = true;
        redraw();
        const post = () => change(`${path}/${name}`, { revision: live.revision, ...body });
        if (name === "delete") await leave("/tournaments", post);
        else update(await post());
      } finally {
        busy = false;
        redraw();
      }
    });
    return ui.button(label, send, { "aria-disabled": busy, ...props });
  }

  function commands() {
    const { status, run_revision } = live;
    if (hasEnded(live)) {
      return command("Delete", "delete", {
        question: "Delete this tournament and its games for good?",
        class: "danger",
      });
    }
    return [
      status === "running"
        ? command("Pause", "pause", { body: { run_revision }, class: "primary" })
        : command(status === "paused" ? "Resume" : "Run", "run", { class: "primary" }),
      status !== "running" && command("Run to the end", "run", { body: { until_done: true } }),
      command("Stop", "stop", { body: { run_revision }, question: "Stop for good? The results so far are kept." }),
    ];
  }

  function fixtures() {
    const load = () => get(`${path}/fixtures`, { ...filter, limit: ui.PAGE }, signal);
    const { value, error } = readFixtures(JSON.stringify([filter, live.played]), load);
    const pairing = filter.competitor.length > 0 && [
      h("b", ui.versus(filter.competitor)),
      ui.button("Show all", () => setFilter({ competitor: [] }), { class: "small" }),
    ];
    return ui.section(
      "Fixtures",
      h(
        ".row.wrap",
        ui.select(filter.status, ENDINGS, (status) => setFilter({ status }), { "aria-label": "Ending" }),
        pairing,
      ),
      ui.problem(error),
      value && (value.total ? ui.table("Fixtures", columns, value.items) : h("p.empty", "No such game has ended.")),
      value && ui.pager(filter.offset, value.total, (offset) => setFilter({ offset })),
    );
  }

  function redraw() {
    const { results, played, total, current, game, seed, pairs, limits } = live;
    const games = ["completed", "incomplete", "failed"].map((kind) => `${count(results[kind])} ${kind}`).join(", ");
    draw(
      h(".heading", h("h1", capital(words(live.label)), h("span.muted", ` tournament #${id}`)), commands()),
      advice(live),
      h(
        "section.card.stack",
        { "aria-label": "Progress" },
        h(
          ".row.wrap",
          h("span", { role: "status" }, ui.badge(live.status), live.reason && h("span.reason", words(live.reason))),
          h("b", `${count(played)} of ${count(total)} games`),
          h("span.muted", games),
          current && h("a", { href: ui.href(`/matches/${current}`) }, "Open the current game"),
        ),
        h("progress", { max: total, value: played, "aria-label": "Games played" }),
        results.notes.map((note) => h("p.notice", note)),
        ui.exports(path, `tournament-${id}`, { csv: {}, html: {}, toml: {} }),
        h("details", h("summary", "Details"), ui.facts({ game, seed, pairs, limits, endings: results.endings })),
      ),
      sprt(results),
      tables.includes("standings") && standings(results),
      tables.includes("cross_table") && crossTable(results, filter.competitor, showPairing),
      troubles(results),
      tables.includes("style") && style(results),
      fixtures(),
    );
  }

  document.title = `Tournament #${id} · gamelab`;
  redraw();
  await watch(path, {}, { current: () => live, update, pace: PACE, signal });
}
