// The chosen function, with its callers above and its callees below.
import { figureCell, functionRow, readingOf, subjectOf, titleOfFigure } from "./cells.js";
import { entryWords } from "./command.js";
import { byId, element, span } from "./dom.js";
import { List } from "./list.js";
import { figureAt } from "./sums.js";
import { rankOf } from "./words.js";

/** @typedef {import("./scene.js").Scene} Scene */

/**
 * @param {Scene} scene
 * @param {import("./selection.js").Go} go
 * @param {import("./sums.js").Figures} arcs
 * @param {string} title
 * @returns {import("./list.js").Contents}
 */
function neighbours(scene, go, arcs, title) {
  const found = scene.present
    .map((id) => ({ id, figure: figureAt(arcs, id) }))
    .filter(({ figure }) => figure.some(Boolean))
    .sort((a, b) => rankOf(scene, b.figure) - rankOf(scene, a.figure));
  return {
    titles: [span("figure", titleOfFigure(scene, "Calls")), span("name", title)],
    count: found.length,
    row: (i) => ({
      ...functionRow(scene, found[i].id, [figureCell(scene, { figure: found[i].figure, isEstimated: scene.isEstimated })]),
      isChosen: false,
    }),
    choose: (i) => go({ fn: scene.facts.functions[found[i].id].key }),
    ifEmpty: "None.",
  };
}

/**
 * @param {import("./selection.js").Go} go
 * @returns {import("./dom.js").View}
 */
export function createCalls(go) {
  const callers = new List(byId("callers"), "Callers"), callees = new List(byId("callees"), "Callees");
  byId("centre").className = "rows";
  return {
    show(scene) {
      const id = subjectOf(scene);
      if (id < 0 || !byId("calls").offsetWidth) return;
      const arcs = scene.remember("arcs", [scene.sumsKey, id], () => scene.sums.arcsOf(id));
      callers.show(neighbours(scene, go, arcs.callers, "Callers"));
      callees.show(neighbours(scene, go, arcs.callees, "Callees"));
      const [total, self] = ["total", "self"].map((kind) => figureCell(scene, readingOf(scene, id, kind)));
      byId("centre").replaceChildren(
        element("div", { class: "row" }, ...functionRow(scene, id, [total], "  in total").cells),
        element("div", { class: "row" }, self, span("faint", "in itself")));
    },
    words: (scene) => entryWords(scene, subjectOf(scene)),
    caption: () => "A call counts once in each stack, however often it recurs",
  };
}
