// The answer beside the timeline: the hottest functions, what changed, or what the threads wait for.
import { figureCell, functionRow, rankedFunctions, rankedSites, readingOf } from "./cells.js";
import { RUNNING } from "./data.js";
import { byId, element } from "./dom.js";
import { List } from "./list.js";
import { counted, percentOf } from "./words.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {{title: string, note: string, ids: number[], row: import("./list.js").Contents["row"]}} Answer */

const MOST_WAKERS = 3;

/** @type {(scene: Scene) => Answer} */
function answerOfWaits(scene) {
  const { reasons, functions } = scene.facts, sites = rankedSites(scene);
  return {
    title: scene.data.about.event === "wall" ? "Where the time goes" : "What it waits for",
    note: "by the program's own call",
    ids: sites.map((site) => site.fn),
    row(i) {
      const { fn, activity, figure, wakers, isIdle } = sites[i], title = activity === RUNNING ? undefined : counted(figure[1], "wait");
      const reason = element("span", { class: `reason${isIdle ? " idle" : ""}`, title }, reasons?.[activity]);
      const woken = wakers.slice(0, MOST_WAKERS).map(([id, part]) => `${functions[id].brief} ${percentOf(part[0], figure[0]).toFixed()}%`);
      const remark = `${isIdle ? " (idle)" : ""}${woken.length ? `  woken by ${woken.join(", ")}` : ""}`;
      return functionRow(scene, fn, [figureCell(scene, { figure: [figure[0], 0] }), reason], remark);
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
