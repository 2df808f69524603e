// What the built-in renderers have in common.

import { hasEnded } from "../server.js";
import { h, render } from "../dom.js";
import { capital, signed, tone, words } from "../format.js";

/** Draws `describe(snapshot)` now and at each new snapshot. `redraw` is for the renderer's own changes. */
export function follow(element, game, describe) {
  const redraw = () => render(element, describe(game.getSnapshot()));
  const stop = game.subscribe(redraw);
  redraw();
  return { redraw, stop };
}

/** A renderer with no state of its own, from a function of the snapshot and the handle. */
export const stateless = (describe) => (element, game) =>
  follow(element, game, (snapshot) => describe(snapshot, game)).stop;

export const isActing = (snapshot, seat) => !hasEnded(snapshot) && snapshot.actors.includes(seat);
export const isLegal = (snapshot, id) => snapshot.legal_moves.some((move) => move.id === id);

/** It stays focusable while it cannot be played, so that the keyboard keeps its place between turns. */
export function moveButton(snapshot, game, id, props = {}, ...children) {
  const legal = isLegal(snapshot, id);
  const own = { key: id, type: "button", "aria-disabled": !legal, onclick: () => legal && game.submit(id) };
  return h("button", { ...own, ...props }, children.length ? children : capital(words(id)));
}

export function playerBar(snapshot, seat, mark = h("span.dot", { class: `seat-${seat % 6}` })) {
  const total = (snapshot.outcome ?? snapshot).returns[seat];
  return h(
    ".player",
    { class: isActing(snapshot, seat) && "acting" },
    mark,
    h("bdi.name", { title: snapshot.seats[seat] }, snapshot.names[seat]),
    Boolean(total) && h("span.total", { class: tone(total) }, signed(total)),
  );
}

export const playerBars = (snapshot) =>
  h(
    ".players",
    snapshot.seats.map((_, seat) => playerBar(snapshot, seat)),
  );

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** A key handler that moves the focus among a grid's buttons. */
export const arrowsAcross = (columns) => (event) => {
  const cells = [...event.currentTarget.querySelectorAll(":scope > button")];
  const [from, step] = [cells.indexOf(event.target), ARROWS[event.key]];
  if (from < 0 || !step) return;
  event.preventDefault();
  const column = (from % columns) + step[0];
  if (column >= 0 && column < columns) cells[from + step[0] + step[1] * columns]?.focus();
};

/** For a board's `onmousedown`: a click leaves the focus alone, so the arrow keys go on stepping through the replay. */
export const keepFocus = (event) => event.preventDefault();
