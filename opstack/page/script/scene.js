// A dataset under the current selection: what every view draws from. Each part is made again only if what it
// depends on has changed.
import { Branches, findShape } from "./branches.js";
import { applyFilters, findMatches } from "./filters.js";
import { cellsOf } from "./selection.js";
import { Sums, figureAt } from "./sums.js";

export class Scene {
  /** @type {Map<string, {key: string, value: unknown}>} */
  #remembered = new Map();
  #sums;

  /**
   * @param {import("./data.js").Data} data
   * @param {import("./selection.js").Selection} selection
   */
  constructor(data, selection) {
    this.data = data;
    this.facts = data.facts;
    this.selection = selection;
    this.#sums = new Sums(data);
    this.branches = new Branches(this.#sums);
  }

  /**
   * @template Value
   * @param {string} name
   * @param {unknown[]} inputs
   * @param {() => Value} make
   */
  remember(name, inputs, make) {
    const key = JSON.stringify(inputs);
    if (this.#remembered.get(name)?.key !== key) this.#remembered.set(name, { key, value: make() });
    return /** @type {Value} */ (this.#remembered.get(name)?.value);
  }

  get filterKey() {
    return [this.selection.focus, this.selection.ignore, this.selection.hide];
  }

  get sumsKey() {
    return [this.filterKey, this.range, this.pickedTracks];
  }

  get range() {
    return cellsOf(this.selection.time, this.facts.grid);
  }

  /** None means all. */
  get pickedTracks() {
    return (this.facts.tracks ?? []).flatMap((track, i) => (this.selection.thread.includes(track.label) ? [i] : []));
  }

  get filtered() {
    return this.remember("filtered", this.filterKey, () => applyFilters(this.data, this.selection));
  }

  get isWhole() {
    return this.filtered.isWhole && !this.range && !this.pickedTracks.length;
  }

  #count() {
    this.remember("sums", this.sumsKey, () => {
      const tracks = this.pickedTracks;
      const picked = new Uint8Array(this.facts.tracks?.length ?? 1).map((_, i) => +(!tracks.length || tracks.includes(i)));
      this.#sums.count(this.filtered, this.range, picked);
    });
  }

  get sums() {
    this.#count();
    return this.#sums;
  }

  /** Are even selfs and arcs estimates? */
  get isEstimated() {
    return this.facts.isEstimated || (this.facts.hasEstimatedChains && !this.filtered.isWhole);
  }

  /** The top of the call tree. */
  get top() {
    const { folded, inverted } = this.selection;
    return this.remember("top", [this.sumsKey, folded, inverted], () => {
      const shape = this.remember("shape", [this.selection.hide, folded], () => findShape(this.data, this.filtered.shown, folded));
      this.#count();
      return this.branches.start(shape, inverted);
    });
  }

  /** For each function; null without a search. */
  get matches() {
    const { search } = this.selection;
    return search ? this.remember("matches", [search], () => findMatches(this.data, search)) : null;
  }

  /** The functions that have samples. */
  get present() {
    const [main, second = main] = this.sums.total;
    return this.remember("present", this.sumsKey, () => [...main.keys()].filter((id) => main[id] || second[id]));
  }

  /** -1 if the user has chosen none. */
  get chosen() {
    const key = this.selection.fn;
    return this.remember("chosen", [key], () => this.facts.functions.findIndex((fn) => fn.key === key));
  }

  /** @param {number} id */
  selfOf(id) {
    return figureAt(this.sums.self, id);
  }

  /** @param {number} id */
  totalOf(id) {
    return figureAt(this.sums.total, id);
  }
}
