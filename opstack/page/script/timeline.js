// The timeline: a track for each thread, or for each side of a comparison. A drag selects a range of time.
import { ACTIVITY_MASK, BLOCKED, PREEMPTED, RUNNING, SIDE_SHIFT, TRACK_SHIFT } from "./data.js";
import { button, byId, element, palette, refill, span, startDrawing } from "./dom.js";
import { marksOfChains } from "./filters.js";
import { spreadOverCells } from "./records.js";
import { cellsOf, secondsAt, timeOf, toggled } from "./selection.js";
import { inUnit } from "./words.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {import("./selection.js").Cells} Cells */

const [STATES, STRIP_PART, LEAST_TRACK, MOST_TRACK, TICK_ROOM, LEAST_DRAG] = [3, 0.35, 20, 72, 70, 3];

/** @param {Scene} scene */
const trackLabels = ({ facts }) => facts.tracks?.map((track) => track.label) ?? ["New", "Base"];

/**
 * For each track, the weight in each cell of the chains that KEEPS has.
 * @param {Scene} scene
 * @param {Uint8Array} keeps
 */
function activityOf(scene, keeps) {
  const shift = scene.facts.comparison ? SIDE_SHIFT : TRACK_SHIFT;
  return spreadOverCells(scene.data.records, scene.facts.grid, trackLabels(scene).length, (tag) => tag >> shift, keeps);
}

/**
 * The same for the stacks through what the search finds, or else through the chosen function; or null.
 * @param {Scene} scene
 */
function markedActivity(scene) {
  const { chosen, matches, data, filtered } = scene;
  if (!matches && chosen < 0) return null;
  const key = [scene.selection.search || chosen];
  const marked = scene.remember("marked chains", key, () =>
    marksOfChains(data, matches ?? Uint8Array.from(data.facts.functions, (_, id) => +(id === chosen))));
  return scene.remember("marked", [scene.keptKey, key], () => {
    const keeps = marked.slice();
    for (let chain = 0; chain < keeps.length; chain++) keeps[chain] &= filtered.keeps[chain];
    return activityOf(scene, keeps);
  });
}

/**
 * The mean of the CELLS in each of COUNT columns.
 * @param {Float64Array} cells
 * @param {number} count
 */
function inColumns(cells, count) {
  const means = new Float64Array(count), step = cells.length / count;
  for (let column = 0; column < count; column++) {
    const from = column * step, to = from + step;
    for (let cell = Math.floor(from); cell < Math.min(to, cells.length); cell++) {
      means[column] += (cells[cell] * (Math.min(to, cell + 1) - Math.max(from, cell))) / step;
    }
  }
  return means;
}

/**
 * Columns that are shorter than a few periods of a clock would show gaps where there are none.
 * @param {Scene} scene
 * @param {number} width
 */
function columnCount({ facts: { grid, isCpuTime, periods } }, width) {
  const finest = isCpuTime && periods[0] ? (grid.cells * grid.cell) / (4 * periods[0]) : Infinity;
  return Math.max(1, Math.floor(Math.min(width / 2, grid.cells, Math.max(finest, 20))));
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Float64Array} columns
 * @param {{width: number, bottom: number, height: number, full: number}} track
 */
function drawBars(pen, columns, { width, bottom, height, full }) {
  const step = width / columns.length;
  pen.beginPath();
  pen.moveTo(0, bottom);
  columns.forEach((weight, i) => {
    const y = bottom - (weight > full * 1e-9 ? Math.max(1, Math.min(weight / full, 1) * height) : 0);
    pen.lineTo(i * step, y);
    pen.lineTo((i + 1) * step, y);
  });
  pen.lineTo(width, bottom);
  pen.fill();
}

/**
 * Running is a solid band, preempted a broken one, and blocked a line.
 * @param {CanvasRenderingContext2D} pen
 * @param {(name: string) => string} colour
 * @param {Float64Array[]} states
 * @param {{width: number, top: number, strip: number}} place
 */
function drawStates(pen, colour, states, { width, top, strip }) {
  const step = 3, columns = states.map((cells) => inColumns(cells, Math.floor(width / step))), stretch = width / columns[0].length;
  columns[RUNNING].forEach((running, i) => {
    const preempted = columns[PREEMPTED][i], all = running + preempted + columns[BLOCKED][i];
    if (all < 1) return;
    pen.fillStyle = colour("faint");
    pen.fillRect(i * stretch, top + strip - 1, stretch, 1);
    const isPreempted = preempted > running, part = Math.max(running, preempted) / all, height = part > 0.02 ? Math.max(2, strip * part) : 0;
    pen.fillStyle = colour(isPreempted ? "preempted" : "running");
    pen.fillRect(i * stretch, top + strip - height, isPreempted ? stretch - 1.2 : stretch + 0.5, height);
  });
}

