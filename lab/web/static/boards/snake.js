// Snake. The game's [0, 0] is at the bottom left.

import { h } from "../dom.js";
import { count, words } from "../format.js";
import { moveButton, playerBars, stateless } from "./shared.js";
import { steering } from "./steering.js";

const ARROWS = { left: "←", up: "↑", down: "↓", right: "→" };
const TURNS = { up: 0, right: 90, down: 180, left: 270 };
const CHECKS = "M0 0h1v2h1v-1h-2z";

export default stateless((snapshot, game) => {
  const { width, height, food, snakes, round, max_rounds } = snapshot.view;
  const centre = ([x, y]) => [x + 0.5, height - y - 0.5];
  const snake = ({ body, heading }, seat) =>
    body.length > 0 &&
    h(
      `g.snake.seat-${seat}`,
      h("polyline", { points: body.map(centre).join(" ") }),
      h(
        "g",
        { transform: `translate(${centre(body[0])}) rotate(${TURNS[heading] ?? 0})` },
        h("circle", { r: 0.43 }),
        [-0.17, 0.17].map((cx) => h("circle.eye", { cx, cy: -0.14, r: 0.08 })),
      ),
    );
  const heads = snakes.map(({ body }, seat) => `seat ${seat} ${body.length ? `at ${body[0]}` : "dead"}`);
  const deaths = snakes.map(({ death }, seat) => death && ` · seat ${seat} died (${words(death)})`);
  const button = ([id, arrow]) => moveButton(snapshot, game, id, { "aria-label": id }, arrow);
  return [
    playerBars(snapshot),
    h(
      "svg.scene",
      {
        viewBox: `0 0 ${width} ${height}`,
        role: "img",
        "aria-label": `${heads.join("; ")}; food at ${food.join(" ")}`,
      },
      h("pattern", { id: "checks", width: 2, height: 2, patternUnits: "userSpaceOnUse" }, h("path", { d: CHECKS })),
      h("rect.checks", { width, height }),
      food.map(centre).map(([cx, cy]) => h("circle.food", { cx, cy, r: 0.26 })),
      snakes.map(snake),
    ),
    h("p.caption", `Round ${count(round)} of ${count(max_rounds)}`, deaths),
    snapshot.playing && steering(snapshot, game, Object.entries(ARROWS).map(button)),
  ];
});
