// A renderer in React. Bundle it with your own copy of React, since the page loads nothing from other hosts:
//
//   npm install react react-dom esbuild
//   npx esbuild kuhn.jsx --bundle --minify --format=esm --jsx=automatic --outfile=kuhn.js
//   gamelab serve --renderer kuhn_poker=kuhn.js

import { createContext, useContext, useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";

const Game = createContext(null);

export function useGame() {
  const { subscribe, getSnapshot, submit, select } = useContext(Game);
  const snapshot = useSyncExternalStore(subscribe, getSnapshot);
  return { snapshot, legalMoves: snapshot.legal_moves, submit, select };
}

function Kuhn() {
  const { snapshot, legalMoves, submit, select } = useGame();
  const { card, shown, history } = snapshot.view;
  return (
    <section className="card">
      <h1>{card ? `You hold ${card}` : shown.join(" against ")}</h1>
      <p>{history.join(", ") || "Nobody has moved."}</p>
      <div className="row">
        {legalMoves.map(({ id }) => (
          <button key={id} onClick={() => submit(id)}>
            {id}
          </button>
        ))}
        {snapshot.at > 0 && <button onClick={() => select(0)}>See the deal again</button>}
      </div>
    </section>
  );
}

export default function mount(element, game) {
  const root = createRoot(element);
  root.render(
    <Game.Provider value={game}>
      <Kuhn />
    </Game.Provider>,
  );
  return () => root.unmount();
}
