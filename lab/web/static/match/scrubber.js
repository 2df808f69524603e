// Moving through a match's checkpoints.

import { h } from "../dom.js";
import { count } from "../format.js";
import { button } from "../widgets.js";

const BEAT = 600; // milliseconds between positions when the replay plays by itself
const KEYS = {
  ArrowLeft: (at) => at - 1,
  ArrowRight: (at) => at + 1,
  Home: () => 0,
  End: () => null,
};
const BUTTONS = [
  ["Home", "First position", "M5 5h2.5v14H5zM19 5v14l-10-7z"],
  ["ArrowLeft", "Previous position", "M16 5v14l-10-7z"],
  ["ArrowRight", "Next position", "M8 5v14l10-7z"],
  ["End", "Latest position", "M19 5h-2.5v14H19zM5 5v14l10-7z"],
];

export const replayKeys = (session) => (event) => {
  const isTaken = event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey;
  if (!KEYS[event.key] || isTaken || event.target.closest("input:not([type=checkbox]), select, textarea, dialog"))
    return;
  event.preventDefault();
  session.handle.select(KEYS[event.key](session.at));
};

const icon = (d) => h("svg", { viewBox: "0 0 24 24" }, h("path", { d }));

export function scrubber({ session, redraw }) {
  const { handle, signal } = session;
  let timer = null;

  function toggle() {
    if (!timer && session.at === session.live.at) handle.select(0);
    clearInterval(timer);
    timer = timer ? null : setInterval(advance, BEAT);
    redraw();
  }

  function advance() {
    handle.select(session.at + 1);
    if (signal.aborted || session.at === session.live.at) toggle();
  }

  return () => {
    const { at, live } = session;
    const jump = ([key, label, d], index) =>
      button(icon(d), () => handle.select(KEYS[key](at)), {
        class: "quiet repeats",
        "aria-label": label,
        "aria-disabled": at === (index < 2 ? 0 : live.at),
      });
    const oninput = (event) => handle.select(Number(event.target.value));
    const auto = button("Auto", toggle, { class: "small", "aria-pressed": Boolean(timer), disabled: !live.at });
    return h(
      ".scrubber",
      h("input", { type: "range", "aria-label": "Position", min: 0, max: live.at, value: at, oninput }),
      h(".row", BUTTONS.map(jump), auto, h("span.muted.counter", `${count(at)} / ${count(live.at)}`)),
    );
  };
}
