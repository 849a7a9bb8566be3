// What the user has selected. All of it lives in the address, so Back works and a link restores it.

const DEFAULTS = {
  view: "flame",
  event: "",
  domain: "",
  /** FROM-TO, in seconds. */
  time: "",
  /** @type {string[]} The labels of tracks. */
  thread: [],
  /** The filters hold functions' texts. */
  focus: "",
  /** @type {string[]} */
  hide: [],
  /** @type {string[]} */
  ignore: [],
  search: "",
  inverted: false,
  folded: false,
  /** The key of the chosen function. */
  fn: "",
  /** The numbers of the functions that lead to the flame graph's top frame, with dots between. */
  zoom: "",
  /** A column of the table, after a minus for the other direction. */
  sort: "self",
};

/** @typedef {typeof DEFAULTS} Selection */
/** @typedef {(changes: Partial<Selection>, replaces?: boolean) => void} Go */

/** @type {Partial<Selection>} */
export const UNNARROWED = { time: "", thread: [], focus: "", hide: [], ignore: [], search: "", zoom: "" };

/** @returns {Selection} */
export function readSelection() {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(DEFAULTS).map(([key, usual]) => {
    if (Array.isArray(usual)) return [key, given.getAll(key)];
    return [key, typeof usual === "boolean" ? given.has(key) : (given.get(key) ?? usual)];
  });
  return Object.fromEntries(entries);
}

/**
 * @param {Selection} selection
 * @param {boolean} replaces Then Back does not stop at it.
 */
export function storeSelection(selection, replaces) {
  const words = new URLSearchParams();
  for (const [key, usual] of Object.entries(DEFAULTS)) {
    const value = selection[/** @type {keyof Selection} */ (key)];
    if (value !== usual) for (const item of [value].flat()) words.append(key, String(item));
  }
  if (`${words}` !== location.hash.slice(1)) history[replaces ? "replaceState" : "pushState"](null, "", `#${words}`);
}

/**
 * @param {string[]} list
 * @param {string} item
 */
export const toggled = (list, item) => (list.includes(item) ? list.filter((other) => other !== item) : [...list, item]);

/** @typedef {{first: number, end: number}} Cells */

/**
 * The cells that a time covers; null if that is all of them.
 * @param {string} time
 * @param {import("./data.js").Facts["grid"]} grid
 * @returns {Cells | null}
 */
export function cellsOf(time, { from, cell, cells }) {
  const [start, stop] = time.split("-").map((seconds) => (Math.round(parseFloat(seconds) * 1e9) - from) / cell);
  const first = Math.max(0, Math.min(Math.floor(start) || 0, cells - 1));
  const end = Number.isFinite(stop) ? Math.max(first + 1, Math.min(Math.ceil(stop), cells)) : cells;
  return cells && (first > 0 || end < cells) ? { first, end } : null;
}

/**
 * @param {number} number Of a cell.
 * @param {import("./data.js").Facts["grid"]} grid
 */
export const secondsAt = (number, { from, cell }) => ((from + number * cell) / 1e9).toFixed(9).replace(/\.?0+$/, "");

/**
 * @param {Cells} range
 * @param {import("./data.js").Facts["grid"]} grid
 */
export function timeOf({ first, end }, grid) {
  if (first <= 0 && end >= grid.cells) return "";
  return `${secondsAt(first, grid)}-${end < grid.cells ? secondsAt(end, grid) : ""}`;
}
