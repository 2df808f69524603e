// Fields for the declared parameters of a game or a player. A choice is `{name, texts}`: what was typed, by parameter.
// One from a spec file also keeps its `spec` and `parameters`, since a text cannot tell every value from every other.

import { h } from "../dom.js";
import { capital, words } from "../format.js";
import { checkbox, field, input } from "../widgets.js";

const textOf = (value) => (typeof value === "string" ? value : JSON.stringify(value));

export const choiceOf = ({ name, parameters = {}, spec }) => ({
  name,
  spec,
  parameters,
  texts: Object.fromEntries(Object.entries(parameters).map(([key, value]) => [key, textOf(value)])),
});

/** From a plain name, or a spec of a ladder, whose parameters are single numbers. */
export function choiceOfRung(spec) {
  const [name, ...pairs] = spec.split(/[(,)]/).filter(Boolean);
  return { name, texts: Object.fromEntries(pairs.map((pair) => pair.split("="))) };
}

/** Text that is not JSON goes as it is, and the server says what is wrong with it. */
function valueOf(text, kinds) {
  if (kinds?.every((kind) => kind === "str" || kind === "game")) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const declared = (choice, entries) => entries.find((entry) => entry.name === choice.name)?.parameters ?? [];

const isUnedited = ({ parameters = {}, texts }, key) =>
  Object.hasOwn(parameters, key) && texts[key] === textOf(parameters[key]);
const isAsLoaded = (choice) =>
  Boolean(choice.spec) && Object.keys(choice.texts).every((key) => isUnedited(choice, key));

/** The choice as the API takes it. What was loaded and not edited goes back as it came. */
export function specOf(choice, entries) {
  if (isAsLoaded(choice)) return choice.spec;
  const kinds = (key) => declared(choice, entries).find(({ name }) => name === key)?.kinds;
  const value = (key, text) => (isUnedited(choice, key) ? choice.parameters[key] : valueOf(text, kinds(key)));
  const given = Object.entries(choice.texts).filter(([, text]) => text !== "");
  if (!given.length) return choice.name;
  return {
    name: choice.name,
    parameters: Object.fromEntries(given.map(([key, text]) => [key, value(key, text)])),
  };
}

function parameterField({ name, kinds, default: usual, required, low, high, doc }, choice, edit) {
  const { texts } = choice;
  required &&= !isAsLoaded(choice); // a spec may give a `file` instead
  const [label, set] = [capital(words(name)), edit((text) => (texts[name] = String(text)))];
  if (kinds.join() === "bool") {
    return h(".field", checkbox(label, (texts[name] ?? String(usual)) === "true", set), h("small", doc));
  }
  if (name === "source") {
    const props = { value: texts[name] ?? "", required, rows: 10, spellcheck: "false" };
    const editor = h("textarea", { ...props, oninput: (event) => set(event.target.value) });
    return h(".source", field(label, editor, "The formula's text."));
  }
  const isNumber = kinds.every((kind) => kind === "int" || kind === "float");
  const bounds = isNumber && { type: "number", min: low, max: high, step: kinds.includes("float") ? "any" : 1 };
  const placeholder = usual == null ? null : textOf(usual);
  return field(label, input(texts[name], set, { required, placeholder, ...bounds }), doc);
}

export const parameterFields = (choice, entries, edit) =>
  declared(choice, entries).map((parameter) => parameterField(parameter, choice, edit));

export const needsParameters = (choice, entries) =>
  !isAsLoaded(choice) && declared(choice, entries).some(({ name, required }) => required && !choice.texts[name]);
