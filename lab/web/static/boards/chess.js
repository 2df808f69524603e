// A chess board. It knows where the pieces stand from the FEN, and what may move from the legal moves' UCI ids.

import { h } from "../dom.js";
import { range } from "../format.js";
import { colour, piece, pieceName } from "./pieces.js";
import { arrowsAcross, follow, keepFocus, playerBar } from "./shared.js";

const SQUARES = range(64).map((index) => "abcdefgh"[index % 8] + (8 - (index >> 3))); // from a8 to h1
const DRAG_PIXELS = 4;

function placement(fen) {
  const letters = fen
    .split(" ")[0]
    .replaceAll("/", "")
    .replace(/\d/g, (gap) => ".".repeat(gap));
  return new Map(SQUARES.map((square, index) => [square, letters[index]]).filter(([, letter]) => letter !== "."));
}

export default function mount(element, game) {
  let shown, pieces, order; // the snapshot that is drawn, its pieces, and the squares from the top left
  let selected, promoting, pressedPicker, drag, dropped;
  let [flipped, focused] = [false, "e2"];

  const movesFrom = (square) => shown.legal_moves.map((move) => move.id).filter((id) => id.startsWith(square));
  const cell = (square) => element.querySelector(`[data-square=${square}]`);

  /** Plays the selected piece to `square` if it can go there, and otherwise selects what stands there. */
  function choose(square) {
    const moves = selected ? movesFrom(selected + square) : [];
    promoting = moves.length > 1 ? moves : null;
    if (moves.length === 1) play(moves[0]);
    else if (!promoting) selected = square !== selected && movesFrom(square).length ? square : null;
    redraw();
    element.querySelector(".promotion button")?.focus();
  }

  async function play(move) {
    if (promoting) cell(move.slice(2, 4)).focus();
    selected = promoting = null;
    redraw();
    await game.submit(move);
    dropped = null;
    redraw();
  }

  function cancel() {
    selected = promoting = drag = null;
    redraw();
  }

  function squareAt({ clientX, clientY }) {
    return document.elementFromPoint(clientX, clientY)?.closest("[data-square]")?.dataset.square;
  }

  function press(event) {
    pressedPicker = false;
    const square = squareAt(event);
    if (!square || event.button) return;
    const again = selected === square;
    if (!again) choose(square);
    if (selected !== square) return;
    drag = { x: event.clientX, y: event.clientY, again };
    event.currentTarget.setPointerCapture(event.pointerId);
  }

  function pull(event) {
    if (!drag || (!drag.offset && Math.hypot(event.clientX - drag.x, event.clientY - drag.y) < DRAG_PIXELS)) return;
    const { x, y, width } = cell(selected).getBoundingClientRect();
    drag.offset = `${event.clientX - x - width / 2}px ${event.clientY - y - width / 2}px`;
    drag.over = squareAt(event);
    redraw();
  }

  function release(event) {
    if (!drag) return;
    const [{ again }, square] = [drag, squareAt(event)];
    const moves = square ? movesFrom(selected + square) : [];
    drag = null;
    if (moves.length === 1) dropped = moves[0];
    if (moves.length) choose(square);
    else if (again || square !== selected) cancel();
    else redraw();
  }

  /** Slides each piece from a square that one like it has left. */
  function slide(before) {
    const left = [...before].filter(([square, letter]) => pieces.get(square) !== letter);
    if (left.length > 4 || matchMedia("(prefers-reduced-motion)").matches) return;
    for (const [square, letter] of pieces) {
      const origin = before.get(square) !== letter && left.find(([, other]) => other === letter);
      if (!origin) continue;
      const [from, to] = [order.indexOf(origin[0]), order.indexOf(square)];
      const translate = `${100 * ((from % 8) - (to % 8))}% ${100 * ((from >> 3) - (to >> 3))}%`;
      const frames = { translate: [translate, "0 0"], zIndex: [2, 2] };
      cell(square).querySelector(".piece").animate(frames, { duration: 160, easing: "ease-out" });
    }
  }

  function square(name, index, targets) {
    const letter = pieces.get(name);
    const last = dropped ?? shown.last?.action ?? "";
    const checked = shown.view.check && letter === (shown.view.fen.includes(" w ") ? "K" : "k");
    const held = name === selected && drag?.offset;
    const props = {
      key: name,
      type: "button",
      "data-square": name,
      "aria-label": [name, letter && pieceName(letter), targets.has(name) && "move here"].filter(Boolean).join(", "),
      "aria-pressed": name === selected,
      tabindex: name === focused ? 0 : -1,
      class: [
        (index + (index >> 3)) % 2 ? "dark" : "light",
        [last.slice(0, 2), last.slice(2, 4)].includes(name) && "last",
        targets.has(name) && (letter ? "capture" : "target"),
        movesFrom(name).length && "movable",
        drag?.over === name && "over",
        checked && "check",
      ],
      onfocus: () => {
        focused = name;
        redraw();
      },
      onclick: (event) => event.detail === 0 && choose(name), // by keyboard; the pointer has its own handlers
    };
    return h(
      "button.square",
      props,
      index % 8 === 7 && h("span.rank", name[1]),
      index >= 56 && h("span.file", name[0]),
      letter && piece(letter, held ? { class: "held", style: { translate: held } } : {}),
    );
  }

  function promotion() {
    const white = colour(pieces.get(selected)) === "white";
    const isMeant = (event) => pressedPicker || event.detail === 0; // the tap that opens it ends in a click on it
    const choice = (kind) => {
      const [letter, move] = [white ? kind.toUpperCase() : kind, promoting.find((id) => id.endsWith(kind))];
      const onclick = (event) => isMeant(event) && play(move);
      const props = { type: "button", "aria-label": `Promote to ${pieceName(letter)}`, onclick };
      return move && h("button", props, piece(letter));
    };
    const onclick = (event) => isMeant(event) && event.target === event.currentTarget && cancel();
    const props = { role: "group", "aria-label": "Promotion", onclick, onpointerdown: () => (pressedPicker = true) };
    return h(".promotion", props, [..."qnrb"].map(choice));
  }

  function describe(snapshot) {
    const before = pieces;
    if (snapshot.view.fen !== shown?.view.fen) dropped = null;
    if (snapshot.view.fen !== shown?.view.fen || !snapshot.legal_moves.length) selected = promoting = drag = null;
    [shown, pieces] = [snapshot, placement(snapshot.view.fen)];
    if (dropped) pieces.set(dropped.slice(2, 4), pieces.get(dropped.slice(0, 2))).delete(dropped.slice(0, 2));
    else if (before) queueMicrotask(() => slide(before));
    const bottom = (snapshot.seat ?? 0) ^ flipped;
    order = bottom ? SQUARES.toReversed() : SQUARES;
    const targets = new Set(selected ? movesFrom(selected).map((id) => id.slice(2, 4)) : []);
    const bar = (seat) => playerBar(snapshot, seat, piece(seat ? "k" : "K"));
    const flip = () => {
      flipped = !flipped;
      redraw();
    };
    const handlers = {
      onpointerdown: press,
      onpointermove: pull,
      onpointerup: release,
      onpointercancel: cancel,
      onmousedown: keepFocus,
      onkeydown: arrowsAcross(8),
    };
    return h(
      ".chess",
      { onkeydown: (event) => event.key === "Escape" && cancel() },
      bar(1 - bottom),
      h(
        ".frame",
        h(
          ".chessboard",
          { role: "group", "aria-label": "Chess board", ...handlers },
          order.map((name, index) => square(name, index, targets)),
        ),
        promoting && promotion(),
      ),
      h(".row", bar(bottom), h("button.quiet", { type: "button", onclick: flip }, "Flip board")),
    );
  }

  const { redraw, stop } = follow(element, game, describe);
  return stop;
}
