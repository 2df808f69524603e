// A renderer in plain JavaScript: a pile of stones. A click on one takes it and those after it.
//
//   gamelab serve --game 'nim=formula(file=examples/nim.formula)' --renderer nim=examples/renderers/nim.js

export default function mount(element, game) {
  function draw() {
    const { view, legal_moves } = game.getSnapshot();
    const pile = document.createElement("div");
    for (let taken = view.stones; taken > 0; taken--) {
      const stone = pile.appendChild(document.createElement("button"));
      stone.textContent = "●";
      stone.ariaLabel = `Take ${taken}`;
      stone.disabled = !legal_moves.some((move) => move.id === String(taken));
      stone.onclick = () => game.submit(String(taken));
    }
    element.replaceChildren(`${view.stones} stones are left.`, pile);
  }

  draw();
  return game.subscribe(draw);
}
