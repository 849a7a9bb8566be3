// The call graph. Graphviz has laid it out for the whole dataset, and its figures follow the selection.
import { readingInWords, readingOf } from "./cells.js";
import { byId, refill, shape } from "./dom.js";
import { figureAt, sumOf } from "./sums.js";
import { changeOf, classOfTrend, inPercent, partsInWords, percentOf, signOfTrend, trendOf } from "./words.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {import("./cells.js").Reading} Reading */

/** A graph that would be smaller to fit, scrolls. */
const [LEAST_SCALE, MOST_SCALE] = [0.8, 1.3];

/** @param {number[]} area */
const rectangle = ([x, y, width, height]) => shape("rect", { x, y, width, height, rx: 4 });

/**
 * @param {Scene} scene
 * @param {Reading} reading
 */
function briefly(scene, { figure, verdict, isEstimated }) {
  const sign = scene.facts.comparison ? signOfTrend(trendOf(scene, figure, verdict)) : "";
  return `${sign}${isEstimated ? "~" : ""}${partsInWords(scene, figure, scene.sums.all)[1]}`;
}

/**
 * In percent of the whole; in a comparison, its change beyond noise.
 * @param {Scene} scene
 * @param {Reading} reading
 */
function heatOf(scene, { figure, verdict }) {
  if (!scene.facts.comparison) return Math.min(percentOf(figure[0], scene.sums.all[0]), 100);
  return Math.abs(trendOf(scene, figure, verdict) * changeOf(scene, figure));
}

/**
 * The function whose figures a box has. The others only pass the call on.
 * @param {import("./data.js").Box} box
 */
const ownerOf = ({ lines }) => lines[lines.length - 1].fn;

/**
 * @param {Scene} scene
 * @param {import("./data.js").Box} box
 * @param {number} hottest
 * @param {import("./selection.js").Go} go
 */
function drawBox(scene, box, hottest, go) {
  const { area, fontSize, lines } = box, { functions } = scene.facts, [x, y, width, height] = area;
  const total = readingOf(scene, ownerOf(box), "total"), self = readingOf(scene, ownerOf(box), "self"), hasSelf = self.figure.some(Boolean);
  const figures = [`total ${briefly(scene, total)}`, ...(hasSelf ? [`self ${briefly(scene, self)}`] : [])];
  const count = lines.length + figures.length, step = Math.min(fontSize * 1.2, height / count);
  /** @param {number} i */
  const place = (i) => ({ x: x + width / 2, y: y + height / 2 + (i - (count - 1) / 2) * step });
  const classes = ["box"];
  if (lines.some(({ fn }) => fn === scene.chosen)) classes.push("chosen");
  if (!lines.some(({ fn }) => scene.totalOf(fn).some(Boolean))) classes.push("absent");
  const names = lines.map(({ fn, text }, i) => {
    const marks = `${fn === scene.chosen ? "chosen" : ""} ${scene.matches?.[fn] ? "match" : ""}`;
    const about = ["total", "self"].map((kind) => `${kind} ${readingInWords(scene, readingOf(scene, fn, kind))}`);
    return shape("text", { ...place(i), class: marks, "data-fn": fn }, text, shape("title", {}, [functions[fn].name, ...about].join("\n")));
  });
  const isWaker = functions[ownerOf(box)].layer === "waker";
  const outline = isWaker ? shape("ellipse", { cx: x + width / 2, cy: y + height / 2, rx: width / 2, ry: height / 2 }) : rectangle(area);
  const drawn = shape("g", { class: classes.join(" "), "font-size": fontSize, tabindex: 0, role: "button" },
    outline, ...names, ...figures.map((text, i) => shape("text", place(lines.length + i), text)));
  const kind = scene.facts.comparison ? classOfTrend(trendOf(scene, self.figure, self.verdict)) : functions[ownerOf(box)].layer;
  drawn.style.setProperty("--tint", `var(--frame-${kind}, var(--frame-none))`);
  drawn.style.setProperty("--heat", `${100 * Math.sqrt(heatOf(scene, self) / hottest)}%`);
  drawn.addEventListener("click", ({ target }) => go({ fn: functions[Number(/** @type {SVGElement} */ (target).dataset.fn ?? ownerOf(box))].key }));
  drawn.addEventListener("keydown", ({ key }) => {
    const next = (lines.findIndex(({ fn }) => fn === scene.chosen) + 1) % lines.length;
    if (key === "Enter") go({ fn: functions[lines[next].fn].key });
  });
  return drawn;
}

