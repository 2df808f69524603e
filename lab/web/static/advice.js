// Why a match or tournament is paused, and what to do about it.

import { h } from "./dom.js";

const ADVICE = {
  interrupted:
    "The run was interrupted: the process that played it has gone. All that was recorded is safe. Resume to go on.",
  time_limit: "A game used up its time for one run. Resume to give it as long again.",
  budget: "This burst of play is over. Resume for another, or run it to the end.",
  human: "A human competitor is to move. Open the current game: the tournament goes on after each move.",
  process_unknown:
    "A model was called, and the outcome is unknown: the call may have been billed. Reconcile that Process in the " +
    "match, by retrying or abandoning it, and then resume. Until then nothing is sent.",
  reconciled: "The Process whose outcome was unknown has been reconciled. Resume to go on.",
};

export function advice({ status, reason, reconciled }, ...actions) {
  if (status !== "paused" || reason === "requested") return null;
  const kind = reconciled ? "reconciled" : reason?.split(":")[0];
  return h(".notice", { role: "status" }, h("p", ADVICE[kind] ?? reason), actions);
}
