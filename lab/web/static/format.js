// Numbers and names as people read them.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const FOUR_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

export const count = WHOLE.format;

/** Four significant digits, or every whole one. */
export function number(value) {
  if (value == null) return "–";
  return (Math.abs(value) >= 1000 ? WHOLE : FOUR_DIGITS).format(value || 0).replace("-", "−");
}

export const signed = (value) => (value > 0 ? "+" : "") + number(value);
export const percent = (share) => (share == null ? "–" : `${(100 * share).toFixed(1)}%`);
export const words = (id) => String(id).replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const brief = (text) => (text.length > 40 ? `${text.slice(0, 39)}…` : text);
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const tone = (value) => (value > 0 ? "gain" : value < 0 ? "loss" : null);
export const range = (length, first = 0) => Array.from({ length }, (_, index) => first + index);
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
