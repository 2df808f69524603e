// Describe elements with `h`, then `render` them into a parent. Nodes are reused, so focus and drags survive an update.
// Nothing is ever parsed as HTML: a string becomes a text node.

const SVG = "http://www.w3.org/2000/svg";
const LIVE = ["value", "checked", "defaultValue"]; // set as properties, last, when the bounds and options are there
const drawn = new WeakMap(); // by node: the description that it shows, and its key

/** `h("button.primary", {onclick}, "Go")`. An `unmanaged` element's children are someone else's to draw. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const first = children[0];
  const props = first?.constructor === Object ? { ...children.shift() } : {};
  props.class = [...classes, props.class].flat().filter(Boolean).join(" ") || null;
  return new Described(tag || "div", props, children);
}

class Described {
  constructor(tag, props, children) {
    Object.assign(this, { tag, props, children });
  }
}

export function render(parent, ...children) {
  const old = new Map([...parent.childNodes].map((node) => [drawn.get(node)?.key ?? node, node]));
  const nodes = keyed(children, "").map(([key, child]) => {
    const node = old.get(key) ?? create(parent, child);
    old.delete(key);
    return [node, key, child];
  });
  old.forEach((node) => node.remove());
  let next = parent.firstChild;
  for (const [node, key, child] of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
    if (child instanceof Described) update(node, drawn.get(node)?.child.props ?? {}, child);
    else if (node.data !== String(child)) node.data = child;
    drawn.set(node, { key, child });
  }
}

/** A child is known by its `key`, or else by its place, which an absent sibling does not shift. */
function keyed(children, path) {
  return children.flatMap((child, index) => {
    if (Array.isArray(child)) return keyed(child, `${path}${index}.`);
    if (child == null || typeof child === "boolean" || child === "") return [];
    return [[`${path}${child.props?.key ?? index}:${child.tag}`, child]];
  });
}

function create(parent, child) {
  if (!(child instanceof Described)) return document.createTextNode("");
  const isSvg = child.tag === "svg" || parent.namespaceURI === SVG;
  return isSvg ? document.createElementNS(SVG, child.tag) : document.createElement(child.tag);
}

function update(node, before, { props, children }) {
  for (const name in { ...before, ...props }) {
    const value = props[name];
    if (value === before[name] || ["key", "unmanaged", ...LIVE].includes(name)) continue;
    if (name.startsWith("on"))
      node[name] = value && ((event) => void value(event)); // a false would cancel it
    else if (name === "style") restyle(node, before.style, value);
    else if (value == null || (value === false && !name.startsWith("aria-"))) node.removeAttribute(name);
    else node.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
  if (!props.unmanaged) render(node, ...children);
  for (const name of LIVE) {
    if (name in props && String(node[name]) !== String(props[name])) node[name] = props[name];
  }
}

function restyle(node, before, rules) {
  for (const rule in { ...before, ...rules }) node.style.setProperty(rule, rules?.[rule] ?? "");
}
