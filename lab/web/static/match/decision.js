// What the player gave with the decision that led to the position on show.

import { h } from "../dom.js";
import { percent } from "../format.js";
import { facts, meter, section } from "../widgets.js";

const MOST_WEIGHTS = 6;

export function decisionPanel({ last, names }) {
  if (!last || (!last.explanation && !last.weights && last.memory == null)) return null;
  const weights = Object.entries(last.weights ?? {}).sort((a, b) => b[1] - a[1]);
  return section(
    "Explanation",
    h("p", h("bdi", names[last.seat]), " played ", h("b", last.text)),
    last.explanation && h("p.quote", last.explanation),
    weights.slice(0, MOST_WEIGHTS).map(([move, share]) => meter(move, share, percent(share), last.seat)),
    last.memory != null && h("details", h("summary", "Memory"), facts(last.memory)),
  );
}
