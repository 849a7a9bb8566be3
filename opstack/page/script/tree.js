// The call tree. It opens along its heavy branches.
import { pathOf } from "./branches.js";
import { figureCell, functionRow, titleOfFigure } from "./cells.js";
import { treeWords } from "./command.js";
import { byId, span } from "./dom.js";
import { List } from "./list.js";
import { sumOf } from "./sums.js";
import { changeOf, grouped, rankOf, trendOf } from "./words.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {import("./branches.js").Branch} Branch */

const [OPEN_FROM_PERCENT, LIGHT_PERCENT, OPEN_TO_DEPTH, INDENT] = [10, 0.5, 200, 11];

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

/** @typedef {{branch: Branch, isOpen: boolean, lighter?: Branch[]}} TreeRow With `lighter`, it stands for those children. */

/**
 * Where a branch has opened by itself, its light children share a row.
 * @param {Scene} scene
 * @param {Map<string, boolean>} turned By the user, for each path.
 */
function treeRows(scene, turned) {
  /** @type {TreeRow[]} */
  const rows = [];
  /** @type {{branch: Branch, path: string, lighter?: Branch[]}[]} */
  const pending = [{ branch: scene.top, path: "" }];
  /** @param {Branch} branch */
  const isLight = ({ total }) => total.every((weight, side) => weight * 100 <= scene.sums.all[side] * LIGHT_PERCENT);
  for (let next; (next = pending.pop());) {
    const { branch, path, lighter } = next, isOpen = !lighter && (!branch.depth || (turned.get(path) ?? opensByItself(scene, branch)));
    if (branch.depth || lighter) rows.push({ branch, isOpen, lighter });
    const children = isOpen ? scene.branches.childrenOf(branch) : [], light = turned.has(path) ? [] : children.filter(isLight);
    const shown = children.filter((child) => light.length < 2 || !isLight(child));
    if (light.length > 1) pending.push({ branch, path, lighter: light });
    shown.sort((a, b) => rankOf(scene, b.total) - rankOf(scene, a.total));
    for (const child of shown.reverse()) pending.push({ branch: child, path: path ? `${path}.${child.fn}` : `${child.fn}` });
  }
  return rows;
}

/**
 * @param {Scene} scene
 * @param {TreeRow} row
 */
function branchRow(scene, { branch, isOpen, lighter }) {
  const { branches } = scene, isLeaf = !branches.childrenOf(branch).length, twist = span("twist", isLeaf ? "" : isOpen ? "▾" : "▸");
  twist.style.marginLeft = `${(branch.depth - (lighter ? 0 : 1)) * INDENT}px`;
  const figures = lighter ? [sumOf(lighter.map(({ total }) => total)), sumOf([])] : [branch.total, branches.ownOf(branch)];
  const isEstimated = scene.facts.hasEstimatedChains;
  const cells = figures.slice(0, scene.selection.inverted ? 1 : 2).map((figure) => figureCell(scene, { figure, isEstimated }));
  if (lighter) return { cells: [...cells, twist, span("faint", `${grouped(lighter.length)} lighter ones`)], isOpen };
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
    /** @type {(i: number, opens: boolean) => void} */
    function turn(i, opens) {
      const { branch, isOpen, lighter } = rows[i], parent = lighter ? branch : branch.parent;
      if (opens === isOpen || !scene.branches.childrenOf(branch).length) {
        list.moveTo(opens ? i + 1 : Math.max(0, rows.findIndex((row) => row.branch === parent)));
      } else {
        turned.set(pathOf(branch), opens);
        show(scene);
      }
    }
    list.show({
      titles: [...(inverted ? ["Self"] : ["Total", "Self"]).map((title) => span("figure", titleOfFigure(scene, title))),
        span("name", inverted ? "Function, and below it its callers" : "Function")],
      count: rows.length,
      row: (i) => branchRow(scene, rows[i]),
      choose: (i) => (rows[i].lighter ? turn(i, true) : go({ fn: scene.facts.functions[rows[i].branch.fn].key })),
      turn,
    });
  }
  return {
    show,
    words: (scene) => ["--format=tree", ...treeWords(scene)],
    caption: ({ facts }) => (facts.hasEstimatedChains ? "~ The profile has no stacks, so the chains are estimates" : ""),
  };
}
