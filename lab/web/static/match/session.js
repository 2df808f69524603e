// One open match, as one viewer sees it: how it stands, which checkpoint is selected, and the renderers' handle.

import { change, get, hasEnded, watch } from "../server.js";
import { clamp } from "../format.js";
import { resource } from "../resource.js";
import { report, reporting } from "../widgets.js";

const PACE = 80; // milliseconds between the positions of a live run

export const awaitsPlayer = ({ status, actors, humans }) =>
  status === "ready" && actors.some((seat) => !humans.includes(seat));

export class Session {
  #listeners = new Set();
  #checkpoint = resource(() => this.#publish());
  #selected = null; // null follows the latest position
  #snapshot;
  busy = false;

  /** `seat` is null for the researcher. Every request names it, so nothing of another view reaches the page. */
  static async open(id, seat, signal) {
    const session = Object.assign(new Session(), { path: `/matches/${id}`, seat, signal });
    [session.live, session.rules] = await Promise.all([session.get(""), session.get("/game").catch(withoutRules)]);
    session.#publish();
    return session;
  }

  /** The only thing that a renderer gets. Its functions need no `this`. */
  handle = Object.freeze({
    getSnapshot: () => this.#snapshot,
    subscribe: (listener) => {
      this.#listeners.add(listener);
      return () => void this.#listeners.delete(listener);
    },
    submit: async (action, amount = null) => {
      if (!this.#snapshot.legal_moves.length) return false;
      return Boolean(await this.command("act", { seat: this.seat, action, amount, run: true }));
    },
    select: (at) => {
      this.#selected = at == null || at >= this.live.at ? null : clamp(Math.round(at), 0, this.live.at);
      this.#publish();
    },
  });

  /** The checkpoint that was asked for. The snapshot's may lag behind it. */
  get at() {
    return this.#selected ?? this.live.at;
  }

  get(route, query) {
    return get(this.path + route, { seat: this.seat, ...query }, this.signal);
  }

  change(name, body, seat = this.seat) {
    return change(`${this.path}/${name}`, { revision: this.live.revision, ...body }, { seat });
  }

  command = reporting(async (name, body) => {
    if (this.busy) return null;
    this.busy = true;
    this.#selected = null;
    this.#publish();
    try {
      const receipt = this.#accept(await this.#send(name, body));
      // The run that follows a move changes the revision, and a move sent before it does would be refused.
      if (body?.run && awaitsPlayer(receipt)) this.#accept(await this.get("", { after: receipt.revision, wait: 1 }));
      return receipt;
    } finally {
      this.busy = false;
      this.#publish();
    }
  });

  /** A move that lost only to another seat's in the same simultaneous round is sent again. */
  async #send(name, body) {
    const before = this.live;
    try {
      return await this.change(name, body);
    } catch (error) {
      if (error.code !== "conflict") throw error;
      await this.refresh();
      const { at, actors } = this.live;
      const isSameRound = at > before.at && at - before.at === before.actors.length - actors.length;
      if (name === "act" && isSameRound && actors.includes(this.seat)) return this.#send(name, body);
      throw error;
    }
  }

  async refresh() {
    this.#accept(await this.get(""));
  }

  follow() {
    const following = { current: () => this.live, update: (next) => this.#accept(next), pace: PACE };
    return watch(this.path, { seat: this.seat }, { ...following, signal: this.signal });
  }

  #accept(snapshot) {
    if (snapshot.revision >= this.live.revision) this.live = snapshot;
    this.#publish();
    return snapshot;
  }

  #shown() {
    const at = this.#selected;
    if (at == null) return this.live;
    const { value, error, fresh } = this.#checkpoint(at, () => this.get("", { at }));
    if (error && fresh) report(error);
    // While scrubbing, an answer that has been overtaken is still worth showing if it is nearer.
    const isNearer = value && Math.abs(value.at - at) <= Math.abs(this.#snapshot.at - at);
    return isNearer ? value : this.#snapshot;
  }

  #publish() {
    if (this.signal.aborted) return;
    const [shown, live] = [this.#shown(), this.live];
    const playing = live.humans.includes(this.seat) && !hasEnded(live);
    const mayMove = playing && shown === live && live.status === "ready" && !this.busy;
    const latest = { at: live.at, status: live.status, reason: live.reason };
    this.#snapshot = { ...shown, rules: this.rules, latest, playing, legal_moves: mayMove ? live.legal_moves : [] };
    for (const listener of this.#listeners) {
      try {
        listener();
      } catch (error) {
        reportError(error); // a renderer's fault must not stop the commands or the rest of the page
      }
    }
  }
}

function withoutRules(error) {
  if (error.code !== "rules_unavailable") throw error;
  return null;
}
