// The Processes that the viewer may see up to the position on show, and the way to settle one whose outcome is unknown.

import { change } from "../server.js";
import { h } from "../dom.js";
import { number, plural, words } from "../format.js";
import { resource } from "../resource.js";
import { badge, button, facts, problem, reporting, section } from "../widgets.js";

const MOST = 5;
const UNSETTLED = ["unknown", "answered"];

const amount = (value) => (value == null ? "unknown" : number(value));
const usage = ({ calls, input_tokens, output_tokens, cost }) =>
  `${plural(calls ?? 0, "call")} · tokens in ${amount(input_tokens)}, out ${amount(output_tokens)}` +
  ` · cost ${amount(cost)}`;

const call = ({ step, model, outcome, invalid, detail, text, request, response }) =>
  h(
    ".call.stack",
    h("p", h("b", step), h("span.reason", [model, outcome, invalid, detail].filter(Boolean).join(" · "))),
    text && h("pre", text),
    h("details", h("summary", "Request"), h("pre", JSON.stringify(request, null, 1))),
    response && h("details", h("summary", "Response"), h("pre", response)),
  );

export function evidencePanel({ session, redraw, isOwner }) {
  const [readList, readOne] = [resource(redraw), resource(redraw)];
  let opened;
  let settled = 0; // reconciling need not change the match's revision

  const reconcile = (process, outcome) =>
    reporting(async () => {
      await change(`${session.path}/reconcile`, { process, outcome }, { seat: session.seat });
      settled += 1;
      await session.refresh();
    });

  function calls({ id, status }) {
    const { value, error, fresh } = readOne(`${id} ${status}`, () => session.get(`/evidence/${id}`));
    const frozen =
      value && h("details", h("summary", "What it was given"), facts({ ...value.arguments, ...value.recipe }));
    return fresh && (problem(error) || [value.calls.map(call), frozen]);
  }

  function process(each) {
    const { id, at, seat, status, reason } = each;
    const toggle = () => {
      opened = opened === id ? null : id;
      redraw();
    };
    return h(
      ".stack",
      { key: id },
      h(
        ".row.wrap",
        button(`Decision ${at + 1}`, toggle, { class: "small", "aria-expanded": opened === id }),
        badge(status),
        h("bdi.muted", session.live.names[seat]),
      ),
      h("small", usage(each.usage), reason && ` · ${words(reason)}`),
      isOwner &&
        UNSETTLED.includes(status) &&
        h(
          ".notice",
          h(
            "p",
            "This Process is not settled. Retry lets the next Resume call the model again. Abandon stops the match.",
          ),
          h(".row", button("Retry", reconcile(id, "retry")), button("Abandon", reconcile(id, "abandon"))),
        ),
      opened === id && calls(each),
    );
  }

  return () => {
    const { live } = session;
    const at = session.at < live.at ? session.at : null;
    const key = [at ?? `${live.revision} ${live.status}`, settled].join();
    const { value } = readList(key, () => session.get("/evidence", { at, limit: MOST }));
    const older = value?.total > MOST && h("small", `Step back to reach ${plural(value.total - MOST, "earlier one")}.`);
    return value?.total > 0 && section("Process evidence", value.items.map(process), older);
  };
}
