// Figures in words, as the text views give them, and how they compare.

/** @typedef {import("./data.js").Figure} Figure */
/** @typedef {import("./scene.js").Scene} Scene */

/** @type {Record<string, [string, number][]>} */
const PREFIXES = {
  nanoseconds: [["ns", 1], ["µs", 1e3], ["ms", 1e6], ["s", 1e9]],
  bytes: ["B", "KiB", "MiB", "GiB", "TiB", "PiB"].map((symbol, power) => [symbol, 1024 ** power]),
};
const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} number */
export const grouped = (number) => GROUPED.format(number);

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * @param {string} unit
 * @param {number} amount
 */
export function inUnit(unit, amount) {
  if (!PREFIXES[unit] || !amount) return amount < 1e7 ? grouped(amount) : COMPACT.format(amount);
  const [symbol, size] = PREFIXES[unit].find(([, each]) => amount < each * 999.5) ?? PREFIXES[unit][PREFIXES[unit].length - 1];
  const value = amount / size;
  return `${value.toFixed(size === 1 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${symbol}`;
}

/** @type {(part: number, whole: number) => number} */
export const percentOf = (part, whole) => (whole ? (100 * part) / whole : 0);

/** @param {number} percent */
export const inPercent = (percent) => `${percent.toFixed(percent && Math.abs(percent) < 0.995 ? 2 : 1)}%`;

/** @type {(number: number, words: string) => string} */
const signed = (number, words) => (number ? `${number < 0 ? "−" : "+"}${words}` : words);

/**
 * @param {Scene} scene
 * @param {Figure} figure
 */
export function amountInWords({ facts }, figure) {
  if (!facts.showsSamples || facts.comparison) return inUnit(facts.unit, figure[0] / 10 ** facts.decimals);
  return grouped(facts.countsSamples ? figure[1] : Math.round(figure[0] / (facts.periods[0] || 1)));
}

/**
 * The two sides in a unit that both have.
 * @param {Scene} scene
 * @param {Figure} figure
 */
function amountsOf({ facts: { comparison }, sums }, figure) {
  return figure.map((weight, side) => (comparison?.isOfShares ? weight / (sums.all[side] || 1) : weight * (comparison?.factors[side] ?? 1)));
}

/**
 * In percent of the whole base.
 * @param {Scene} scene
 * @param {Figure} figure
 */
export function changeOf(scene, figure) {
  const [main, base] = amountsOf(scene, figure), [allMain, allBase] = amountsOf(scene, scene.sums.all);
  return percentOf(main - base, allBase + (scene.facts.comparison?.isDifference || !allBase ? allMain : 0));
}

/**
 * 1 if it grew, -1 if it shrank, and 0 if that may be noise or nothing is compared.
 * @param {Scene} scene
 * @param {Figure} figure
 * @param {boolean} [verdict] opstack's on the function, in the whole comparison.
 */
export function trendOf(scene, figure, verdict) {
  const { comparison } = scene.facts;
  if (!comparison) return 0;
  const [main, base] = amountsOf(scene, figure);
  if (verdict !== undefined && (scene.isWhole || (comparison.hasRuns && !verdict))) return verdict ? Math.sign(main - base) : 0;
  const gap = comparison.noise.find(([weight]) => weight <= figure[0] + figure[1])?.[1] ?? (comparison.isDifference ? 0 : Infinity);
  return Math.abs(main - base) >= gap * (main + base) ? Math.sign(main - base) : 0;
}

/** @param {number} trend */
export const signOfTrend = (trend) => "▼≈▲"[trend + 1];
/** @param {number} trend */
export const classOfTrend = (trend) => ["shrank", "noise", "grew"][trend + 1];

/**
 * An amount and a percentage; in a comparison those of the change, and then the two sides.
 * @param {Scene} scene
 * @param {Figure} figure
 * @param {Figure} whole
 * @param {boolean} [lacksBase] So that it cannot be compared.
 */
export function partsInWords(scene, figure, whole, lacksBase) {
  const { comparison, unit } = scene.facts;
  if (!comparison || lacksBase) return [amountInWords(scene, figure), inPercent(Math.min(percentOf(figure[0], whole[0]), 100))];
  const [main, base] = amountsOf(scene, figure), change = changeOf(scene, figure);
  /** @param {number} amount */
  const words = (amount) => (comparison.isOfShares ? inPercent(100 * amount) : inUnit(unit, amount));
  const growth = comparison.isOfShares ? "" : signed(main - base, words(Math.abs(main - base)));
  return [growth, signed(change, inPercent(Math.abs(change))), `${words(base)} → ${words(main)}`];
}

/**
 * Such as "1.20 s (12.5%)".
 * @param {Scene} scene
 * @param {Figure} figure
 * @param {boolean} [verdict]
 */
export function figureInWords(scene, figure, verdict) {
  const [amount, share, sides] = partsInWords(scene, figure, scene.sums.all);
  if (!sides) return `${amount}${scene.facts.showsSamples ? ` sample${amount === "1" ? "" : "s"}` : ""} (${share})`;
  return `${signOfTrend(trendOf(scene, figure, verdict))} ${share} (${sides})`;
}

/**
 * The larger, the earlier it is listed. Changes that are noise come last.
 * @param {Scene} scene
 * @param {Figure} figure
 * @param {boolean} [verdict]
 */
export function rankOf(scene, figure, verdict) {
  if (!scene.facts.comparison) return figure[0];
  const change = Math.abs(changeOf(scene, figure));
  return trendOf(scene, figure, verdict) ? change : -1 / (1 + change);
}
