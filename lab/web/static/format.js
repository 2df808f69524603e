// Numbers and names as people read them.

export const count = (value) => value.toLocaleString("en");

/** Four significant digits, or every whole one. */
export function number(value) {
  if (value == null) return "–";
  const digits = Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 };
  return (value || 0).toLocaleString("en", digits).replace("-", "−");
}

export const signed = (value) => (value > 0 ? "+" : "") + number(value);
export const percent = (share) => (share == null ? "–" : `${(100 * share).toFixed(1)}%`);
export const words = (id) => String(id).replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const tone = (value) => (value > 0 ? "gain" : value < 0 ? "loss" : null);
export const range = (length, first = 0) => Array.from({ length }, (_, index) => first + index);
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
