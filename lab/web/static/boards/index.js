// Which renderer draws a match.

import chess from "./chess.js";
import { cartpole, pendulum } from "./control.js";
import generic from "./generic.js";
import { connectFour, ticTacToe } from "./lines.js";
import matrix from "./matrix.js";
import poker from "./poker.js";
import snake from "./snake.js";

const BUILT_IN = new Map(
  Object.entries({
    chess,
    holdem: poker,
    kuhn_poker: poker,
    leduc_poker: poker,
    connect_four: connectFour,
    tic_tac_toe: ticTacToe,
    snake,
    cartpole,
    pendulum,
  }),
);

/** Draws the match in `element`, and returns what undoes that. A custom renderer that fails gives way to ours. */
export async function mountRenderer(element, game, report) {
  const { renderer, name, rules, verified } = game.getSnapshot();
  if (!verified) return generic(element, game);
  if (renderer) {
    try {
      return await (await import(renderer)).default(element, game);
    } catch (error) {
      report(new Error(`The custom renderer failed: ${error.message}`));
    }
  }
  return (BUILT_IN.get(name) ?? (rules.table ? matrix : generic))(element, game);
}
