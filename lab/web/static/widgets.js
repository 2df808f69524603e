// Parts that several pages use.

import { download, withQuery } from "./server.js";
import { h, render } from "./dom.js";
import { brief, count, words } from "./format.js";

export const href = (path, query) => withQuery(`#${path}`, query);
export const go = (path, query) => (location.hash = href(path, query));

/** Keeps the address in step with the page, without loading it again. */
export const remember = (path, query) => history.replaceState(null, "", href(path, query));

export function report(error) {
  const alerts = document.getElementById("alerts");
  if (error?.name === "AbortError") return;
  render(
    alerts,
    error &&
      h(
        ".alert",
        h("span", error.message),
        button("Dismiss", () => report(null), { class: "small" }),
      ),
  );
}

/** A handler whose failure is shown to the user. */
export const reporting =
  (handler) =>
  async (...given) => {
    report(null);
    try {
      return await handler(...given);
    } catch (error) {
      report(error);
    }
  };

export const button = (label, onclick, props = {}) => h("button", { type: "button", onclick, ...props }, label);

export const field = (label, control, hint) =>
  h(".field", h("label", h("span", label), control), hint && h("small", hint));

export const checkbox = (label, checked, set) =>
  h("label.check", h("input", { type: "checkbox", checked, onchange: (event) => set(event.target.checked) }), label);

export const input = (value, set, props = {}) =>
  h("input", { value: value ?? "", oninput: (event) => set(event.target.value), spellcheck: "false", ...props });

/** `options` are `[value, text]` pairs. */
export const select = (value, options, set, props = {}) =>
  h(
    "select",
    { value, onchange: (event) => set(event.target.value), ...props },
    options.map(([value, text]) => h("option", { value }, text)),
  );

export function filePicker(label, use, props = {}) {
  const onchange = reporting(async ({ target }) => {
    const files = [...target.files];
    target.value = "";
    for (const file of files) await use(file);
  });
  return h("label.button", label, h("input.unseen", { type: "file", onchange, ...props }));
}

export const section = (title, ...children) =>
  h("section.card", { key: title, "aria-label": title }, h("h2", title), children);

export const badge = (status) => h("span.badge", { class: status }, words(status));
export const versus = (names) =>
  names.map((name, index) => [index > 0 && h("span.muted", " vs "), h("bdi", { title: name }, brief(name))]);
export const when = (seconds) =>
  new Date(1000 * seconds).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const problem = (error) => error && error.name !== "AbortError" && h("p.loss", error.message);
export const toggled = (list, item, on) => [...list.filter((other) => other !== item), ...(on ? [item] : [])];

/** `formats` gives each format the rest of its query. */
export const exports = (path, name, formats) =>
  h(
    ".row.wrap.exports",
    { role: "group", "aria-label": "Export" },
    h("span.muted", "Export"),
    Object.entries(formats).map(([format, query]) => {
      const fetchFile = () => download(`${name}.${format}`, `${path}/export`, { ...query, format });
      return button(format.toUpperCase(), reporting(fetchFile), { class: "small" });
    }),
  );

/** `columns` are `[heading, cell(row), class]`. One without a heading is left out. */
export function table(label, columns, rows) {
  const shown = columns.filter(([heading]) => heading);
  return h(
    ".scroll",
    h(
      "table",
      { "aria-label": label },
      h(
        "thead",
        h(
          "tr",
          shown.map(([heading, , kind]) => h("th", { scope: "col", class: kind }, heading)),
        ),
      ),
      h(
        "tbody",
        rows.map((row) =>
          h(
            "tr",
            shown.map(([, cell, kind]) => h("td", { class: kind }, cell(row))),
          ),
        ),
      ),
    ),
  );
}

export const PAGE = 25;

export const pager = (offset, total, set) =>
  total > PAGE &&
  h(
    ".row.pager",
    h("span.muted", `${count(offset + 1)}–${count(Math.min(total, offset + PAGE))} of ${count(total)}`),
    button("Previous", () => set(Math.max(0, offset - PAGE)), { disabled: !offset }),
    button("Next", () => set(offset + PAGE), { disabled: offset + PAGE >= total }),
  );

/** Any JSON value: a record as a list of its fields, and anything else as text. */
export function facts(value) {
  const text = (part) => (typeof part === "string" ? part : JSON.stringify(part));
  if (value === null || typeof value !== "object" || Array.isArray(value)) return h("pre", text(value));
  return h(
    "dl.facts",
    Object.entries(value).map(([name, part]) => [h("dt", words(name)), h("dd", text(part))]),
  );
}

export const meter = (label, share, text, seat) =>
  h(".meter", { class: `seat-${seat % 6}`, style: { "--share": share } }, h("bdi", label), h("b", text));
