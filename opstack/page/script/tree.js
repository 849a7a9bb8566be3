// The call tree. It opens along its heavy branches.
import { pathOf } from "./branches.js";
import { figureCell, functionRow, titleOfFigure } from "./cells.js";
import { treeWords } from "./command.js";
import { byId, span } from "./dom.js";
import { List } from "./list.js";
import { changeOf, rankOf, trendOf } from "./words.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {import("./branches.js").Branch} Branch */

const [OPEN_FROM_PERCENT, OPEN_TO_DEPTH, INDENT] = [10, 200, 11];

/**
 * @param {Scene} scene
 * @param {Branch} branch
 */
function opensByItself(scene, { total, depth }) {
  const least = OPEN_FROM_PERCENT / 100, { all } = scene.sums;
  if (depth > OPEN_TO_DEPTH) return false;
  if (!scene.facts.comparison) return total[0] >= all[0] * least;
  return total[0] > all[0] / 2 || (trendOf(scene, total) !== 0 && Math.abs(changeOf(scene, total)) >= Math.abs(changeOf(scene, all)) * least);
}

/**
 * @param {Scene} scene
 * @param {Map<string, boolean>} turned By the user, for each path.
 */
function treeRows(scene, turned) {
  const rows = [], pending = [{ branch: scene.top, path: "" }];
  for (let next; (next = pending.pop());) {
    const { branch, path } = next, isOpen = !branch.depth || (turned.get(path) ?? opensByItself(scene, branch));
    if (branch.depth) rows.push({ branch, isOpen });
    const children = isOpen ? [...scene.branches.childrenOf(branch)] : [];
    if (scene.facts.comparison) children.sort((a, b) => rankOf(scene, b.total) - rankOf(scene, a.total));
    for (const child of children.reverse()) pending.push({ branch: child, path: path ? `${path}.${child.fn}` : `${child.fn}` });
  }
  return rows;
}

/**
 * @param {Scene} scene
 * @param {{branch: Branch, isOpen: boolean}} row
 */
function branchRow(scene, { branch, isOpen }) {
  const { branches } = scene, isLeaf = !branches.childrenOf(branch).length;
  const isEstimated = scene.facts.hasEstimatedChains, twist = span("twist", isLeaf ? "" : isOpen ? "▾" : "▸");
  twist.style.marginLeft = `${(branch.depth - 1) * INDENT}px`;
  const figures = scene.selection.inverted ? [branch.total] : [branch.total, branches.ownOf(branch)];
  const cells = figures.map((figure) => figureCell(scene, { figure, isEstimated }));
  return { ...functionRow(scene, branch.fn, [...cells, twist]), isOpen: isLeaf ? undefined : isOpen };
}

/**
 * @param {import("./selection.js").Go} go
 * @returns {import("./dom.js").View}
 */
export function createTree(go) {
  const list = new List(byId("tree"), "Call tree", "tree");
  /** @param {Scene} scene */
  function show(scene) {
    const { inverted } = scene.selection;
    const turned = scene.remember("turned", [inverted], () => /** @type {Map<string, boolean>} */ (new Map()));
    const rows = treeRows(scene, turned);
    list.show({
      titles: [...(inverted ? ["Self"] : ["Total", "Self"]).map((title) => span("figure", titleOfFigure(scene, title))),
        span("name", inverted ? "Function, and below it its callers" : "Function")],
      count: rows.length,
      row: (i) => branchRow(scene, rows[i]),
      choose: (i) => go({ fn: scene.facts.functions[rows[i].branch.fn].key }),
      turn(i, opens) {
        const { branch, isOpen } = rows[i];
        if (opens === isOpen || !scene.branches.childrenOf(branch).length) {
          list.moveTo(opens ? i + 1 : Math.max(0, rows.findIndex((row) => row.branch === branch.parent)));
        } else {
          turned.set(pathOf(branch), opens);
          show(scene);
        }
      },
    });
  }
  return {
    show,
    words: (scene) => ["--format=tree", ...treeWords(scene)],
    caption: ({ facts }) => (facts.hasEstimatedChains ? "~ The profile has no stacks, so the chains are estimates" : ""),
  };
}
