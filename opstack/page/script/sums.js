// Adds up the chains: selfs, totals, arcs, lines and wait sites. Each counts once a stack, however often it recurs.
import { ACTIVITY_MASK } from "./data.js";
import { addToChains, cutRecords } from "./records.js";

/** @typedef {import("./data.js").Figure} Figure */
/** @typedef {Float64Array[]} Figures One array for each part of a figure that is in use. */

/**
 * @param {Figures} figures
 * @param {number} i
 * @returns {Figure}
 */
export const figureAt = (figures, i) => [figures[0][i], figures.length > 1 ? figures[1][i] : 0];

/** @type {(figures: Figure[]) => Figure} */
export const sumOf = (figures) => figures.reduce((a, b) => [a[0] + b[0], a[1] + b[1]], [0, 0]);

/** A dataset's sums. They are large, so each selection overwrites those of the last. */
export class Sums {
  /** @type {Figure} */
  all = [0, 0];
  /** Has it the figures that opstack gave, since the chains are only estimates? */
  isGiven = false;

  /** @param {import("./data.js").Data} data */
  constructor(data) {
    const { facts } = data;
    this.data = data;
    this.width = facts.comparison || facts.countsSamples ? 2 : 1;
    this.weights = new Float64Array(facts.recordCount);
    this.samples = new Float64Array(facts.recordCount);
    /** For each chain. */
    this.own = this.figures(facts.chainCount);
    /** For each node, with all that is below it. */
    this.below = this.figures(facts.nodeCount + 1);
    this.self = this.figures(facts.functions.length);
    this.total = this.figures(facts.functions.length);
    /** @type {Int32Array} */
    this.shown = new Int32Array();
  }

  /** @param {number} count */
  figures(count) {
    return Array.from({ length: this.width }, () => new Float64Array(count));
  }

  /**
   * @param {import("./filters.js").Filtered} filtered
   * @param {import("./selection.js").Cells | null} range
   * @param {Uint8Array} picked
   */
  count(filtered, range, picked) {
    const { data } = this, { facts } = data;
    this.shown = filtered.shown;
    this.isGiven = !!facts.arcs && filtered.isWhole;
    cutRecords(data, { range, picked, keeps: filtered.keeps }, this.weights, this.samples);
    for (let part = 0; part < this.width; part++) {
      const values = part && !facts.comparison ? this.samples : this.weights;
      addToChains(data.records, values, facts.comparison ? part : 0, this.own[part].fill(0));
      this.#addUp(this.own[part], this.below[part].fill(0), this.self[part].fill(0));
      this.#findTotals(this.below[part], this.total[part].fill(0));
      this.total[part][data.allHidden] = this.self[part][data.allHidden];
      if (this.isGiven) facts.functions.forEach((fn, i) => (this.total[part][i] = fn.total?.[part] ?? 0));
    }
    this.all = figureAt(this.below, 0);
  }

