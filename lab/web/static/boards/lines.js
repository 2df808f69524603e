// Connect Four and tic-tac-toe.

import { h } from "../dom.js";
import { range } from "../format.js";
import { arrowsAcross, keepFocus, moveButton, playerBars, stateless } from "./shared.js";

const SEATS = { x: "seat-0", o: "seat-1" };
const MARKS = { x: h("path", { d: "M26 26L74 74M74 26L26 74" }), o: h("circle", { cx: 50, cy: 50, r: 26 }) };

const board = (selector, label, columns, rows, cells) => {
  const style = { "--columns": columns, "--rows": rows };
  const props = { role: "group", "aria-label": label, style, onkeydown: arrowsAcross(columns), onmousedown: keepFocus };
  return h(selector, props, cells);
};

export const connectFour = stateless((snapshot, game) => {
  const { board: rows, history } = snapshot.view;
  const column = (x) => {
    const marks = rows.map((row) => row[x]);
    const latest = history.at(-1) === String(x) ? marks.findIndex((mark) => mark !== ".") : -1;
    const label = `Column ${x}: ${
      marks
        .filter((mark) => mark !== ".")
        .reverse()
        .join(" ") || "empty"
    }`;
    const discs = marks.map((mark, y) => h("span.hole", { class: [SEATS[mark], y === latest && "last"] }));
    return moveButton(snapshot, game, String(x), { "aria-label": label }, discs);
  };
  const columns = rows[0].length;
  return [playerBars(snapshot), board(".connect-four", "Board", columns, rows.length, range(columns).map(column))];
});

export const ticTacToe = stateless((snapshot, game) => {
  const cells = [...snapshot.view.board.join("")].map((mark, index) => {
    const id = "abc"[index % 3] + (3 - Math.floor(index / 3));
    const props = {
      "aria-label": `${id}: ${MARKS[mark] ? mark : "empty"}`,
      class: [SEATS[mark], snapshot.view.history.at(-1) === id && "last"],
    };
    return moveButton(snapshot, game, id, props, h("svg", { viewBox: "0 0 100 100" }, MARKS[mark]));
  });
  return [playerBars(snapshot), board(".tic-tac-toe", "Board", 3, 3, cells)];
});