/**
 * @param {Scene} scene
 * @param {import("./data.js").DrawnArc} arc
 * @param {import("./data.js").Figure} figure
 */
function drawArc(scene, { caller, callee, isIndirect, curve, tip, label }, figure) {
  const reading = { figure, isEstimated: scene.isEstimated || (isIndirect && scene.facts.hasEstimatedChains) };
  const [x, y] = curve[curve.length - 1], [across, along] = [(y - tip[1]) * 0.45, (tip[0] - x) * 0.45], hasSamples = figure.some(Boolean);
  const classes = ["arc", scene.facts.comparison && classOfTrend(trendOf(scene, figure)), isIndirect && "indirect", !hasSamples && "absent",
    [caller, callee].some((fn) => scene.facts.functions[fn].layer === "waker") && "waking"];
  const width = 1 + 4 * Math.sqrt(Math.min(percentOf(figure[0], scene.sums.all[0]), 100) / 100);
  return shape("g", { class: classes.filter(Boolean).join(" "), "data-ends": `${caller} ${callee}`, "data-figure": figure.join(" ") },
    shape("title", {}, readingInWords(scene, reading)),
    shape("path", { d: `M${curve[0]}C${curve.slice(1).join(" ")}`, "stroke-width": width }),
    shape("polygon", { points: `${tip} ${x + across},${y + along} ${x - across},${y - along}` }),
    label && hasSamples && shape("text", { x: label[0], y: label[1] }, briefly(scene, reading)));
}

/**
 * @param {import("./selection.js").Go} go
 * @returns {import("./dom.js").View}
 */
export function createGraph(go) {
  const area = byId("graph");
  return {
    show(scene) {
      const { drawing } = scene.facts, [width, height] = drawing.size;
      const arcs = scene.remember("drawn arcs", scene.sumsKey, () => scene.sums.ofDrawnArcs(drawing));
      const hottest = drawing.boxes.reduce((most, box) => Math.max(most, heatOf(scene, readingOf(scene, ownerOf(box), "self"))), 0.01);
      const scale = Math.min(Math.max(Math.min((area.offsetWidth - 16) / width, (area.offsetHeight - 4) / height), LEAST_SCALE), MOST_SCALE);
      refill(area, [shape("svg", { viewBox: `-2 -2 ${width + 4} ${height + 4}`, width: width * scale, height: height * scale },
        ...drawing.regions.map(({ area: box, title }) =>
          shape("g", { class: "region" }, rectangle(box), shape("text", { x: box[0] + 8, y: box[1] + 12 }, title))),
        ...drawing.arcs.map((arc, i) => drawArc(scene, arc, figureAt(arcs, i))),
        ...drawing.boxes.map((box) => drawBox(scene, box, hottest, go)))]);
    },
    words: () => ["-o", "hot.svg"],
    caption(scene) {
      const [drawn] = sumOf(scene.facts.drawing.boxes.flatMap(({ lines }) => lines.map(({ fn }) => scene.selfOf(fn))));
      const rest = scene.isWhole ? "dashed arcs skip the others" : "the command below lays out a graph for this selection";
      return `These functions have ${inPercent(percentOf(drawn, scene.sums.all[0]))} of the self; ${rest}`;
    },
  };
}
