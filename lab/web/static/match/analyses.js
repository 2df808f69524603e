// The analyses that the viewer has switched on, for the position on show.

import { h } from "../dom.js";
import { capital, count, percent, signed, words } from "../format.js";
import { resource } from "../resource.js";
import { checkbox, facts, meter, problem, section, toggled } from "../widgets.js";

const share = ({ equity, exact }) => (exact ? "" : "≈ ") + percent(equity);
const equity = (hands, names) => [
  hands.map((hand) => meter(names[hand.seat], hand.equity, share(hand), hand.seat)),
  h("small", hands[0]?.against === "random" ? "Against a random hand" : "Against the other hand"),
];

const search = ({ seat, score, mate, depth, nodes, line }, names) => [
  h(
    ".row",
    h("b.score", mate == null ? signed(Number(score.toFixed(2))) : `#${mate}`),
    h("small", "for ", h("bdi", names[seat]), ` · depth ${depth} · ${count(nodes)} nodes · an estimate`),
  ),
  h("p.line", line.join(" ")),
];

const BUILT_IN = new Map(Object.entries({ equity, search }));

export function analysisPanel(context) {
  const { session, redraw, isOwner } = context;
  const readers = new Map(session.live.analyses.map((name) => [name, resource(redraw)]));

  function result(name) {
    const { at, names } = session.handle.getSnapshot();
    const load = () => session.get(`/analyses/${encodeURIComponent(name)}`, { at });
    const { value, error, fresh } = readers.get(name)(at, load);
    const describe = BUILT_IN.get(name) ?? ((answer) => facts(answer));
    const body = value && (value.value == null ? h("small", "Nothing to say here") : describe(value.value, names));
    return h(".analysis", { "aria-busy": !fresh }, problem(error) || body || h("small", "Working…"));
  }

  function analysis(name) {
    const chosen = context.analyses.includes(name);
    const choose = (on) => {
      context.analyses = toggled(context.analyses, name, on);
      redraw();
    };
    return [checkbox(capital(words(name)), chosen, choose), chosen && result(name)];
  }

  return () => isOwner && readers.size > 0 && section("Analysis", [...readers.keys()].map(analysis));
}
