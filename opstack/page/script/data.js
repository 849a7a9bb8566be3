// Reads what opstack has embedded: an index, and for each dataset its facts and its columns.

/** @typedef {[number, number]} Figure A weight; and the base's weight, or else the samples. */
/** @typedef {[number, number]} Point */
/**
 * @typedef {object} Index
 * @property {{event: string, hasWakers: boolean, domain: number | null}[]} datasets
 * @property {string} title
 * @property {string[]} command The words that chose the samples.
 * @property {number} eventsLeftOut
 * @property {number} domainsLeftOut
 */
/**
 * @typedef {object} Func
 * @property {string} name
 * @property {string} brief
 * @property {string[]} spellings What filters know it by, the one that is shown first; none for a group.
 * @property {string} image
 * @property {string} layer
 * @property {string} key It stands for the function in the address.
 * @property {boolean} [isUnknown]
 * @property {boolean} [selfChanged] By more than noise, in the whole of a comparison.
 * @property {boolean} [totalChanged]
 * @property {Figure} [self] These three come only where there are no stacks to add up.
 * @property {Figure} [total]
 * @property {boolean} [isEstimated]
 */
/** @typedef {{text: string, style?: string, frame?: number, callee?: number, self?: Figure, total?: Figure}} Row */
/** @typedef {{area: number[], fontSize: number, lines: {fn: number, text: string}[]}} Box */
/** @typedef {{caller: number, callee: number, isIndirect: boolean, label?: Point, tip: Point, curve: Point[]}} DrawnArc */
/**
 * @typedef {object} Comparison
 * @property {Figure} factors From weights to amounts.
 * @property {boolean} isOfShares
 * @property {boolean} isDifference
 * @property {boolean} hasRuns
 * @property {{fn: number, caller: number | null, verb: string, figure: Figure}[]} causes Of the whole change.
 * @property {Point[]} noise For falling weights, the least relative gap that is significant.
 */
/**
 * @typedef {object} Facts
 * @property {string[]} header
 * @property {number} firstProblem
 * @property {Figure} all
 * @property {string} unit
 * @property {number} decimals
 * @property {boolean} showsSamples
 * @property {boolean} countsSamples
 * @property {boolean} isCpuTime
 * @property {boolean} hasWaits
 * @property {boolean} hasInlines
 * @property {boolean} isFiltered On the command line.
 * @property {boolean} isEstimated
 * @property {boolean} hasEstimatedChains
 * @property {Func[]} functions
 * @property {Comparison} [comparison]
 * @property {{caller: number, callee: number, figure: Figure}[]} [arcs] Only where there are no stacks.
 * @property {string[]} [reasons] For each activity; only with waits.
 * @property {Point[]} [idleSites] Functions and activities.
 * @property {{fn: number, isOneBuild: boolean, source: Row[], asm: Row[]}[]} listings
 * @property {{size: Point, regions: {area: number[], title: string}[], boxes: Box[], arcs: DrawnArc[]}} drawing
 * @property {{from: number, cell: number, cells: number}} grid In nanoseconds.
 * @property {{label: string, tids: number[], comm: string | null}[]} [tracks]
 * @property {{from: number, fn: number | null}[]} [phases] Each with the function that sets it apart.
 * @property {Figure} periods
 * @property {number} [stateCount]
 * @property {number} frameCount
 * @property {number} chainCount
 * @property {number} nodeCount
 * @property {number} recordCount
 */
/**
 * @typedef {object} Records As in tally.h.
 * @property {Int32Array} chain
 * @property {Int32Array} tag The track, the side and the activity.
 * @property {Int32Array} cell
 * @property {Float64Array} samples
 * @property {Float64Array} weight
 * @property {Float64Array} flow
 */
/**
 * @typedef {object} Nodes The tree of all chains, parents first. Node 0 is the root, and has no frame.
 * @property {Int32Array} parent
 * @property {Int32Array} end The first node that is not below it.
 * @property {Int32Array} frame
 * @property {Int32Array} fn
 * @property {Int32Array} leaves For each chain.
 */
/**
 * @typedef {object} Data
 * @property {Index["datasets"][0]} about
 * @property {Facts} facts
 * @property {Nodes} nodes
 * @property {Int32Array} outers For each frame, the line or function that it is part of; or -1.
 * @property {Int32Array} sites For each chain of waits: the node of its call site, and that of its waker or 0.
 * @property {Records} records
 * @property {Records} states
 * @property {number} allHidden The function of the stacks that have no frame left.
 */

export const [SIDE_SHIFT, TRACK_SHIFT, ACTIVITY_MASK] = [5, 6, 31];
export const [RUNNING, PREEMPTED, BLOCKED] = [0, 1, 2];

const blocks = () => document.querySelectorAll('script[type="application/octet-stream"]');

/** @param {string} member In base64. */
async function inflate(member) {
  const packed = Uint8Array.fromBase64(member);
  const { readable, writable } = new DecompressionStream("gzip"), writer = writable.getWriter();
  const [plain] = await Promise.all([new Response(readable).arrayBuffer(), writer.write(packed), writer.close()]);
  return new Uint8Array(plain);
}

