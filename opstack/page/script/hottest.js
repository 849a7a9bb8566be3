// The answer beside the timeline: the hottest functions, the largest changes, or what the threads wait for.
import { figureCell, functionRow, rankedFunctions, rankedSites, readingOf } from "./cells.js";
import { RUNNING } from "./data.js";
import { byId, element } from "./dom.js";
import { List } from "./list.js";
import { counted } from "./words.js";

/** @typedef {import("./scene.js").Scene} Scene */

/**
 * @param {Scene} scene
 * @param {ReturnType<typeof rankedSites>[0]} site
 */
function siteRow(scene, { fn, activity, figure, waker, isIdle }) {
  const { reasons, functions } = scene.facts, title = activity === RUNNING ? undefined : counted(figure[1], "wait");
  const reason = element("span", { class: `reason${isIdle ? " idle" : ""}`, title }, reasons?.[activity]);
  const remark = `${isIdle ? " (idle)" : ""}${waker < 0 ? "" : `  woken by ${functions[waker].brief}`}`;
  return functionRow(scene, fn, [figureCell(scene, { figure: [figure[0], 0] }), reason], remark);
}

/** @param {import("./selection.js").Go} go */
export function createHottest(go) {
  const list = new List(byId("hottest-list"), "Hottest functions");
  return (/** @type {Scene} */ scene) => {
    const { reasons, comparison, functions } = scene.facts, sites = reasons ? rankedSites(scene) : null;
    const ids = sites?.map((site) => site.fn) ?? rankedFunctions(scene, "self").filter((id) => scene.selfOf(id).some(Boolean));
    byId("hottest-title").textContent = sites ? "Where the threads' time goes" : comparison ? "Largest changes" : "Hottest functions";
    byId("hottest-note").textContent = sites ? "by call site" : comparison ? "in self, and in percent of the whole base" : "by self";
    list.show({
      titles: [],
      count: ids.length,
      row: (i) => (sites ? siteRow(scene, sites[i]) : functionRow(scene, ids[i], [figureCell(scene, readingOf(scene, ids[i], "self"))])),
      choose: (i) => go({ fn: functions[ids[i]].key }),
    });
  };
}
