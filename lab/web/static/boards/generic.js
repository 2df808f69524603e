// Any game: its diagram or view, and a control for each legal move.

import { h } from "../dom.js";
import { capital, words } from "../format.js";
import { facts } from "../widgets.js";
import { moveButton, playerBars, stateless } from "./shared.js";

const MOST_BUTTONS = 60;
const offered = new WeakMap(); // by handle: its latest moves, whose controls stay between turns and so keep the focus

function form(key, label, fields, submit) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(new FormData(event.target).getAll("value"));
  };
  return h("form.move-form", { key, onsubmit }, fields, h("button.primary", label));
}

function numberField(label, min, max, step, start) {
  const bounds = min == null || max == null ? "" : ` (${min} to ${max})`;
  const props = { type: "number", name: "value", required: true, min, max, step, defaultValue: start };
  return h("label.field", label + bounds, h("input", props));
}

function amountForm({ id, min, max }, game) {
  const field = numberField("Amount", min, max, 1, min);
  return form(id, capital(words(id)), field, ([amount]) => game.submit(id, Number(amount)));
}

function vectorForm({ id, min, max }, game) {
  const fields = min.map((low, axis) =>
    numberField(min.length > 1 ? `Value ${axis}` : "Value", low, max[axis], "any", (low + max[axis]) / 2),
  );
  return form(id, "Play", fields, (values) => game.submit(values.map(Number)));
}

/** Buttons for plain moves, or a list if there are many, and a form for each that takes an amount or a vector. */
export function moveForms(snapshot, game) {
  if (snapshot.legal_moves.length) offered.set(game, snapshot.legal_moves);
  const moves = (snapshot.playing && snapshot.at === snapshot.latest.at && offered.get(game)) || [];
  const plain = moves.filter((move) => move.min == null).map((move) => move.id);
  const list = () =>
    h(
      "label.field",
      "Move",
      h(
        "select",
        { name: "value" },
        plain.map((id) => h("option", { value: id }, id)),
      ),
    );
  return h(
    ".moves",
    { class: !snapshot.legal_moves.length && "waiting" },
    plain.length > MOST_BUTTONS
      ? form("list", "Play", list(), ([id]) => game.submit(id))
      : plain.map((id) => moveButton(snapshot, game, id, {}, id)),
    moves
      .filter((move) => move.min != null)
      .map((move) => (Array.isArray(move.min) ? vectorForm : amountForm)(move, game)),
  );
}

export default stateless((snapshot, game) => {
  const isDrawn = !snapshot.diagram.startsWith("{"); // a game with no diagram of its own gives its view's JSON
  return [
    playerBars(snapshot),
    h(".card.scroll", isDrawn ? h("pre.diagram", snapshot.diagram) : facts(snapshot.view)),
    moveForms(snapshot, game),
    isDrawn && h("details", h("summary", "The view, field by field"), facts(snapshot.view)),
  ];
});
