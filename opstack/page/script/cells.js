// The cells that all lists share, and the order of functions.
import { element, span } from "./dom.js";
import { changeOf, classOfTrend, figureInWords, partsInWords, percentOf, rankOf, signOfTrend, trendOf } from "./words.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {{figure: import("./data.js").Figure, verdict?: boolean, isEstimated?: boolean, lacksBase?: boolean}} Reading */

/**
 * A function's self or total.
 * @param {Scene} scene
 * @param {number} id
 * @param {string} kind
 * @returns {Reading}
 */
export function readingOf(scene, id, kind) {
  const fn = scene.facts.functions[id];
  // The junk callers of broken stacks count for nothing.
  if (kind === "self" || fn.isUnknown) return { figure: scene.selfOf(id), verdict: !!fn.selfChanged, isEstimated: scene.isEstimated };
  return { figure: scene.totalOf(id), verdict: !!fn.totalChanged, isEstimated: scene.isEstimated || fn.isEstimated };
}

/** @type {(scene: Scene, reading: Reading) => string} */
export const readingInWords = (scene, { figure, verdict, isEstimated }) => `${isEstimated ? "~" : ""}${figureInWords(scene, figure, verdict)}`;

/**
 * @param {Scene} scene
 * @param {Reading} reading
 * @param {import("./data.js").Figure} [whole] Of which it shows its share.
 */
export function figureCell(scene, { figure, verdict, isEstimated, lacksBase }, whole = scene.sums.all) {
  const cell = element("span", { class: "figure", "data-figure": figure.join(" ") });
  if (!figure[0] && !figure[1]) return cell;
  const [amount, share, sides] = partsInWords(scene, figure, whole, lacksBase), trend = trendOf(scene, figure, verdict);
  const mark = isEstimated ? "~" : "";
  cell.append(span("", amount && mark + amount), span("", `${sides ? `${signOfTrend(trend)} ` : ""}${amount ? "" : mark}${share}`));
  if (sides) {
    cell.append(span("", sides));
    cell.classList.add(classOfTrend(trend));
    cell.title = sides;
  }
  cell.style.setProperty("--filled", `${sides ? Math.abs(trend * changeOf(scene, figure)) : percentOf(figure[0], whole[0])}%`);
  return cell;
}

/**
 * A row of a list, for a function.
 * @param {Scene} scene
 * @param {number} id
 * @param {import("./dom.js").Content[]} cells Those before its name.
 * @param {string} [remark] After its name.
 */
export function functionRow(scene, id, cells, remark) {
  const { name, brief, image } = scene.facts.functions[id];
  return {
    cells: [...cells, element("span", { class: "name", title: name + (remark ?? "") }, brief, remark && span("faint", remark)), span("image", image)],
    isChosen: id === scene.chosen,
    isMatch: !!scene.matches?.[id],
  };
}

/**
 * The functions that have samples, the heaviest first; in a comparison, the most changed.
 * @param {Scene} scene
 * @param {string} kind
 */
export function rankedFunctions(scene, kind) {
  return scene.remember(`by ${kind}`, scene.sumsKey, () => scene.present
    .map((id) => {
      const { figure, verdict } = readingOf(scene, id, kind);
      return { id, rank: rankOf(scene, figure, verdict) };
    })
    .sort((a, b) => b.rank - a.rank)
    .map(({ id }) => id));
}

/**
 * The sites of waits: the longest first, and the idle ones last.
 * @param {Scene} scene
 */
export function rankedSites(scene) {
  const idle = new Set(scene.facts.idleSites?.map(String));
  return scene.remember("sites", scene.sumsKey, () => scene.sums.waitSites()
    .map((site) => ({ ...site, isIdle: idle.has(`${site.fn},${site.activity}`) }))
    .sort((a, b) => +a.isIdle - +b.isIdle || b.figure[0] - a.figure[0]));
}

/**
 * The function that the user has chosen, or else the hottest; -1 if there is none.
 * @param {Scene} scene
 */
export function subjectOf(scene) {
  if (scene.chosen >= 0) return scene.chosen;
  if (scene.isWhole && scene.facts.comparison?.causes.length) return scene.facts.comparison.causes[0].fn;
  return (scene.facts.reasons ? rankedSites(scene)[0]?.fn : rankedFunctions(scene, "self")[0]) ?? -1;
}

/** @type {(scene: Scene, title: string) => string} */
export const titleOfFigure = (scene, title) => (scene.facts.comparison ? `Change in ${title.toLowerCase()}` : title);
