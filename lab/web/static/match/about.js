// What a match is, whose view is shown, and what can be done with the record.

import { get, hasEnded } from "../server.js";
import { h } from "../dom.js";
import { capital, words } from "../format.js";
import { button, exports, facts, field, go, href, reporting, select, when } from "../widgets.js";

const NOTATIONS = new Map(Object.entries({ chess: ["pgn"], holdem: ["phh"] }));

export function deleteButton(leave, remove) {
  const ask = reporting(async () => {
    if (confirm("Delete this match for good?")) await leave("/matches", remove);
  });
  return button("Delete match", ask, { class: "small danger" });
}

export function about(context) {
  const { session, redraw, isOwner } = context;
  const links = new Map();

  function viewers({ names, humans }) {
    const seats = names.map((name, seat) => [seat, `Seat ${seat}: ${name}`]);
    const choose = (seat) => go(session.path, { ...context.query(), seat });
    const spoils = session.rules?.hidden && humans.length > 0 && !hasEnded(session.live);
    const control = select(session.seat ?? "all", [...seats, ["all", "Researcher"]], choose);
    return field("View as", control, spoils && "Another view shows what this seat cannot see.");
  }

  function seatLink(seat) {
    const ask = reporting(async () => {
      links.set(seat, (await get(`${session.path}/links/${seat}`, {}, session.signal)).url);
      redraw();
      document.querySelector(`[data-link="${seat}"]`).select();
    });
    if (!links.has(seat)) return button(`Link for seat ${seat}`, ask, { class: "small" });
    const control = h("input", { readonly: true, value: links.get(seat), "data-link": seat });
    return field(`Link for seat ${seat}`, control, "Whoever has it can play this seat, and sees only its view.");
  }

  return () => {
    const { live, rules, seat } = session;
    const { id, game, seats, seed, limits, origin, revision } = live;
    const whole = [...(NOTATIONS.get(live.name) ?? []), "jsonl"]; // these hide nothing, so a seat gets them afterwards
    const formats = { json: { seat }, gif: { seat } };
    const hasSecrets = seat != null && !hasEnded(live) && (rules?.hidden || rules?.simultaneous);
    if (!hasSecrets) whole.forEach((format) => (formats[format] = {}));
    const source = origin?.kind === "branch" && origin.match;
    return h(
      "section.card.stack",
      { "aria-label": "About" },
      h("h1", rules?.title ?? capital(words(live.label)), h("span.muted", ` #${id}`)),
      h(
        "p.muted",
        when(live.created),
        source && [" · from ", h("a", { href: href(`/matches/${source}`, { at: origin.at }) }, `match ${source}`)],
      ),
      isOwner ? viewers(live) : h("p", `You play seat ${seat}.`),
      isOwner && !hasEnded(live) && h(".row.wrap", live.humans.map(seatLink)),
      isOwner && exports(session.path, `match-${id}`, formats),
      h(
        "details",
        h("summary", "Details"),
        facts({ game, seats, ...(seat == null && { seed, origin }), limits, revision }),
        isOwner && deleteButton(context.leave, () => session.change("delete")),
      ),
    );
  };
}
