// Buttons for moves that are named after directions. While one has the focus, the arrow keys play them.

import { h } from "../dom.js";
import { isLegal } from "./shared.js";

export function steering(snapshot, game, buttons) {
  const onkeydown = (event) => {
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const id = event.key.slice("Arrow".length).toLowerCase();
    if (isLegal(snapshot, id)) game.submit(id);
  };
  return [h(".moves", { onkeydown }, buttons), h("p.caption", "Once a button has the focus, the arrow keys steer.")];
}
