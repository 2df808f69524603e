// A poker table for hold'em, Kuhn and Leduc.

import { h } from "../dom.js";
import { capital, clamp, count, range, signed, tone } from "../format.js";
import { follow, isActing, isLegal, moveButton } from "./shared.js";

const SUITS = { s: ["♠", "spades"], h: ["♥", "hearts"], d: ["♦", "diamonds"], c: ["♣", "clubs"] };
const UNKNOWN = "??"; // a card that an imported hand never shows
const PRESETS = { "⅓ pot": 1 / 3, "½ pot": 1 / 2, "¾ pot": 3 / 4, Pot: 1 };
const sum = (values) => values.reduce((total, value) => total + value, 0);

// Each game's view as one kind of table. A null card lies face down.
const TABLES = {
  holdem: (view) => ({
    hands: view.shown.map((cards, seat) => (seat === view.seat && view.hole ? view.hole : (cards ?? [null, null]))),
    board: range(5).map((index) => view.board[index]),
    stage: view.street,
    pot: view.pot,
    bets: view.bets,
    stacks: view.stacks,
    folded: view.bets.map((_, seat) => view.history.flat().some(([by, move]) => by === seat && move === "fold")),
    labels:
      view.street === "showdown"
        ? { muck: "Muck", show: "Show" }
        : { fold: "Fold", call: view.to_call ? `Call ${count(view.to_call)}` : "Check" },
  }),
  kuhn_poker: (view) => ({
    hands: singleCards(view),
    board: [],
    pot: sum(view.stakes),
    bets: view.stakes,
    folded: view.stakes.map((stake, seat) => stake < Math.max(...view.stakes) && hasAnswered(view, seat)),
    labels: view.history.includes("bet") ? { pass: "Fold", bet: "Call 1" } : { pass: "Check", bet: "Bet 1" },
  }),
  leduc_poker: (view) => ({
    hands: singleCards(view),
    board: [view.public],
    stage: `round ${view.round}`,
    pot: sum(view.stakes),
    bets: view.stakes,
    folded: view.folded,
    labels: {
      fold: "Fold",
      call: view.to_call ? `Call ${view.to_call}` : "Check",
      raise: view.to_call ? "Raise" : "Bet",
    },
  }),
};

/** In Kuhn the seats move in a circle, and each answers the bet once. */
const hasAnswered = ({ history, stakes }, seat) =>
  history.some((_, turn) => turn > history.indexOf("bet") && turn % stakes.length === seat);

const singleCards = (view) => view.shown.map((card, seat) => [seat === view.seat ? view.card : card]);

function card(name) {
  if (!name || name === UNKNOWN) return h("span.playing-card.back", { role: "img", "aria-label": "hidden card" });
  const suit = name.length > 1 && SUITS[name.at(-1)];
  const rank = (suit ? name.slice(0, -1) : name).replace("T", "10");
  const props = { key: name, role: "img", "aria-label": suit ? `${rank} of ${suit[1]}` : rank, class: suit && suit[1] };
  return h("span.playing-card", props, h("b", rank), suit && h("i", suit[0]));
}

function place(snapshot, table, seat) {
  const won = snapshot.actors.length ? null : snapshot.returns[seat];
  return h(
    ".place",
    { key: seat, class: [isActing(snapshot, seat) && "acting", table.folded?.[seat] && "folded"] },
    h(".cards", table.hands[seat].map(card)),
    h(
      ".plate",
      h("bdi.name", { title: snapshot.seats[seat] }, snapshot.names[seat]),
      table.stacks && h("span", count(table.stacks[seat])),
      won != null && h("b", { class: tone(won) }, signed(won)),
    ),
    h(".bet", table.bets[seat] > 0 && [h("span.chip"), count(table.bets[seat])], table.folded?.[seat] && " folded"),
  );
}

export default function mount(element, game) {
  let typed, typedAt; // the raise being prepared, and the checkpoint that it is for

  function raising({ view, at, legal_moves }) {
    const move = legal_moves.find(({ id }) => id === "raise");
    const { min, max } = move ?? { min: 0, max: 0 };
    const amount = typedAt === at && move ? typed : min;
    const set = (value) => {
      [typed, typedAt] = [value, at];
      redraw();
    };
    const level = Math.max(...view.bets);
    const share = (part) => clamp(Math.round(level + part * (view.pot + view.to_call)), min, max);
    const presets = [
      ["Min", min],
      ...Object.entries(PRESETS).map(([name, part]) => [name, share(part)]),
      ["All in", max],
    ];
    const field = { min, max, step: 1, value: amount, disabled: !move, oninput: (event) => set(event.target.value) };
    const preset = ([name, value]) =>
      h("button.small", { type: "button", disabled: !move, onclick: () => set(value) }, name);
    const verb = level ? "Raise to" : "Bet";
    return {
      amount: Number(amount),
      button: h("button.primary", { "aria-disabled": !move }, move ? `${verb} ${count(Number(amount))}` : "Raise"),
      sizing: h(
        ".sizing",
        h(".presets", presets.map(preset)),
        h("input", { type: "range", "aria-label": "Bet slider", ...field }),
        h("input", { type: "number", "aria-label": "Bet amount", required: true, ...field }),
      ),
    };
  }

  function actions(snapshot, table) {
    const raise = table.stacks && raising(snapshot);
    const onsubmit = (event) => {
      event.preventDefault();
      if (isLegal(snapshot, "raise")) game.submit("raise", raise.amount);
    };
    const buttons = Object.entries(table.labels).map(([id, label]) => moveButton(snapshot, game, id, {}, label));
    return h("form.betting", { onsubmit }, h(".moves", buttons, raise?.button), raise?.sizing);
  }

  function describe(snapshot) {
    const table = TABLES[snapshot.name](snapshot.view);
    const [own, seats] = [snapshot.seat ?? 0, snapshot.seats.length];
    const others = range(seats - 1, own + 1).map((seat) => place(snapshot, table, seat % seats));
    return h(
      ".poker",
      h(
        ".felt",
        h(".far", others),
        h(
          ".middle",
          h(
            ".cards",
            table.board.map((name) => (name ? card(name) : h("span.playing-card.empty"))),
          ),
          h(".pot", table.stage && `${capital(table.stage)} · `, "Pot ", h("b", count(table.pot))),
        ),
        h(".near", place(snapshot, table, own)),
      ),
      snapshot.playing && actions(snapshot, table),
    );
  }

  const { redraw, stop } = follow(element, game, describe);
  return stop;
}
