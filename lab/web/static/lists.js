// The lists of matches and of tournaments.

import { get, upload } from "./server.js";
import { h } from "./dom.js";
import { brief, count, plural, signed, words } from "./format.js";
import { resource } from "./resource.js";
import {
  PAGE,
  badge,
  field,
  filePicker,
  href,
  input,
  pager,
  problem,
  remember,
  select,
  table,
  versus,
  when,
} from "./widgets.js";

const STATUSES = ["ready", "running", "paused", "completed", "truncated", "stopped", "failed"];
const ORIGINS = ["created", "branch", "fixture", "imported", "recorded"];
const REFRESH = 2000; // milliseconds, while something in the list is running

const status = (record) => [
  badge(record.status),
  record.reason && h("span.reason.wide", brief(words(record.reason.split(":")[0]))),
];
const title = (path) => (record) =>
  h("a.record", { href: href(`${path}/${record.id}`) }, words(record.label), h("span.muted", ` #${record.id}`));

const MATCH_COLUMNS = [
  ["Match", title("/matches")],
  ["Players", (match) => versus(match.names), "names lineup"],
  ["Status", status],
  ["Returns", (match) => (match.outcome ?? match).returns.map(signed).join(" / "), "figure wide"],
  ["Decisions", (match) => count(match.at), "figure wide"],
  ["Created", (match) => when(match.created), "muted figure wide"],
];

const TOURNAMENT_COLUMNS = [
  ["Tournament", title("/tournaments")],
  ["Competitors", ({ competitors: all }) => (all.length > 4 ? plural(all.length, "competitor") : versus(all)), "names"],
  ["Status", status],
  ["Games", ({ played, total }) => `${count(played)} of ${count(total)}`, "figure wide"],
  ["Created", (tournament) => when(tournament.created), "muted figure wide"],
];

/** A paged list whose filters are the address's query. `describe` draws what goes above it. */
function listing({ query, signal, draw }, path, label, columns, nothing, describe) {
  let [version, timer] = [0];
  const read = resource(redraw);
  const set = (changes) => {
    query = { ...query, offset: null, ...changes };
    version += 1;
    remember(path, query);
    redraw();
  };

  function redraw() {
    if (signal.aborted) return;
    const { value, error } = read(version, () => get(path, { ...query, limit: PAGE }, signal));
    clearTimeout(timer);
    if (value?.items.some((record) => record.status === "running")) timer = setTimeout(refresh, REFRESH);
    const empty = Object.values(query).some(Boolean) ? "Nothing fits these filters." : nothing;
    draw(
      describe(query, set),
      problem(error),
      value && h(".card", value.items.length ? table(label, columns, value.items) : h("p.empty", empty)),
      value && pager(Number(query.offset ?? 0), value.total, (offset) => set({ offset })),
    );
  }

  function refresh() {
    version += 1;
    redraw();
  }

  document.title = `${label} · gamelab`;
  redraw();
}

export async function matchList(page) {
  const { games } = await get("/catalogue", {}, page.signal);
  let imported;
  const nothing = ["No matches yet. ", h("a", { href: "#/new" }, "Play one"), ", or import a PGN or PHH file."];
  listing(page, "/matches", "Matches", MATCH_COLUMNS, nothing, (query, set) => {
    const filter = (label, name, values) => {
      const options = [["", "Any"], ...values.map((value) => [value, words(value)])];
      return field(
        label,
        select(query[name] ?? "", options, (value) => set({ [name]: value })),
      );
    };
    const importFile = async (file) => {
      imported = { name: file.name, ...(await upload("/imports", file)) };
      set({});
    };
    return [
      h(
        ".heading",
        h("h1", "Matches"),
        filePicker("Import", importFile),
        h("a.button.primary", { href: "#/new" }, "New match"),
      ),
      imported &&
        h(
          ".notice",
          { role: "status" },
          h("p", `${imported.name}: ${count(imported.total)} imported, ${count(imported.duplicates)} already here.`),
          imported.refused.map((reason) => h("p", reason)),
        ),
      h(
        ".fields.filters",
        { role: "search" },
        filter(
          "Game",
          "game",
          games.map((game) => game.name),
        ),
        filter("Status", "status", STATUSES),
        filter("Origin", "origin", ORIGINS),
        field(
          "Player",
          input(query.player, (player) => set({ player }), { type: "search" }),
        ),
      ),
    ];
  });
}

export function tournamentList(page) {
  const nothing = ["No tournaments yet. ", h("a", { href: "#/tournaments/new" }, "Compare some players"), "."];
  listing(page, "/tournaments", "Tournaments", TOURNAMENT_COLUMNS, nothing, () =>
    h(".heading", h("h1", "Tournaments"), h("a.button.primary", { href: "#/tournaments/new" }, "New tournament")),
  );
}
