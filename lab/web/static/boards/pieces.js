// Chess pieces on a 100 by 100 square: filled shapes from back to front, then lines drawn over them.

import { h } from "../dom.js";

const ball = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;
const band = (y, half) => `M${50 - half} ${y}h${2 * half}a4 4 0 0 1 0 8h${-2 * half}a4 4 0 0 1 0-8z`;
const base = (half) => `M${50 - half} 88v-5a8 8 0 0 1 8-8h${2 * half - 16}a8 8 0 0 1 8 8v5z`;

const PIECES = {
  p: ["pawn", ["M43 50C43 62 39 69 34 75H66C61 69 57 62 57 50z", ball(50, 32, 12), band(43, 11), base(24)], ""],
  r: ["rook", ["M35 38L32 75H68L65 38z", "M27 16h11v8h7v-8h10v8h7v-8h11v17l-7 7H34l-7-7z", base(28)], "M37 40H63"],
  b: [
    "bishop",
    [
      "M42 60C42 67 38 71 33 75H67C62 71 58 67 58 60z",
      "M50 18C39 27 33 35 33 43C33 50 37 54 41 57H59C63 54 67 50 67 43C67 35 61 27 50 18z",
      ball(50, 14, 5),
      band(55, 13),
      base(27),
    ],
    "M56 32L48 43",
  ],
  n: [
    "knight",
    [
      "M31 75C31 62 44 58 47 46C42 50 36 50 32 54C29 58 25 58 22 56C18 54 16 50 18 46C23 38 27 29 35 23L37 11L46 19" +
        "C68 19 78 42 72 75z",
      base(28),
    ],
    "M37 32l-2 3M24 48v1M54 28C64 35 67 50 65 66",
  ],
  q: [
    "queen",
    [
      "M31 75L16 32L34 52L32 22L45 48L50 17L55 48L68 22L66 52L84 32L69 75z",
      ...[
        [16, 30],
        [32, 20],
        [50, 15],
        [68, 20],
        [84, 30],
      ].map(([x, y]) => ball(x, y, 5)),
      base(29),
    ],
    "M35 66Q50 61 65 66",
  ],
  k: [
    "king",
    [
      "M47 7h6v6h6v6h-6v12h-6V19h-6v-6h6z",
      "M50 27C38 27 39 40 50 56C61 40 62 27 50 27z",
      "M32 75C30 64 17 59 17 47C17 33 39 30 50 48C61 30 83 33 83 47C83 59 70 64 68 75z",
      base(29),
    ],
    "M50 50V62M36 67Q50 62 64 67",
  ],
};

export const colour = (letter) => (letter < "a" ? "white" : "black");
export const pieceName = (letter) => `${colour(letter)} ${PIECES[letter.toLowerCase()][0]}`;

/** `letter` is as in FEN. */
export function piece(letter, props = {}) {
  const [, shapes, lines] = PIECES[letter.toLowerCase()];
  return h(
    `svg.piece.${colour(letter)}`,
    { key: letter, viewBox: "0 0 100 100", "aria-hidden": true, ...props },
    shapes.map((d) => h("path", { d })),
    lines && h("path.lines", { d: lines }),
  );
}