/** @param {Element} block */
async function bytesOf(block) {
  const parts = await Promise.all((block.textContent ?? "").split(" ").filter(Boolean).map(inflate));
  const bytes = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  parts.reduce((size, part) => (bytes.set(part, size), size + part.length), 0);
  return bytes;
}

/** @param {Element} block */
const jsonOf = async (block) => JSON.parse(new TextDecoder().decode(await bytesOf(block)));

class Columns {
  at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /** @param {number} count */
  next(count) {
    const { bytes } = this, numbers = new Float64Array(count);
    let { at } = this;
    for (let i = 0; i < count; i++) {
      let number = 0, scale = 1;
      for (; bytes[at] > 127; scale *= 128) number += (bytes[at++] - 128) * scale;
      numbers[i] = number + bytes[at++] * scale;
    }
    this.at = at;
    return numbers;
  }

  /** @param {number} count */
  nextSigned(count) {
    const numbers = this.next(count);
    for (let i = 0; i < count; i++) {
      const half = Math.floor(numbers[i] / 2);
      numbers[i] = numbers[i] > half * 2 ? -half : half;
    }
    return numbers;
  }
}

/**
 * @param {Columns} columns
 * @param {number} count
 * @param {Figure} periods
 * @returns {Records}
 */
function readRecords(columns, count, periods) {
  const [chain, tag, cell] = [0, 1, 2].map(() => new Int32Array(columns.next(count)));
  const samples = columns.next(count), weight = columns.nextSigned(count), flow = columns.nextSigned(count);
  for (let i = 0; i < count; i++) {
    if (i && !chain[i] && tag[i] === tag[i - 1]) cell[i] += cell[i - 1];
    if (i) chain[i] += chain[i - 1];
    weight[i] += samples[i] * periods[(tag[i] >> SIDE_SHIFT) & 1];
  }
  return { chain, tag, cell, samples, weight, flow };
}

/**
 * @param {Columns} columns
 * @param {Facts} facts
 * @param {Int32Array} functionOfFrame
 * @param {number} rootFunction
 * @returns {Nodes}
 */
function readNodes(columns, { chainCount, nodeCount }, functionOfFrame, rootFunction) {
  const dropped = columns.next(chainCount), added = columns.next(chainCount);
  const [parent, end, frame, fn] = [0, 1, 2, 3].map(() => new Int32Array(nodeCount + 1));
  const leaves = new Int32Array(chainCount);
  frame.set(columns.next(nodeCount), 1);
  end.fill(nodeCount + 1);
  fn[0] = rootFunction;
  for (let chain = 0, node = 0, next = 1; chain < chainCount; chain++) {
    for (let i = 0; i < dropped[chain]; i++, node = parent[node]) end[node] = next;
    for (let i = 0; i < added[chain]; i++, node = next++) {
      parent[next] = node;
      fn[next] = functionOfFrame[frame[next]];
    }
    leaves[chain] = node;
  }
  return { parent, end, frame, fn, leaves };
}

/**
 * @param {Float64Array} distances Two for each chain, from its leaf.
 * @param {Nodes} nodes
 */
function findSites(distances, { parent, leaves }) {
  return Int32Array.from(distances, (distance, i) => {
    let node = i % 2 && !distance ? 0 : leaves[i >> 1];
    for (let step = i % 2; step < distance; step++) node = parent[node];
    return node;
  });
}

/**
 * Gives each its key, and the short name that opstack leaves out if it is the whole one.
 * @param {Func[]} functions
 */
function completeNames(functions) {
  const namesakes = new Map();
  for (const fn of functions) {
    fn.brief ??= fn.name;
    const key = `${fn.brief} in ${fn.image}`, count = (namesakes.get(key) ?? 0) + 1;
    namesakes.set(key, count);
    fn.key = count > 1 ? `${key} ${count}` : key;
  }
}

/** @returns {Promise<Index>} */
export const readIndex = () => jsonOf(blocks()[blocks().length - 1]);

/**
 * @param {Index} index
 * @param {number} number
 * @returns {Promise<Data>}
 */
export async function readData(index, number) {
  /** @type {[Facts, Uint8Array]} */
  const [facts, bytes] = await Promise.all([jsonOf(blocks()[2 * number]), bytesOf(blocks()[2 * number + 1])]);
  const { functions } = facts, name = "[hidden]", columns = new Columns(bytes);
  if (!functions.some((fn) => fn.name === name && !fn.image)) {
    functions.push({ name, brief: name, spellings: [], image: "", layer: "none", key: name });
  }
  completeNames(functions);
  const allHidden = functions.findIndex((fn) => fn.name === name && !fn.image);
  const states = readRecords(columns, facts.stateCount ?? 0, [0, 0]);
  const functionOfFrame = new Int32Array(columns.next(facts.frameCount));
  const outers = new Int32Array(columns.next(facts.frameCount)).map((outer) => outer - 1);
  const nodes = readNodes(columns, facts, functionOfFrame, allHidden);
  const sites = findSites(columns.next(facts.reasons ? 2 * facts.chainCount : 0), nodes);
  const records = readRecords(columns, facts.recordCount, facts.periods);
  return { about: index.datasets[number], facts, nodes, outers, sites, records, states, allHidden };
}
