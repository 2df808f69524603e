// How a match stands, and the commands that fit.

import { advice } from "../advice.js";
import { change, hasEnded } from "../server.js";
import { h } from "../dom.js";
import { signed, words } from "../format.js";
import { badge, button, go, href, reporting } from "../widgets.js";
import { awaitsPlayer } from "./session.js";

function sentence({ live, seat }) {
  if (live.status === "completed" || live.outcome) {
    return `${words(live.reason)} · ${(live.outcome ?? live).returns.map(signed).join(" / ")}`;
  }
  if (live.status === "paused" && live.reason) return words(live.reason.split(":")[0]);
  if (live.reason) return live.reason.includes(" ") ? live.reason : words(live.reason);
  if (live.status === "ready" && live.humans.includes(seat) && live.actors.includes(seat)) return "Your move";
  const name = (actor) => (live.names[actor] === "human" ? `seat ${actor}` : live.names[actor]);
  return `${live.actors.map(name).join(" and ")} to move`;
}

export function standing({ session }) {
  const { last, names, status } = session.live;
  const spoken = status !== "running" && last?.text && h("span.unseen", `${names[last.seat]} played ${last.text}.`);
  return h(".standing", { role: "status" }, spoken, badge(status), h("span", sentence(session)));
}

function playAgain({ live, seat }, analyses) {
  const start = async () => {
    const limit = ([name, most]) => [`max_${name}`, Math.min(most, Number.MAX_SAFE_INTEGER)];
    const limits = Object.fromEntries(Object.entries(live.limits).map(limit));
    const { id } = await change("/matches", { game: live.game, seats: live.seats, limits, run: true }, { seat });
    go(`/matches/${id}`, { seat, analyses: analyses.join() });
  };
  const fits = hasEnded(live) && live.humans.includes(seat) && live.names[seat] === "human";
  return fits && button("Play again", reporting(start), { class: "primary" });
}

/** Giving up a two-player game that is only won or lost. */
function resignation({ live, rules, seat }) {
  const fits = live.humans.includes(seat) && rules?.seats === 2 && !rules.hidden && !rules.simultaneous;
  return fits && rules.returns.join() === "-1,1" && { reason: "resignation", returns: seat ? [1, -1] : [-1, 1] };
}

/** Links to the seats of the other humans who are to move, unless their views would give away a secret. */
function otherHumans({ live, rules, seat, path }, analyses) {
  const isOpen = seat == null || !(rules?.hidden || rules?.simultaneous);
  const link = (other) =>
    h("a.button", { href: href(path, { seat: other, analyses: analyses.join() }) }, `Play as seat ${other}`);
  const waiting = live.actors.filter((actor) => actor !== seat && live.humans.includes(actor));
  return isOpen && live.status === "ready" && live.verified && waiting.map(link);
}

/** Only its tournament can run a fixture. A seat link is not told which that is. */
function fixtureNote({ live, busy }) {
  const { tournament, status } = live;
  const waits = !busy && (awaitsPlayer(live) || status === "paused");
  if (!tournament) return waits && h("p.notice", "This game goes on when its owner resumes the tournament.");
  const link = h("a", { href: href(`/tournaments/${tournament}`) }, `tournament ${tournament}`);
  if (waits) return h("p.notice", "This game goes on when you resume ", link, ".");
  return h("p.muted", "A fixture of ", link, hasEnded(live) ? ", which has its other games." : ".");
}

export function controls({ session, isOwner, analyses }, openBranch) {
  const { live, busy } = session;
  const { status, run_revision, fixture } = live;
  const automatic = awaitsPlayer(live);
  const command = (label, name, enabled, { body, question, ...props } = {}) => {
    const send = () => enabled && (!question || confirm(question)) && session.command(name, body);
    return button(label, send, { "aria-disabled": !enabled || busy, ...props });
  };
  if (!isOwner && fixture) return fixtureNote(session);
  if (!isOwner) return automatic && h(".row.commands", command("Run", "run", true, { class: "primary" }));

  const outcome = resignation(session);
  const [label, name, enabled, body] = {
    running: ["Pause", "pause", true, { run_revision }],
    paused: ["Resume", "resume", true],
  }[status] ?? ["Run", "run", automatic];
  const isUnsettled = live.reason?.startsWith("process_unknown") && !live.reconciled;
  const researcher = href(session.path, { seat: "all" });
  const question = "End this match? It cannot be resumed, but you can branch from any position.";
  return [
    advice(live, isUnsettled && session.seat != null && h("a", { href: researcher }, "Reconcile it as the researcher")),
    !live.verified && h("p.notice", "The rules that made this match are not installed, so it is shown unverified."),
    fixture && fixtureNote(session),
    h(
      ".row.wrap.commands",
      !hasEnded(live) &&
        !fixture && [
          command("Step", "step", automatic),
          command(label, name, enabled, { body, class: enabled && "primary" }),
          command("Stop", "stop", true, { body: { run_revision }, question }),
          outcome && command("Resign", "stop", true, { body: { run_revision, outcome }, question }),
        ],
      otherHumans(session, analyses),
      !fixture && playAgain(session, analyses),
      live.verified && button("Branch here", openBranch),
    ),
  ];
}
