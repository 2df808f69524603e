// Each seat's return so far, over the whole match. A click selects a position.

import { h } from "../dom.js";
import { number, signed } from "../format.js";
import { resource } from "../resource.js";
import { section } from "../widgets.js";

export function rewardPlot({ session, redraw }) {
  const read = resource(redraw);
  return () => {
    const { at, status } = session.live;
    // The server reads the whole match for this, so a run asks again only when it has grown by a twentieth.
    const { value } = read(status === "running" ? `~${Math.round(20 * Math.log(at))}` : at, () =>
      session.get("/rewards"),
    );
    const length = value?.at.at(-1);
    if (!length) return null;
    const { names, returns } = session.handle.getSnapshot();
    const known = value.returns.flat().filter((each) => each != null);
    const [low, high] = [Math.min(0, ...known), Math.max(0, ...known)];
    const x = (at) => (100 * Math.min(at, length)) / length;
    const y = (total) => (high === low ? 50 : 96 - (92 * (total - low)) / (high - low));
    const line = (_, seat) => {
      const points = value.returns.flatMap((row, index) =>
        row[seat] == null ? [] : [x(value.at[index]), y(row[seat])],
      );
      return h("polyline", { class: `seat-${seat % 6}`, points: points.join(" ") });
    };
    const pick = (event) => {
      const { left, width } = event.currentTarget.getBoundingClientRect();
      if (event.buttons === 1) session.handle.select(((event.clientX - left) / width) * length);
    };
    const label = `Returns from ${number(low)} to ${number(high)}`;
    const props = { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label };
    const key = (name, seat) =>
      h("span", h("span.dot", { class: `seat-${seat % 6}` }), h("bdi", name), ` ${signed(returns[seat])}`);
    return section(
      "Rewards",
      h(
        ".plot",
        h(".axis", h("span", number(high)), h("span", number(low))),
        h(
          "svg",
          { ...props, onpointerdown: pick, onpointermove: pick },
          h("path.zero", { d: `M0 ${y(0)}H100` }),
          names.map(line),
          h("path.cursor", { d: `M${x(session.at)} 0V100` }),
        ),
      ),
      h(".legend", names.map(key)),
    );
  };
}
