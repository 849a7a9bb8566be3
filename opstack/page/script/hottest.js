// The answer beside the timeline: the hottest functions, what changed, or what the threads wait for.
import { figureCell, functionRow, rankedFunctions, rankedSites, readingOf } from "./cells.js";
import { RUNNING } from "./data.js";
import { byId, element } from "./dom.js";
import { List } from "./list.js";
import { counted } from "./words.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {{title: string, note: string, ids: number[], row: import("./list.js").Contents["row"]}} Answer */

const LEAST_OF_WAKER = 0.15;

/**
 * Below each site come the calls that ended much of its waiting.
 * @type {(scene: Scene) => Answer}
 */
function answerOfWaits(scene) {
  const rows = rankedSites(scene).flatMap(({ fn, activity, figure, wakers, isIdle }) => [
    { fn, figure, reason: scene.facts.reasons?.[activity], isFaint: isIdle, isCounted: activity !== RUNNING, remark: isIdle ? " (idle)" : "" },
    ...wakers.filter(([, part]) => part[0] >= figure[0] * LEAST_OF_WAKER).map(([waker, part]) =>
      ({ fn: waker, figure: part, reason: "↳ woken by", isFaint: true, isCounted: true, remark: "" })),
  ]);
  return {
    title: scene.data.about.event === "wall" ? "Where the time goes" : "What it waits for",
    note: "by the program's own call",
    ids: rows.map(({ fn }) => fn),
    row(i) {
      const { fn, figure, reason, isFaint, isCounted, remark } = rows[i], title = isCounted ? counted(figure[1], "wait") : undefined;
      const cells = [figureCell(scene, { figure: [figure[0], 0] }), element("span", { class: `reason${isFaint ? " faint" : ""}`, title }, reason)];
      return functionRow(scene, fn, cells, remark);
    },
  };
}

/**
 * opstack finds the causes of a change, so only the whole of a comparison has them.
 * @type {(scene: Scene) => Answer}
 */
function answerOfSelfs(scene) {
  const { comparison, functions } = scene.facts, causes = (scene.isWhole && comparison?.causes) || [];
  const ids = [...causes.map(({ fn }) => fn), ...rankedFunctions(scene, "self").filter((id) => scene.selfOf(id).some(Boolean))];
  return {
    title: comparison ? "What changed" : "Hottest functions",
    note: comparison ? "in percent of the whole base" : "by self",
    ids,
    row(i) {
      if (i >= causes.length) return functionRow(scene, ids[i], [figureCell(scene, readingOf(scene, ids[i], "self"))], comparison && "  in itself");
      const { caller, verb, figure } = causes[i], remark = `  ${verb}${caller === null ? "" : `, under ${functions[caller].brief}`}`;
      return functionRow(scene, ids[i], [figureCell(scene, { figure, verdict: true })], remark);
    },
  };
}

/** @param {import("./selection.js").Go} go */
export function createHottest(go) {
  const list = new List(byId("hottest-list"), "Hottest functions");
  return (/** @type {Scene} */ scene) => {
    const { title, note, ids, row } = scene.facts.reasons ? answerOfWaits(scene) : answerOfSelfs(scene);
    byId("hottest-title").textContent = title;
    byId("hottest-note").textContent = note;
    list.show({ titles: [], count: ids.length, row, choose: (i) => go({ fn: scene.facts.functions[ids[i]].key }) });
  };
}