/** @type {(columns: Float64Array) => number} */
const peakOf = (columns) => columns.reduce((most, weight) => Math.max(most, weight), 0);

/**
 * @param {Scene} scene
 * @param {number} width
 * @param {number} trackHeight
 */
function drawTracks(scene, width, trackHeight) {
  const { facts, data } = scene, count = trackLabels(scene).length, columns = columnCount(scene, width), colour = palette();
  const pen = startDrawing(byId("activity"), width, count * trackHeight);
  const states = facts.stateCount ? scene.remember("states", [], () => spreadOverCells(data.states, facts.grid, count * STATES,
    (tag) => (tag >> TRACK_SHIFT) * STATES + (tag & ACTIVITY_MASK), Uint8Array.of(1))) : null;
  const lanes = scene.remember("activity", scene.keptKey, () => activityOf(scene, scene.filtered.keeps)).map((cells) => inColumns(cells, columns));
  const marked = markedActivity(scene), isPool = lanes.map((_, i) => (facts.tracks?.[i].tids.length ?? 0) > 1);
  // A full bar is one busy thread, or a pool's peak.
  const busiest = facts.tracks && (facts.isCpuTime || facts.hasWaits) ? facts.grid.cell : Math.max(...lanes.filter((_, i) => !isPool[i]).map(peakOf));
  lanes.forEach((lane, i) => {
    const strip = states ? Math.round(trackHeight * STRIP_PART) : 0, bottom = (i + 1) * trackHeight - strip - 1;
    const track = { width, bottom, height: trackHeight - strip - 4, full: Math.max(busiest, isPool[i] ? peakOf(lane) : 0) };
    pen.globalAlpha = !scene.pickedTracks.length || scene.pickedTracks.includes(i) ? 1 : 0.3;
    pen.fillStyle = colour("line");
    pen.fillRect(0, bottom + strip, width, 1);
    pen.fillStyle = colour(facts.hasWaits ? "bar" : "activity");
    drawBars(pen, lane, track);
    pen.fillStyle = colour("marked");
    if (marked) drawBars(pen, inColumns(marked[i], columns), track);
    if (states) drawStates(pen, colour, states.slice(i * STATES, (i + 1) * STATES), { width, top: bottom + 1, strip: strip - 1 });
  });
}

/**
 * @param {HTMLElement} made
 * @param {number} first
 * @param {number | null} end
 * @param {number} cells
 */
function placedAt(made, first, end, cells) {
  Object.assign(made.style, { left: `${(100 * first) / cells}%`, width: end === null ? "" : `${(100 * (end - first)) / cells}%` });
  return made;
}

/**
 * @param {Scene} scene
 * @param {number} width
 * @param {import("./selection.js").Go} go
 */
function drawAxis({ facts: { grid, functions, phases = [] } }, width, go) {
  const least = (grid.cells * grid.cell * TICK_ROOM) / width, power = 10 ** Math.floor(Math.log10(least)), marks = [];
  const step = power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10) / grid.cell;
  for (let cell = 0; cell < grid.cells - step / 2; cell += step) marks.push(placedAt(span("", `${secondsAt(cell, grid)} s`), cell, null, grid.cells));
  const edges = [...phases.map(({ from }) => Math.round((from - grid.from) / grid.cell)), grid.cells];
  for (let i = 0; phases.length > 1 && i < phases.length; i++) {
    const time = timeOf({ first: edges[i], end: edges[i + 1] }, grid), letter = String.fromCharCode(65 + i);
    const name = functions[phases[i].fn ?? -1]?.brief, title = `Select phase ${letter}${name ? `, mostly under ${name}` : ""}`;
    marks.push(placedAt(button({ title }, () => go({ time }), letter, name && span("faint", ` ${name}`)), edges[i], edges[i + 1], grid.cells));
  }
  refill(byId("axis"), marks);
  byId("cell").textContent = `In steps of ${inUnit("nanoseconds", grid.cell).replace(/\.0+ /, " ")}`;
}

/**
 * @param {Scene} scene
 * @param {import("./selection.js").Go} go
 */
