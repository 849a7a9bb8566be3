// What --focus, --ignore and --hide leave of the chains, and which functions a search finds.

/** @typedef {import("./data.js").Data} Data */

const [FOCUSED, IGNORED] = [1, 2];

/**
 * @typedef {object} Filtered
 * @property {boolean} isWhole
 * @property {Uint8Array} keeps From findKept().
 * @property {Int32Array} shown From findShown().
 */

/**
 * Does `^TEXT$` match the function?
 * @param {import("./data.js").Func} fn
 * @param {string} text
 */
const isCalled = (fn, text) => fn.spellings.includes(text);

/**
 * For each chain, the marks of all its functions.
 * @param {Data} data
 * @param {Uint8Array} marks For each function.
 */
export function marksOfChains({ nodes: { parent, fn, leaves } }, marks) {
  const ofChains = new Uint8Array(leaves.length);
  if (!marks.some(Boolean)) return ofChains;
  const seen = new Uint8Array(parent.length);
  for (let node = 1; node < parent.length; node++) seen[node] = seen[parent[node]] | marks[fn[node]];
  for (let chain = 0; chain < leaves.length; chain++) ofChains[chain] = seen[leaves[chain]];
  return ofChains;
}

/**
 * For each chain, 1 if --focus and --ignore keep it.
 * @param {Data} data
 * @param {import("./selection.js").Selection} selection
 */
export function findKept(data, { focus, ignore }) {
  const keeps = marksOfChains(data, Uint8Array.from(data.facts.functions, (each) =>
    (isCalled(each, focus) ? FOCUSED : 0) | (ignore.some((text) => isCalled(each, text)) ? IGNORED : 0)));
  const wanted = focus ? FOCUSED : 0;
  for (let chain = 0; chain < keeps.length; chain++) keeps[chain] = keeps[chain] === wanted ? 1 : 0;
  return keeps;
}

/**
 * For each node: itself, or if --hide drops it, the nearest one above that stays.
 * @param {Data} data
 * @param {string[]} hide
 */
export function findShown({ facts, nodes: { parent, fn } }, hide) {
  const isHidden = Uint8Array.from(facts.functions, (each) => +hide.some((text) => isCalled(each, text))), shown = new Int32Array(parent.length);
  for (let node = 1; node < parent.length; node++) shown[node] = isHidden[fn[node]] ? shown[parent[node]] : node;
  return shown;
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
