// Adds up the records: by chain for a range of time, and by cell for the timeline.
import { ACTIVITY_MASK, RUNNING, SIDE_SHIFT, TRACK_SHIFT } from "./data.js";

/** @typedef {import("./data.js").Records} Records */
/**
 * @typedef {object} Cut Which records count.
 * @property {import("./selection.js").Cells | null} range
 * @property {Uint8Array} picked For each track.
 * @property {Uint8Array} keeps For each chain.
 */

/**
 * @param {Records} records
 * @param {number} i
 * @param {number} first
 * @param {number} end
 * @param {number} length Of a cell.
 */
function weightWithin(records, i, first, end, length) {
  const cell = records.cell[i];
  if (cell >= end) return 0;
  return cell < first ? records.flow[i] * length * (end - first) : records.weight[i] + records.flow[i] * length * (end - cell - 1);
}

/**
 * For each track, how long it ran within RANGE beyond what its samples stand for.
 * @param {import("./data.js").Data} data
 * @param {import("./selection.js").Cells} range
 */
function unsampledTimes({ facts, states, records }, { first, end }) {
  const times = new Float64Array(facts.tracks?.length ?? 1);
  for (const [list, sign] of /** @type {const} */ ([[states, 1], [records, -1]])) {
    for (let i = 0; i < list.tag.length; i++) {
      if ((list.tag[i] & ACTIVITY_MASK) !== RUNNING) continue;
      times[list.tag[i] >> TRACK_SHIFT] += sign * weightWithin(list, i, first, end, facts.grid.cell);
    }
  }
  return times;
}

/**
 * Each record's weight within the cut; and its samples, of which a wait is one wherever it reaches.
 * @param {import("./data.js").Data} data
 * @param {Cut} cut
 * @param {Float64Array} weights
 * @param {Float64Array} samples
 */
export function cutRecords(data, { range, picked, keeps }, weights, samples) {
  const { records, facts } = data, { cell: length, cells } = facts.grid, { first, end } = range ?? { first: 0, end: cells };
  const unsampled = range && facts.hasWaits ? unsampledTimes(data, range) : null;
  for (let i = 0; i < weights.length; i++) {
    const cell = records.cell[i], track = records.tag[i] >> TRACK_SHIFT;
    if (!picked[track] || !keeps[records.chain[i]]) {
      weights[i] = samples[i] = 0;
    } else if (cell < cells) {
      weights[i] = weightWithin(records, i, first, end, length);
      samples[i] = cell < first ? records.flow[i] : cell < end ? records.samples[i] : 0;
    } else if (unsampled) {
      weights[i] = Math.max(0, Math.min(unsampled[track], facts.isFiltered ? records.weight[i] : Infinity));
      samples[i] = +(weights[i] > 0);
      unsampled[track] -= weights[i];
    } else {
      weights[i] = records.weight[i];
      samples[i] = records.samples[i];
    }
  }
}

/**
 * Adds the VALUES of one SIDE's records to their chains.
 * @param {Records} records
 * @param {Float64Array} values
 * @param {number} side
 * @param {Float64Array} sums
 */
export function addToChains({ chain, tag }, values, side, sums) {
  for (let i = 0; i < values.length; i++) if (((tag[i] >> SIDE_SHIFT) & 1) === side) sums[chain[i]] += values[i];
}

/**
 * The weight in each cell of each of COUNT lanes.
 * @param {Records} records
 * @param {import("./data.js").Facts["grid"]} grid
 * @param {number} count
 * @param {(tag: number) => number} laneOf
 * @param {Uint8Array} keeps For each chain.
 */
export function spreadOverCells(records, { cell: length, cells }, count, laneOf, keeps) {
  const weights = new Float64Array(count * cells), flows = new Float64Array(count * cells);
  for (let i = 0; i < records.cell.length; i++) {
    if (records.cell[i] === cells || !keeps[records.chain[i]]) continue;
    const at = laneOf(records.tag[i]) * cells + records.cell[i];
    weights[at] += records.weight[i];
    flows[at] += records.flow[i];
  }
  for (let at = 0, flow = 0; at < weights.length; flow += flows[at++]) weights[at] += flow * length;
  return Array.from({ length: count }, (_, lane) => weights.subarray(lane * cells, (lane + 1) * cells));
}
