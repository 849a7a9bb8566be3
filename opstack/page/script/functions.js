// The table of all functions.
import { figureCell, functionRow, rankedFunctions, readingOf, titleOfFigure } from "./cells.js";
import { button, byId } from "./dom.js";
import { List } from "./list.js";
import { counted } from "./words.js";

/** @typedef {import("./scene.js").Scene} Scene */

const COLUMNS = [
  { key: "self", title: "Self", classes: "figure", option: "sample" },
  { key: "total", title: "Total", classes: "figure", option: "total" },
  { key: "brief", title: "Function", classes: "name", option: "symbol" },
  { key: "image", title: "Image", classes: "image", option: "image" },
];

/** @param {Scene} scene */
const orderOf = ({ selection: { sort } }) =>
  ({ column: COLUMNS.find(({ key }) => sort.endsWith(key)) ?? COLUMNS[0], isReversed: sort.startsWith("-") });

/** @param {Scene} scene */
function tableRows(scene) {
  return scene.remember("table", [scene.sumsKey, scene.selection.sort, scene.selection.search], () => {
    const { column: { key }, isReversed } = orderOf(scene), { matches, facts: { functions } } = scene;
    const ids = rankedFunctions(scene, key === "total" ? key : "self").filter((id) => !matches || matches[id]);
    if (key === "brief" || key === "image") ids.sort((a, b) => +(functions[a][key] > functions[b][key]) - +(functions[a][key] < functions[b][key]));
    return isReversed ? ids.reverse() : ids;
  });
}

/**
 * @param {Scene} scene
 * @param {import("./selection.js").Go} go
 */
function sortingTitles(scene, go) {
  const { column, isReversed } = orderOf(scene);
  return COLUMNS.map((each) => {
    const isFigure = each.classes === "figure", direction = isFigure === isReversed ? "ascending" : "descending";
    return button(
      { class: each.classes, "aria-sort": each === column ? direction : undefined },
      () => go({ sort: each === column && !isReversed ? `-${each.key}` : each.key }),
      isFigure ? titleOfFigure(scene, each.title) : each.title);
  });
}

/**
 * @param {import("./selection.js").Go} go
 * @returns {import("./dom.js").View}
 */
export function createFunctions(go) {
  const list = new List(byId("functions"), "Functions");
  let revealed = -1;
  return {
    show(scene) {
      const ids = tableRows(scene);
      list.show({
        titles: sortingTitles(scene, go),
        count: ids.length,
        row: (i) => functionRow(scene, ids[i], ["self", "total"].map((kind) => figureCell(scene, readingOf(scene, ids[i], kind)))),
        choose: (i) => go({ fn: scene.facts.functions[ids[i]].key }),
        ifEmpty: "No function matches the search.",
      });
      if (revealed !== scene.chosen && ids.includes(scene.chosen)) list.moveTo(ids.indexOf(scene.chosen));
      revealed = scene.chosen;
    },
    words(scene) {
      const { column, isReversed } = orderOf(scene);
      return ["-l", ...(column === COLUMNS[0] ? [] : [`--sort=${column.option}`]), ...(isReversed ? ["-r"] : [])];
    },
    caption: (scene) => counted(tableRows(scene).length, "function"),
  };
}
