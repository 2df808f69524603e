// What the set-up form holds, and its passage to and from a spec.

import { choiceOf, specOf } from "./parameters.js";

export const newDraft = (game) => ({
  game: choiceOf({ name: game }),
  players: [], // choices, each with the `label` that a tournament shows
  seed: "",
  analyses: null,
  limits: {},
  tournament: {},
  sprt: {},
});

const numbers = (texts) => {
  const given = Object.entries(texts).filter(([, text]) => text !== "" && text != null);
  return Object.fromEntries(given.map(([name, text]) => [name, Number(text)]));
};

export function draftOf({ game, competitors, seed, analyses, limits, tournament }) {
  const { sprt, book, ...settings } = tournament ?? {};
  return {
    game: choiceOf(game),
    players: competitors.map((each) => ({ label: each.label ?? "", ...choiceOf(each.player ?? each) })),
    seed: seed ?? "",
    analyses,
    limits: limits ?? {},
    tournament: { ...settings, book: Array.isArray(book) ? book.join("\n") : book },
    bookFile: Array.isArray(book) ? null : book,
    sprt: sprt ?? {},
  };
}

/** By name if any has one. The others are then named after their players. */
function competitorsOf(players, entries) {
  const specs = players.map((player) => specOf(player, entries));
  if (!players.some((player) => player.label)) return specs;
  const named = new Map();
  players.forEach(({ label, name }, index) => {
    if (named.has(label)) throw new Error(`Two competitors are named ${label}.`);
    named.set(label || (named.has(name) ? `${name} #${index + 1}` : name), specs[index]);
  });
  return [...named].map(([label, player]) => ({ label, player })); // an object would sort names such as "10"
}

function settingsOf({ tournament: { pairs, opening, gauntlet, book }, sprt, bookFile }, books) {
  const lines = book?.split("\n").filter((line) => line.trim());
  return {
    ...numbers({ pairs, opening }),
    ...(gauntlet && { gauntlet }),
    ...(lines?.length && { book: [...books, bookFile].includes(book.trim()) ? book.trim() : lines }),
    ...(Object.keys(numbers(sprt)).length && { sprt: numbers(sprt) }),
  };
}

export const specOfDraft = (draft, catalogue) => ({
  game: specOf(draft.game, catalogue.games),
  competitors: competitorsOf(draft.players, catalogue.players),
  seed: draft.seed.trim() || null,
  analyses: draft.analyses,
  limits: numbers(draft.limits),
  tournament: settingsOf(draft, catalogue.books),
});
