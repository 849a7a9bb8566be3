// The call tree of a selection, from the roots or from the leaves. Only the branches that are looked at are made.
import { figureAt, sumOf } from "./sums.js";

/**
 * @typedef {object} Branch
 * @property {number} fn -1 at the top.
 * @property {Branch | null} parent
 * @property {number} depth
 * @property {import("./data.js").Figure} total
 * @property {number} first Its members are a list that starts here.
 * @property {Branch[]} [children] The heaviest first.
 */
/**
 * @typedef {object} Shape The nodes that a tree shows.
 * @property {Int32Array} alias For each node, where its stack ends in the tree.
 * @property {Int32Array} up For a node that is its own alias, its parent in the tree.
 */

/**
 * Leaves out hidden frames, and the junk in which broken stacks end. With FOLDS, a function that is already on
 * the path takes the stack back to that frame.
 * @param {import("./data.js").Data} data
 * @param {Int32Array} shown
 * @param {boolean} folds
 * @returns {Shape}
 */
export function findShape({ facts, nodes: { parent, fn, end } }, shown, folds) {
  const alias = new Int32Array(parent.length), up = new Int32Array(parent.length);
  const isJunk = Uint8Array.from(facts.functions, (each) => +!!each.isUnknown);
  const onStackUntil = new Int32Array(isJunk.length);
  for (let node = 1; node < parent.length; node++) {
    const caller = alias[parent[node]], above = isJunk[fn[caller]] && !up[caller] ? 0 : caller, id = fn[node];
    let earlier = folds && node < onStackUntil[id] ? above : 0;
    while (earlier && fn[earlier] !== id) earlier = up[earlier];
    if (folds && onStackUntil[id] < end[node]) onStackUntil[id] = end[node];
    alias[node] = shown[node] === node ? earlier || node : caller;
    up[node] = above;
  }
  return { alias, up };
}

export class Branches {
  /** @param {import("./sums.js").Sums} sums */
  constructor(sums) {
    const { nodeCount, chainCount, functions } = sums.data.facts;
    this.sums = sums;
    /** Members are nodes, or from the leaves chains; each is in one list at a time. */
    this.next = new Int32Array(nodeCount + 1);
    this.firstChild = new Int32Array(nodeCount + 1);
    this.below = sums.figures(nodeCount + 1);
    /** From the leaves: the node that each chain has reached. */
    this.reached = new Int32Array(chainCount);
    /** While a branch is split: its children's lists and totals, by function. */
    this.firsts = new Int32Array(functions.length).fill(-1);
    this.totals = sums.figures(functions.length);
    /** @type {number[]} */
    this.seen = [];
    /** @type {Int32Array} */
    this.up = this.next;
    this.isInverted = false;
  }

  /**
   * Earlier branches die here.
   * @param {Shape} shape
   * @param {boolean} isInverted
   * @returns {Branch}
   */
  start(shape, isInverted) {
    this.isInverted = isInverted;
    this.up = shape.up;
    return { fn: -1, parent: null, depth: 0, total: this.sums.all, first: isInverted ? this.#listChains(shape) : this.#linkNodes(shape) };
  }

  /** @param {Shape} shape */
  #listChains({ alias }) {
    const { own, data } = this.sums, { leaves } = data.nodes, [main, second = main] = own;
    let first = -1;
    for (let chain = leaves.length; chain--;) {
      if (!main[chain] && !second[chain]) continue;
      this.reached[chain] = alias[leaves[chain]];
      this.next[chain] = first;
      first = chain;
    }
    return first;
  }

  /** @param {Shape} shape */
  #linkNodes({ alias, up }) {
    const { own, data } = this.sums, { leaves } = data.nodes, { next, firstChild } = this;
    this.below.forEach((below, part) => {
      const weights = own[part];
      below.fill(0);
      for (let chain = 0; chain < leaves.length; chain++) below[alias[leaves[chain]]] += weights[chain];
      for (let node = below.length - 1; node > 0; node--) below[up[node]] += below[node];
    });
    const [main, second = main] = this.below;
    firstChild.fill(-1);
    for (let node = main.length - 1; node > 0; node--) {
      if (!main[node] && !second[node]) continue;
      next[node] = firstChild[up[node]];
      firstChild[up[node]] = node;
    }
    next[0] = -1;
    return 0;
  }

  /**
   * Moves a member into the list of a function.
   * @param {number} member
   * @param {number} id
   * @param {import("./sums.js").Figures} figures
   */
  #sortOut(member, id, figures) {
    if (this.firsts[id] < 0) this.seen.push(id);
    this.next[member] = this.firsts[id];
    this.firsts[id] = member;
    this.totals[0][id] += figures[0][member];
    if (figures.length > 1) this.totals[1][id] += figures[1][member];
  }

  /** @param {Branch} branch */
  #split(branch) {
    const { fn } = this.sums.data.nodes, { next, reached } = this;
    for (let member = branch.first, following; member >= 0; member = following) {
      following = next[member];
      if (this.isInverted) {
        const node = reached[member];
        reached[member] = this.up[node];
        if (node || !branch.depth) this.#sortOut(member, fn[node], this.sums.own);
        continue;
      }
      for (let child = this.firstChild[member], sibling; child >= 0; child = sibling) {
        sibling = next[child];
        this.#sortOut(child, fn[child], this.below);
      }
    }
  }

  /**
   * The width of a figure in a flame graph.
   * @param {import("./data.js").Figure} figure
   */
  extentOf(figure) {
    return figure[0] + (this.sums.data.facts.comparison?.isDifference ? figure[1] : 0);
  }

  /** @param {Branch} branch */
  childrenOf(branch) {
    if (branch.children) return branch.children;
    this.#split(branch);
    const children = this.seen.map((id) =>
      ({ fn: id, parent: branch, depth: branch.depth + 1, total: figureAt(this.totals, id), first: this.firsts[id] }));
    for (const id of this.seen.splice(0)) {
      this.firsts[id] = -1;
      for (const part of this.totals) part[id] = 0;
    }
    return (branch.children = children.sort((a, b) => this.extentOf(b.total) - this.extentOf(a.total) || a.fn - b.fn));
  }

  /**
   * What ends at the branch.
   * @param {Branch} branch
   * @returns {import("./data.js").Figure}
   */
  ownOf(branch) {
    const [first, second] = sumOf(this.childrenOf(branch).map(({ total }) => total));
    return [branch.total[0] - first, branch.total[1] - second];
  }
}

/**
 * The numbers of the functions that lead to it, with dots between.
 * @param {Branch} branch
 */
export function pathOf(branch) {
  const ids = [];
  for (let at = branch; at.parent; at = at.parent) ids.push(at.fn);
  return ids.reverse().join(".");
}

/**
 * The branch at PATH, or as near to it as the tree goes.
 * @param {Branches} branches
 * @param {Branch} top
 * @param {string} path
 */
export function followPath(branches, top, path) {
  let branch = top;
  for (const id of path ? path.split(".") : []) {
    const child = branches.childrenOf(branch).find((each) => each.fn === +id);
    if (!child) break;
    branch = child;
  }
  return branch;
}
