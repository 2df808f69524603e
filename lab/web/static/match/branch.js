// The dialog that starts a new match from the position on show.

import { get } from "../server.js";
import { h } from "../dom.js";
import { plural } from "../format.js";
import { button, field, go, input, problem, reporting } from "../widgets.js";

export function branchDialog({ session, redraw }) {
  const mayHaveUnknownCards = session.rules?.name === "holdem" && session.rules.parameters.imported;
  let form;
  const dialog = () => document.querySelector("dialog");
  const edit = (change) => (value) => {
    change(value);
    redraw();
  };

  const open = reporting(async () => {
    const { players } = await get("/catalogue", {}, session.signal);
    const names = ["human", ...players.map((player) => player.name)];
    const { at, actors, seats } = session.handle.getSnapshot();
    form = { at, actors, seats: seats.map(() => ""), seed: "", resample: mayHaveUnknownCards ? "1" : "", names };
    redraw();
    dialog().showModal();
  });

  async function onsubmit(event) {
    event.preventDefault();
    const seats = form.seats.map((spec) => spec.trim() || null);
    const kept = seats.includes("human") ? [] : session.live.humans; // a seat that is taken over is the one to open
    const humans = seats.map((spec, seat) => (spec ? spec === "human" : kept.includes(seat)));
    try {
      await session.refresh(); // a running match has moved on since the dialog opened
      const [seed, resample] = [form.seed, form.resample].map((text) => text.trim() || null);
      const seat = [session.seat, ...form.actors, ...humans.keys()].find((each) => humans[each]) ?? null;
      const body = { at: form.at, seats, seed, resample, run: seat != null };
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

  function seedField(name, label, props, hint) {
    const set = edit((text) => (form[name] = text));
    return field(label, input(form[name], set, { pattern: "\\d*", ...props }), hint);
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
        seedField("seed", "Seed", { placeholder: "Keep the same deals" }),
        mayHaveUnknownCards &&
          seedField("resample", "Unknown cards", { required: true }, "Cards never shown are drawn from this seed."),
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
