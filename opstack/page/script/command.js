// The opstack command that gives the same figures as the current selection.
import { timeOf } from "./selection.js";

/** @typedef {import("./scene.js").Scene} Scene */

/** @param {string} word */
const shellWord = (word) => (/^([\w/.+,:=@-]+|[{}])$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/**
 * A dot stands for a control code, and for a byte that is no character, which a name spells out.
 * @param {string} text
 */
const patternOf = (text) => `^${text.replace(/(\\x[\da-f]{2}|[^ -\uffff])|[\\^$.|?*+()[{]/g, (part, byte) => (byte ? "." : `\\${part}`))}$`;

/**
 * The words that narrow the samples, each after the pattern of those that it replaces.
 * @param {Scene} scene
 * @param {import("./data.js").Index} index
 */
function narrowingWords(scene, index) {
  const { data: { about }, facts, range, selection } = scene, [usual] = index.datasets;
  /** @type {[RegExp | null, ...string[]][]} */
  const words = [];
  if (about.event !== usual.event || about.hasWakers !== usual.hasWakers) {
    words.push([/^--(event=|wakers$)/, `--event=${about.event}`, ...(about.hasWakers ? ["--wakers"] : [])]);
  }
  if (about.domain !== null) words.push([/^domain:/, `domain:${about.domain}`]);
  if (range) {
    const limit = index.command.findLast((word) => word.startsWith("time:"))?.split("-")[1] ?? "";
    words.push([/^time:/, `time:${timeOf(range, facts.grid).replace(/-$/, `-${limit}`)}`]);
  }
  const tracks = (facts.tracks ?? []).filter((_, i) => scene.pickedTracks.includes(i));
  if (tracks.some((track) => track.tids.length)) {
    words.push([/^tid:/, `tid:${tracks.flatMap((track) => track.tids)}`]);
  } else if (tracks.length) {
    words.push([/^comm:/, `comm:${tracks.map((track) => track.comm?.replace(/[\\,*?[]/g, "\\$&"))}`]);
  }
  const drops = selection.ignore.length || selection.hide.length || index.command.some((word) => /^--(ignore|hide|exclude-symbols)=/.test(word));
  // What is dropped may have no samples in a part.
  if (words.length && drops) words.push([/^--allow-no-match$/, "--allow-no-match"]);
  if (selection.focus) words.push([/^--focus=/, `--focus=${patternOf(selection.focus)}`]);
  for (const kind of /** @type {const} */ (["ignore", "hide"])) {
    words.push([null, ...selection[kind].map((text) => `--${kind}=${patternOf(text)}`)]);
  }
  return words;
}

/**
 * @param {Scene} scene
 * @param {import("./data.js").Index} index
 * @param {string[]} viewWords
 */
export function commandOf(scene, index, viewWords) {
  const narrowing = narrowingWords(scene, index);
  const kept = index.command.filter((word) => !narrowing.some(([replaced]) => replaced?.test(word)));
  const words = ["opstack", ...kept, ...narrowing.flatMap(([, ...added]) => added), ...viewWords].map(shellWord);
  const lostFocus = scene.selection.focus && index.command.find((word) => word.startsWith("--focus="));
  return words.join(" ") + (lostFocus ? `  # the page has only the part of this that ${lostFocus} keeps` : "");
}

/**
 * The options of the views that show chains.
 * @param {Scene} scene
 */
export const treeWords = ({ selection }) => [...(selection.inverted ? ["--inverted"] : []), ...(selection.folded ? ["--fold-recursion"] : [])];

/**
 * @param {Scene} scene
 * @param {number} id
 */
export const entryWords = ({ facts: { functions } }, id) => (id < 0 ? [] : ["-i", functions[id].spellings[0] ?? functions[id].name]);
