// Numbers and names as a person reads them. The numbers are spelled as in the terminal.

/** Three digits and a unit: `812 ns`, `1.50 ms`, `840 s`. */
export function durationText(ns) {
  if (Math.abs(ns) < 999.5) return `${ns.toFixed(0)} ns`;
  const [size, unit] = [
    [1e3, "µs"],
    [1e6, "ms"],
  ].find(([size]) => Math.abs(ns) < 999.5 * size) ?? [1e9, "s"];
  const digits = Math.abs(ns / size) < 9.995 ? 2 : Math.abs(ns / size) < 99.95 ? 1 : 0;
  return `${(ns / size).toFixed(digits)} ${unit}`;
}

const numberFormat = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });

export const countText = (count) => numberFormat.format(count);
export const counted = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percentText = (fraction) => `${(100 * fraction).toFixed(1)}%`;
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** A long C++ name without its template arguments, parameters and outer scopes. */
export function briefName(name) {
  if (name.length <= 40 || !name.includes("::")) return name;
  let bare = name.replaceAll("operator()", "operator");
  for (let before; before !== bare; ) {
    [before, bare] = [bare, bare.replace(/<[^<>]*>|\([^()]*\)/g, "")];
  }
  return `…${bare.split("::").slice(-2).join("::")}`;
}

/** A value that is not finite arrives as a string. */
export function valueText(value) {
  if (typeof value === "string") return value;
  if (Number.isSafeInteger(value)) return countText(value);
  const rounded = Number(value.toPrecision(6));
  return Math.abs(value) < 1e-3 || Math.abs(value) >= 1e9 ? rounded.toExponential() : `${rounded}`;
}

/** Three digits and a prefix, in powers of 1,000: `4.29 TB`. */
export function amountText(value, unit) {
  if (!unit || typeof value === "string") return valueText(value);
  const prefixes = ["", "k", "M", "G", "T", "P", "E"];
  const power = prefixes.findIndex((_, index) => Math.abs(value) < 999.5 * 1000 ** index);
  if (power <= 0) return `${valueText(value)} ${unit}`;
  return `${(value / 1000 ** power).toPrecision(3)} ${prefixes[power]}${unit}`;
}

export const signed = (value, textOf) =>
  (value > 0 ? "+" : value < 0 ? "−" : "") + textOf(Math.abs(value));

/** Spells out the characters that are invisible, or that would reorder the text around them. */
export function visible(text) {
  const escaped = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[^\P{Cc}\n]|\p{Bidi_Control}/gu, escaped);
}
