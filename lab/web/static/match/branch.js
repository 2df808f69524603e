// The dialog that starts a new match from the position on show.

import { get } from "../server.js";
import { h } from "../dom.js";
import { plural } from "../format.js";
import { button, field, go, input, problem, reporting } from "../widgets.js";

export function branchDialog({ session, redraw }) {
  let form;
  const dialog = () => document.querySelector("dialog");
  const edit = (change) => (value) => {
    change(value);
    redraw();
  };

  const open = reporting(async () => {
    const { players } = await get("/catalogue", {}, session.signal);
    const names = ["human", ...players.map((player) => player.name)];
    form = { at: session.at, seats: session.live.seats.map(() => ""), seed: "", names };
    redraw();
    dialog().showModal();
  });

  async function onsubmit(event) {
    event.preventDefault();
    const seats = form.seats.map((spec) => spec.trim() || null);
    const humans = seats.map((spec, seat) => (spec ? spec === "human" : session.live.humans.includes(seat)));
    try {
      await session.refresh(); // a running match has moved on since the dialog opened
      const body = { at: form.at, seats, seed: form.seed.trim() || null, run: humans.includes(true) };
      const seat = humans[session.seat] ? session.seat : humans.includes(true) ? humans.indexOf(true) : null;
      go(`/matches/${(await session.change("branch", body, seat)).id}`, { seat: seat ?? "all" });
    } catch (error) {
      form.error = error;
      redraw();
    }
  }

  function seatField(name, seat) {
    const set = edit((value) => (form.seats[seat] = value));
    return field(`Seat ${seat}`, input(form.seats[seat], set, { list: "players", placeholder: `Keep ${name}` }));
  }

  const describe = () =>
    form &&
    h(
      "dialog.card",
      { "aria-label": "Branch" },
      h(
        "form.stack",
        { onsubmit },
        h("h1", `Branch after ${plural(form.at, "decision")}`),
        h("p.muted", "This match stays as it is. To take over a seat, enter human; or name any player."),
        session.live.names.map(seatField),
        h(
          "datalist",
          { id: "players" },
          form.names.map((value) => h("option", { value })),
        ),
        field(
          "Seed",
          input(
            form.seed,
            edit((seed) => (form.seed = seed)),
            { placeholder: "Keep the same deals" },
          ),
        ),
        problem(form.error),
        h(
          ".row",
          h("button.primary", "Create branch"),
          button("Cancel", () => dialog().close()),
        ),
      ),
    );

  return { open, describe };
}