  /**
   * @param {Float64Array} own
   * @param {Float64Array} below
   * @param {Float64Array} self
   */
  #addUp(own, below, self) {
    const { parent, fn, leaves } = this.data.nodes, { shown } = this;
    for (let chain = 0; chain < own.length; chain++) {
      below[leaves[chain]] = own[chain];
      self[fn[shown[leaves[chain]]]] += own[chain];
    }
    for (let node = below.length - 1; node > 0; node--) below[parent[node]] += below[node];
  }

  /**
   * @param {Float64Array} below
   * @param {Float64Array} total
   */
  #findTotals(below, total) {
    const { end, fn } = this.data.nodes, { shown } = this, countedUntil = new Int32Array(total.length);
    for (let node = 1; node < below.length; node++) {
      if (node < countedUntil[fn[node]] || shown[node] !== node) continue;
      total[fn[node]] += below[node];
      countedUntil[fn[node]] = end[node];
    }
  }

  /**
   * Sums the stacks by keys.
   * @param {number} count Of the keys.
   * @param {(node: number, caller: number, add: (key: number) => void) => void} visit For each node that is
   *   shown and has samples.
   */
  byKey(count, visit) {
    const { parent, end } = this.data.nodes, { shown, below } = this, second = below[this.width - 1];
    const sums = this.figures(count), countedUntil = new Int32Array(count);
    let node = 1;
    /** @param {number} key */
    const add = (key) => {
      if (node < countedUntil[key]) return;
      countedUntil[key] = end[node];
      for (let part = 0; part < sums.length; part++) sums[part][key] += below[part][node];
    };
    while (node < parent.length) {
      const hasSamples = below[0][node] || second[node];
      if (hasSamples && shown[node] === node) visit(node, shown[parent[node]], add);
      node = hasSamples ? node + 1 : end[node];
    }
    return sums;
  }

  /**
   * The arcs into a function and out of it, by the function at their other end.
   * @param {number} centre
   */
  arcsOf(centre) {
    const { fn } = this.data.nodes, count = this.data.facts.functions.length;
    const sums = this.isGiven ? this.figures(2 * count) : this.byKey(2 * count, (node, caller, add) => {
      if (caller && fn[node] === centre) add(fn[caller]);
      if (caller && fn[caller] === centre) add(count + fn[node]);
    });
    for (const { caller, callee, figure } of (this.isGiven && this.data.facts.arcs) || []) {
      if (callee === centre) sums.forEach((part, i) => (part[caller] = figure[i]));
      if (caller === centre) sums.forEach((part, i) => (part[count + callee] = figure[i]));
    }
    return { callers: sums.map((part) => part.subarray(0, count)), callees: sums.map((part) => part.subarray(count)) };
  }

  /** @param {import("./data.js").Facts["drawing"]} drawing */
  ofDrawnArcs({ boxes, arcs }) {
    const { fn, parent } = this.data.nodes, places = new Int32Array(this.data.facts.functions.length).fill(-1);
    const drawn = boxes.flatMap((box) => box.lines.map((line) => line.fn));
    drawn.forEach((id, place) => (places[id] = place));
    /** @type {(caller: number, callee: number, isIndirect: boolean) => number} */
    const keyOf = (caller, callee, isIndirect) => (places[caller] * drawn.length + places[callee]) * 2 + +isIndirect;
    const numbers = new Map(arcs.map((arc, i) => [keyOf(arc.caller, arc.callee, arc.isIndirect), i]));
    const nearestDrawn = new Int32Array(parent.length);
    const sums = this.byKey(arcs.length, (node, caller, add) => {
      const above = nearestDrawn[caller];
      nearestDrawn[node] = places[fn[node]] < 0 ? above : node;
      const number = above && places[fn[node]] >= 0 ? numbers.get(keyOf(fn[above], fn[node], above !== caller)) : undefined;
      if (number !== undefined) add(number);
    });
    for (const { caller, callee, figure } of (this.isGiven && this.data.facts.arcs) || []) {
      const number = Math.min(places[caller], places[callee]) < 0 ? undefined : numbers.get(keyOf(caller, callee, false));
      if (number !== undefined) sums.forEach((part, i) => (part[number] = figure[i]));
    }
    return sums;
  }

  /**
   * The figures of the ROWS of a function's listing.
   * @param {number} listed
   * @param {import("./data.js").Row[]} rows
   */
  ofRows(listed, rows) {
    const { outers, nodes: { fn, frame, leaves } } = this.data, self = this.figures(rows.length);
    const rowOfFrame = new Int32Array(outers.length).fill(-1), count = this.data.facts.functions.length;
    const rowOfCall = new Map();
    rows.forEach((row, i) => {
      if (row.frame !== undefined && row.callee !== undefined) rowOfCall.set(row.frame * count + row.callee, i);
      else if (row.frame !== undefined) rowOfFrame[row.frame] = i;
    });
    const total = this.byKey(rows.length, (node, caller, add) => {
      for (let at = fn[node] === listed ? frame[node] : -1; at >= 0; at = outers[at]) if (rowOfFrame[at] >= 0) add(rowOfFrame[at]);
      for (let at = caller && fn[caller] === listed ? frame[caller] : -1; at >= 0; at = outers[at]) {
        const row = rowOfCall.get(at * count + fn[node]);
        if (row !== undefined) add(row);
      }
    });
    for (let chain = 0; chain < leaves.length; chain++) {
      const node = this.shown[leaves[chain]];
      for (let at = node && fn[node] === listed ? frame[node] : -1; at >= 0; at = outers[at]) {
        for (let part = 0; rowOfFrame[at] >= 0 && part < this.width; part++) self[part][rowOfFrame[at]] += this.own[part][chain];
      }
    }
    return { self, total };
  }

  /**
   * The stacks that pass through a marked function.
   * @param {Uint8Array} marks
   */
  through(marks) {
    const { fn } = this.data.nodes;
    return figureAt(this.byKey(1, (node, _, add) => marks[fn[node]] && add(0)), 0);
  }

  /** Where the threads wait, and why. Each figure is a time and a number of waits. */
  waitSites() {
    const { records, sites, nodes } = this.data;
    /** @type {Map<number, {fn: number, activity: number, wakers: Map<number, Figure>}>} */
    const found = new Map();
    for (let first = 0, end = 0; first < records.chain.length; first = end) {
      const chain = records.chain[first];
      /** @type {Figure} */
      const figure = [0, 0];
      for (; records.chain[end] === chain && records.tag[end] === records.tag[first]; end++) {
        figure[0] += this.weights[end];
        figure[1] += this.samples[end];
      }
      if (!figure[0]) continue;
      const fn = nodes.fn[this.shown[sites[2 * chain]]], activity = records.tag[first] & ACTIVITY_MASK;
      const key = fn * (ACTIVITY_MASK + 1) + activity, site = found.get(key) ?? { fn, activity, wakers: new Map() };
      found.set(key, site);
      const waker = sites[2 * chain + 1] ? nodes.fn[this.shown[sites[2 * chain + 1]]] : -1;
      site.wakers.set(waker, sumOf([site.wakers.get(waker) ?? [0, 0], figure]));
    }
    return Array.from(found.values(), ({ fn, activity, wakers }) => ({
      fn,
      activity,
      figure: sumOf([...wakers.values()]),
      wakers: [...wakers].filter(([waker]) => waker >= 0).sort((a, b) => b[1][0] - a[1][0]),
    }));
  }
}
