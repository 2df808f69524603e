// Cartpole and pendulum. Angles are from upright.

import { h } from "../dom.js";
import { count, number } from "../format.js";
import { moveForms } from "./generic.js";
import { moveButton, playerBars, stateless } from "./shared.js";
import { steering } from "./steering.js";

const degrees = (radians) => (radians * 180) / Math.PI;

function scene(snapshot, viewBox, ...shapes) {
  const { step, horizon, ...quantities } = snapshot.view;
  const readings = Object.entries(quantities).map(([name, value]) => `${name} ${number(value)}`);
  return [
    playerBars(snapshot),
    h("svg.scene", { viewBox, role: "img", "aria-label": readings.join(", ") }, shapes),
    h("p.caption", [`Step ${count(step)} of ${count(horizon)}`, ...readings].join(" · ")),
  ];
}

export const cartpole = stateless((snapshot, game) => [
  scene(
    snapshot,
    "-3 -2.2 6 3",
    h("path.track", { d: "M-2.4 0.2v0.2m0-0.1H2.4m0-0.1v0.2" }),
    h(
      "g",
      { transform: `translate(${snapshot.view.position})` },
      h("rect.cart", { x: -0.4, y: -0.16, width: 0.8, height: 0.32, rx: 0.06 }),
      [-0.24, 0.24].map((cx) => h("circle.hub", { cx, cy: 0.2, r: 0.09 })),
      h("path.pole", { d: "M0-0.08v-1.5", transform: `rotate(${degrees(snapshot.view.angle)} 0 -0.08)` }),
      h("circle.hub", { cy: -0.08, r: 0.05 }),
    ),
  ),
  snapshot.playing &&
    steering(
      snapshot,
      game,
      ["left", "right"].map((id) => moveButton(snapshot, game, id)),
    ),
]);

export const pendulum = stateless((snapshot, game) => [
  scene(
    snapshot,
    "-2.2 -1.4 4.4 2.8",
    h("circle.track", { r: 1.1 }),
    h(
      "g",
      { transform: `rotate(${-degrees(snapshot.view.angle)})` },
      h("path.pole", { d: "M0 0v-1.1" }),
      h("circle.cart", { cy: -1.1, r: 0.17 }),
    ),
    h("circle.hub", { r: 0.07 }),
  ),
  moveForms(snapshot, game),
]);
