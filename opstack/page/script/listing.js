// The source or the instructions of a function, beside the list of those that have any.
import { figureCell, functionRow, rankedFunctions, readingOf, subjectOf } from "./cells.js";
import { entryWords } from "./command.js";
import { byId, span } from "./dom.js";
import { List } from "./list.js";
import { figureAt } from "./sums.js";
import { rankOf } from "./words.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {import("./data.js").Figure} Figure */
/** @typedef {"source" | "asm"} Kind */

const HOT_PART = 0.01;

/** @param {Scene} scene */
function listedFunctions(scene) {
  const listed = new Set(scene.facts.listings.map(({ fn }) => fn));
  return rankedFunctions(scene, scene.facts.reasons ? "total" : "self").filter((id) => listed.has(id));
}

/** @param {Scene} scene */
function listedSubject(scene) {
  const id = subjectOf(scene), listed = listedFunctions(scene);
  return scene.chosen >= 0 || listed.includes(id) ? id : (listed[0] ?? id);
}

/**
 * @param {Scene} scene
 * @param {number} id
 * @param {Kind} kind
 * @returns {(import("./data.js").Row & {self: Figure, total: Figure})[]}
 */
function rowsWithFigures(scene, id, kind) {
  const rows = scene.facts.listings.find(({ fn }) => fn === id)?.[kind] ?? [];
  if (scene.facts.arcs) return rows.map((row) => ({ self: [0, 0], total: [0, 0], ...row }));
  const { self, total } = scene.sums.ofRows(id, rows);
  return rows.map((row, i) => ({ ...row, self: figureAt(self, i), total: figureAt(total, i) }));
}

/**
 * By self, unless the function's time is mostly in its calls.
 * @param {Scene} scene
 * @param {number} id
 * @param {ReturnType<typeof rowsWithFigures>} rows
 * @param {boolean} lacksBase
 */
function hottestRow(scene, id, rows, lacksBase) {
  const kind = scene.selfOf(id)[0] * 10 >= scene.totalOf(id)[0] ? "self" : "total";
  const ranks = rows.map((row) => (row[kind].some(Boolean) ? (lacksBase ? row[kind][0] : rankOf(scene, row[kind])) : -Infinity));
  return ranks.reduce((best, rank, i) => (rank > (ranks[best] ?? -Infinity) ? i : best), -1);
}

/** @type {(scene: Scene, id: number, kind: Kind) => boolean} */
const isUncompared = ({ facts }, id, kind) => !facts.comparison || (kind === "asm" && !facts.listings.find(({ fn }) => fn === id)?.isOneBuild);

/** @param {Scene} scene */
function whyNoListing({ facts }) {
  if (facts.hasInlines) return "A page that is made with --inline has no listings. Without it, they show inlined code where it is used.";
  if (!facts.listings.length) return "This page has no listings: they take a report by function, and the program's files.";
  return "This page has listings only of the hottest functions whose files were found. The command below lists this one.";
}

/** @param {import("./selection.js").Go} go */
export function createListings(go) {
  const functions = new List(byId("listed"), "Functions with listings"), lines = new List(byId("listing"), "Listing");
  /**
   * @param {Scene} scene
   * @param {Kind} kind
   * @param {number} id
   */
  function showLines(scene, kind, id) {
    const key = [scene.sumsKey, kind, id], rows = scene.remember("rows", key, () => rowsWithFigures(scene, id, kind));
    const lacksBase = isUncompared(scene, id, kind), hottest = hottestRow(scene, id, rows, lacksBase), fn = scene.facts.functions[id];
    const wholes = { self: (scene.facts.arcs && fn.self) || scene.selfOf(id), total: (scene.facts.arcs && fn.total) || scene.totalOf(id) };
    lines.show({
      titles: [...["Self", "Total"].map((title) => span("figure", title)), span("name", `${fn.brief} in ${fn.image}`)],
      count: rows.length,
      row(i) {
        const { text, style, callee, self, total } = rows[i], isHot = callee === undefined && total[0] > wholes.total[0] * HOT_PART;
        const classes = [style, isHot && "hot", callee !== undefined && "callee", i === hottest && "hottest"].filter(Boolean).join(" ");
        return { cells: [figureCell(scene, { figure: self, isEstimated: scene.facts.isEstimated, lacksBase }, wholes.self),
          figureCell(scene, { figure: total, isEstimated: fn.isEstimated, lacksBase }, wholes.total), span(classes, text)] };
      },
      choose: (i) => rows[i].callee === undefined || go({ fn: scene.facts.functions[rows[i].callee].key }),
      ifEmpty: whyNoListing(scene),
    });
    scene.remember("revealed", key, () => lines.moveTo(hottest, true));
  }
  /** @type {(kind: Kind) => import("./dom.js").View} */
  return (kind) => ({
    show(scene) {
      const ids = listedFunctions(scene), id = listedSubject(scene), figure = scene.facts.reasons ? "Total" : "Self";
      functions.show({
        titles: [span("figure", figure), span("name", "Function")],
        count: ids.length,
        row: (i) => ({ ...functionRow(scene, ids[i], [figureCell(scene, readingOf(scene, ids[i], figure.toLowerCase()))]), isChosen: ids[i] === id }),
        choose: (i) => go({ fn: scene.facts.functions[ids[i]].key }),
      });
      if (id >= 0) showLines(scene, kind, id);
    },
    words: (scene) => [`--format=${kind === "asm" && scene.facts.comparison ? "source" : kind}`, ...entryWords(scene, listedSubject(scene))],
    caption(scene) {
      const { facts, filtered } = scene;
      if (facts.arcs && !filtered.isWhole) return "The profile has no stacks, so the lines are those without the filters";
      if (!facts.comparison) return "Percentages are of the function";
      if (isUncompared(scene, listedSubject(scene), kind)) return "The new side alone, since the base ran another build";
      return "Changes, in percent of the whole base";
    },
  });
}
