// The move list, with a column for each seat. However long the match, it holds three pages around the selected move.

import { h } from "../dom.js";
import { count, range } from "../format.js";
import { resource } from "../resource.js";
import { button } from "../widgets.js";

const PAGE = 100;
const ALTERNATING = ["chess", "connect_four", "tic_tac_toe"];

function rowsOf(decisions, simultaneous) {
  const rows = [];
  for (const decision of decisions) {
    const joins = rows.at(-1)?.every(({ seat }) => (simultaneous ? seat !== decision.seat : seat < decision.seat));
    if (joins) rows.at(-1).push(decision);
    else rows.push([decision]);
  }
  return rows;
}

/** Board games count moves, and a matrix game rounds. Other games count decisions. */
function rowNumber({ number, seat }, { live, rules }) {
  if (ALTERNATING.includes(live.name)) return Math.ceil((number - 1 - seat) / 2) + 1;
  return rules?.table ? Math.ceil(number / live.seats.length) : number;
}

export function moveList({ session, redraw }) {
  const pages = range(3).map(() => resource(redraw));
  let scrolledTo;

  function read(page) {
    const { at, seats, revision } = session.live;
    const isFinal = (page + 1) * PAGE + seats.length <= at; // until then it may grow, or a round's moves be revealed
    const load = () => session.get("/decisions", { offset: page * PAGE, limit: PAGE });
    const items = pages[page % 3](`${page} ${isFinal || revision}`, load).value?.items ?? [];
    return items[0]?.number === page * PAGE + 1 ? items : [];
  }

  function keepInView(place) {
    const [list, current] = [".move-list", ".move-list [aria-current]"].map((each) => document.querySelector(each));
    if (!list || place === scrolledTo) return;
    scrolledTo = place;
    list.scrollTop = current ? current.offsetTop - list.clientHeight / 2 : 0;
  }

  return () => {
    const { at, live, rules, handle } = session;
    const first = Math.max(0, Math.floor(at / PAGE) - 1);
    const decisions = range(3, first).flatMap((page) => (page * PAGE < live.at ? read(page) : []));
    const move = ({ number, seat, text, explanation }) =>
      button(text ?? "hidden", () => handle.select(number), {
        class: ["move", text == null && "muted"],
        style: { "grid-column": seat + 2 },
        title: explanation ?? text,
        tabindex: -1, // the arrow keys and the scrubber reach every move
        "aria-current": number === at ? "step" : null,
      });
    const row = (moves) =>
      h(".move-row", { key: moves[0].number }, h("span.number", count(rowNumber(moves[0], session))), moves.map(move));
    const more = (label, to) => button(label, () => handle.select(to), { class: "quiet more" });
    queueMicrotask(() => keepInView([at, decisions[0]?.number, Math.min(at, decisions.at(-1)?.number)].join()));
    return h(
      ".move-list",
      { role: "group", "aria-label": "Moves", style: { "--seats": live.seats.length } },
      h(
        ".move-row.seats",
        h("span"),
        live.names.map((name) => h("bdi.name", name)),
      ),
      first > 0 && more("Earlier moves", first * PAGE),
      rowsOf(decisions, rules?.simultaneous).map(row),
      (first + 3) * PAGE < live.at && more("Later moves", (first + 3) * PAGE + 1),
      live.at === 0 && h("p.empty", "No moves yet"),
    );
  };
}
