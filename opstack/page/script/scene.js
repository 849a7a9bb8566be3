// A dataset under the current selection: what every view draws from. Each part is made again only if what it
// depends on has changed.
import { Branches, findShape } from "./branches.js";
import { findKept, findMatches, findShown } from "./filters.js";
import { cellsOf } from "./selection.js";
import { Sums, figureAt } from "./sums.js";

export class Scene {
  /** @type {Map<string, {key: string, value: unknown}>} */
  #remembered = new Map();
  /** @type {import("./selection.js").Cells | null} */
  range = null;
  /** @type {number[]} None means all. */
  pickedTracks = [];
  /** @type {import("./filters.js").Filtered} */
  filtered = { isWhole: true, keeps: new Uint8Array(), shown: new Int32Array() };
  /** @type {unknown[]} What the kept chains depend on. */
  keptKey = [];
  /** @type {unknown[]} */
  sumsKey = [];

  /**
   * @param {import("./data.js").Data} data
   * @param {import("./selection.js").Selection} selection
   */
  constructor(data, selection) {
    this.data = data;
    this.facts = data.facts;
    this.selection = selection;
    this.sums = new Sums(data);
    this.branches = new Branches(this.sums);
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

  /**
   * It comes before all else.
   * @param {import("./selection.js").Selection} selection
   */
  select(selection) {
    const { focus, ignore, hide, time, thread } = selection;
    this.selection = selection;
    this.range = cellsOf(time, this.facts.grid);
    this.pickedTracks = (this.facts.tracks ?? []).flatMap((track, i) => (thread.includes(track.label) ? [i] : []));
    this.keptKey = [focus, ignore];
    this.sumsKey = [this.keptKey, hide, this.range, this.pickedTracks];
    this.filtered = {
      isWhole: !focus && !ignore.length && !hide.length,
      keeps: this.remember("keeps", this.keptKey, () => findKept(this.data, selection)),
      shown: this.remember("shown", hide, () => findShown(this.data, hide)),
    };
    this.remember("sums", this.sumsKey, () => {
      const tracks = this.pickedTracks;
      const picked = new Uint8Array(this.facts.tracks?.length ?? 1).map((_, i) => +(!tracks.length || tracks.includes(i)));
      this.sums.count(this.filtered, this.range, picked);
    });
  }

  get isWhole() {
    return this.filtered.isWhole && !this.range && !this.pickedTracks.length;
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