function drawNames(scene, go) {
  const picked = trackLabels(scene).filter((_, i) => scene.pickedTracks.includes(i));
  refill(byId("track-names"), trackLabels(scene).map((label) => button(
    { "aria-pressed": picked.includes(label), title: label, disabled: scene.facts.tracks ? undefined : "" },
    ({ ctrlKey, shiftKey, metaKey }) =>
      go({ thread: toggled(ctrlKey || shiftKey || metaKey || picked.length === 1 && picked[0] === label ? picked : [], label) }),
    span("", label))));
  /** @type {[string, string | false][]} */
  const keys = [["waits", scene.facts.hasWaits && scene.data.about.event],
    ["marked", scene.matches ? "matches" : scene.chosen >= 0 && "chosen function"],
    ...["running", "preempted", "blocked"].map((state) => /** @type {[string, string | false]} */ ([state, !!scene.facts.stateCount && state]))];
  refill(byId("legend"), keys.flatMap(([classes, text]) => (text ? [element("i", { class: classes }), text] : [])));
}

class Timeline {
  /** @type {Scene | undefined} */
  scene;
  /** @type {number | null} Where a drag began, in pixels. */
  anchor = null;
  lanes = byId("lanes");
  fields = ["from", "to"].map((id) => /** @type {HTMLInputElement} */ (byId(id)));

  /** @param {import("./selection.js").Go} go */
  constructor(go) {
    this.go = go;
    this.lanes.addEventListener("pointerdown", (event) => {
      this.anchor = event.button ? null : event.clientX;
      this.lanes.setPointerCapture(event.pointerId);
    });
    this.lanes.addEventListener("pointermove", (event) => this.anchor === null || this.showRange(this.draggedTo(event)));
    this.lanes.addEventListener("pointerup", (event) => this.anchor === null || this.select(this.draggedTo(event)));
    this.lanes.addEventListener("pointercancel", () => this.select(this.scene?.range ?? null));
    this.lanes.addEventListener("keydown", (event) => this.press(event));
    const typed = () => this.fields.map(({ value }) => value && Math.max(0, +value).toFixed(9)).join("-");
    for (const field of this.fields) field.addEventListener("change", () => this.select(cellsOf(typed(), this.grid)));
  }

  get grid() {
    return this.scene?.facts.grid ?? { from: 0, cell: 1, cells: 1 };
  }

  /** @param {Scene} scene */
  show(scene) {
    this.scene = scene;
    byId("timeline").hidden = !this.grid.cells;
    if (!this.grid.cells) return;
    const height = Math.floor(Math.min(Math.max(byId("tracks").clientHeight / trackLabels(scene).length, LEAST_TRACK), MOST_TRACK));
    const width = this.lanes.clientWidth;
    byId("timeline").style.setProperty("--track", `${height}px`);
    drawNames(scene, this.go);
    drawAxis(scene, width, this.go);
    drawTracks(scene, width, height);
    this.showRange(scene.range);
  }

  /** @param {Cells | null} range */
  showRange(range) {
    const { grid } = this, { first, end } = range ?? { first: 0, end: grid.cells };
    placedAt(byId("range"), first, end, grid.cells).hidden = !range;
    [first, end].forEach((cell, i) => Object.assign(this.fields[i], { value: secondsAt(cell, grid), step: grid.cell / 1e9 }));
  }

  /**
   * A click is no range.
   * @param {PointerEvent} event
   */
  draggedTo({ clientX }) {
    const anchor = this.anchor ?? clientX, { left, width } = this.lanes.getBoundingClientRect(), { cells } = this.grid;
    const [first, end] = [anchor, clientX].map((x) => Math.round(Math.min(Math.max((x - left) / width, 0), 1) * cells)).sort((a, b) => a - b);
    return Math.abs(clientX - anchor) < LEAST_DRAG || first === end ? null : { first, end };
  }

  /**
   * @param {Cells | null} range
   * @param {boolean} [replaces]
   */
  select(range, replaces) {
    this.anchor = null;
    this.go({ time: range ? timeOf(range, this.grid) : "" }, replaces);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const direction = ["ArrowLeft", "", "ArrowRight"].indexOf(event.key) - 1, { cells } = this.grid, range = this.scene?.range;
    if (Math.abs(direction) !== 1 || event.altKey) return;
    event.preventDefault();
    const step = direction * Math.ceil(cells / 50), { first, end } = range ?? { first: 0, end: Math.ceil(cells / 10) };
    const shift = range && !event.shiftKey ? Math.min(Math.max(step, -first), cells - end) : 0;
    this.select({ first: first + shift, end: event.shiftKey ? Math.max(first + 1, end + step) : end + shift }, !!range);
  }
}

/** @param {import("./selection.js").Go} go */
export function createTimeline(go) {
  const timeline = new Timeline(go);
  return (/** @type {Scene} */ scene) => timeline.show(scene);
}
