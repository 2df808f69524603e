// The page of one match: the board, with the replay beside it and the facts around it.

import { change, get, hasEnded } from "../server.js";
import { h } from "../dom.js";
import { words } from "../format.js";
import { mountRenderer } from "../boards/index.js";
import { remember, report } from "../widgets.js";
import { about, deleteButton } from "./about.js";
import { analysisPanel } from "./analyses.js";
import { branchDialog } from "./branch.js";
import { controls, standing } from "./controls.js";
import { decisionPanel } from "./decision.js";
import { evidencePanel } from "./evidence.js";
import { moveList } from "./moves.js";
import { rewardPlot } from "./plot.js";
import { replayKeys, scrubber } from "./scrubber.js";
import { Session } from "./session.js";

const SETTLE = 250; // milliseconds before the address follows the scrubber; browsers ration changes to it

/** Unless the address says otherwise, a match that a human is still playing opens as that seat. */
async function viewer({ me, query, signal }, id) {
  if (me.match != null) return me.seat;
  if (query.seat) return query.seat === "all" ? null : Number(query.seat);
  const match = await get(`/matches/${id}/summary`, {}, signal);
  return hasEnded(match) ? null : (match.humans[0] ?? null);
}

/** A match whose summary is damaged too has no revision, and goes at any. */
async function removeDamaged(id) {
  const { revision } = await get(`/matches/${id}/summary`).catch(() => ({ revision: 0 }));
  await change(`/matches/${id}/delete`, { revision });
}

export async function matchPage(page, id) {
  try {
    await showMatch(page, id);
  } catch (error) {
    if (error.code !== "damaged" || page.me.match != null) throw error;
    const remedy = deleteButton(page.leave, () => removeDamaged(id));
    page.fail(error, remedy);
  }
}

async function showMatch(page, id) {
  const { me, query, signal } = page;
  let [address, timer] = [location.hash];
  const session = await Session.open(id, await viewer(page, id), signal);
  const { handle } = session;
  const context = {
    session,
    redraw,
    leave: page.leave,
    isOwner: me.match == null,
    analyses: query.analyses?.split(",") ?? [],
    /** The address's query for what is on show. */
    query: () => ({
      seat: session.seat ?? "all",
      at: session.at < session.live.at ? session.at : null,
      analyses: context.analyses.join(),
    }),
  };
  const [moves, steps, plot] = [moveList(context), scrubber(context), rewardPlot(context)];
  const [analyses, evidence] = [analysisPanel(context), evidencePanel(context)];
  const [branch, facts] = [branchDialog(context), about(context)];

  /** A link changes the address some time before the page hears of it, and must not be undone meanwhile. */
  function keepAddress() {
    if (signal.aborted || location.hash !== address) return;
    remember(session.path, context.query());
    address = location.hash;
  }

  function redraw() {
    if (signal.aborted) return;
    page.draw(
      h(
        ".match",
        h("section.board", { "aria-label": "Board", unmanaged: true }),
        h(
          ".side",
          h("section.card.replay", { "aria-label": "Replay" }, standing(context), moves(), steps()),
          controls(context, branch.open),
          evidence(),
          analyses(),
          decisionPanel(handle.getSnapshot()),
        ),
        h(".info", facts(), plot()),
      ),
      branch.describe(),
    );
    clearTimeout(timer);
    timer = setTimeout(keepAddress, SETTLE);
  }

  document.title = `${words(session.live.label)} #${id} · gamelab`;
  handle.subscribe(redraw);
  handle.select(/^\d+$/.test(query.at) ? Number(query.at) : null);
  addEventListener("keydown", replayKeys(session), { signal });
  const unmount = await mountRenderer(document.querySelector(".board"), handle, report);
  if (signal.aborted) return unmount?.();
  signal.addEventListener("abort", () => unmount?.());
  await session.follow();
}
