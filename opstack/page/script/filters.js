// What --focus, --ignore and --hide leave of the chains, and which functions a search finds.

/** @typedef {import("./data.js").Data} Data */

export const [FOCUSED, IGNORED, HIDDEN] = [1, 2, 4];

/**
 * @typedef {object} Filtered
 * @property {boolean} isWhole
 * @property {Uint8Array} keeps For each chain.
 * @property {Int32Array} shown For each node: itself, or if it is hidden the nearest one above that is not.
 */

/**
 * Does `^TEXT$` match the function?
 * @param {import("./data.js").Func} fn
 * @param {string} text
 */
export const isCalled = (fn, text) => fn.fullText === text || fn.briefText === text;

/**
 * For each node, the marks of all functions from the root to it.
 * @param {Data} data
 * @param {Uint8Array} marks For each function.
 */
export function marksOnPaths({ nodes: { parent, fn } }, marks) {
  const seen = new Uint8Array(parent.length);
  for (let node = 1; node < parent.length; node++) seen[node] = seen[parent[node]] | marks[fn[node]];
  return seen;
}

/**
 * @param {Data} data
 * @param {import("./selection.js").Selection} selection
 * @returns {Filtered}
 */
export function applyFilters(data, { focus, ignore, hide }) {
  const { parent, fn, leaves } = data.nodes;
  const marks = Uint8Array.from(data.facts.functions, (each) =>
    (!focus || isCalled(each, focus) ? FOCUSED : 0) |
    (ignore.some((text) => isCalled(each, text)) ? IGNORED : 0) |
    (hide.some((text) => isCalled(each, text)) ? HIDDEN : 0));
  const seen = marksOnPaths(data, marks), keeps = new Uint8Array(leaves.length), shown = new Int32Array(parent.length);
  for (let chain = 0; chain < leaves.length; chain++) keeps[chain] = +((seen[leaves[chain]] & ~HIDDEN) === FOCUSED);
  for (let node = 1; node < parent.length; node++) shown[node] = marks[fn[node]] & HIDDEN ? shown[parent[node]] : node;
  return { isWhole: !focus && !ignore.length && !hide.length, keeps, shown };
}

/**
 * For each function, 1 if it matches. A term in lower case matches either case.
 * @param {Data} data
 * @param {string} term
 */
export function findMatches({ facts }, term) {
  const ignoresCase = term === term.toLowerCase();
  /** @type {RegExp | null} */
  let pattern = null;
  try {
    pattern = new RegExp(term, ignoresCase ? "i" : "");
  } catch {
    // Half a pattern, or a name such as operator[ that is none, is plain text.
  }
  /** @param {string} text */
  const matches = (text) => (ignoresCase ? text.toLowerCase() : text).includes(term) || pattern?.test(text);
  return Uint8Array.from(facts.functions, (fn) => (matches(fn.brief) || fn.name === term ? 1 : 0));
}
