// The flame graph, with its roots at the top. Only the rows in sight are drawn.
import { followPath, pathOf } from "./branches.js";
import { readingInWords } from "./cells.js";
import { treeWords } from "./command.js";
import { byId, palette, showTip, startDrawing } from "./dom.js";
import { changeOf, classOfTrend, inPercent, signOfTrend, trendOf } from "./words.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {{branch: import("./branches.js").Branch, x: number, width: number}} Frame */

const [FRAME_HEIGHT, LEAST_WIDTH, LEAST_FOR_CHILDREN, LEAST_FOR_TEXT, LEAST_FOR_CHANGE, PADDING] = [19, 0.7, 2, 24, 120, 4];
const [TRUNK_PART, TRUNK_ENDS, THIN_HEIGHT] = [0.85, 4, 4];

/**
 * The frames of each row, from left to right.
 * @param {Scene} scene
 * @param {import("./branches.js").Branch} zoomed
 * @param {number} width
 */
function layOutFrames({ branches }, zoomed, width) {
  /** @type {Frame[][]} */
  const rows = [];
  for (let branch = /** @type {typeof zoomed | null} */ (zoomed); branch; branch = branch.parent) rows[branch.depth] = [{ branch, x: 0, width }];
  const scale = width / branches.extentOf(zoomed.total);
  for (let depth = zoomed.depth; depth < rows.length; depth++) {
    for (let { branch, x, width: room } of rows[depth]) {
      for (const child of room < LEAST_FOR_CHILDREN ? [] : branches.childrenOf(branch)) {
        const frame = { branch: child, x, width: branches.extentOf(child.total) * scale };
        if (!(frame.width >= LEAST_WIDTH)) break;
        (rows[depth + 1] ??= []).push(frame);
        x += frame.width;
      }
    }
  }
  return rows;
}

/**
 * Where each row starts, and then where the last ends. A long trunk would push all that is of interest out of
 * sight, so its middle rows are thin.
 * @param {Frame[][]} rows
 * @param {number} room
 */
function topsOf(rows, room) {
  const trunk = rows.findLastIndex((row) => row.some(({ width }) => width >= rows[0][0].width * TRUNK_PART)) + 1;
  const excess = trunk - 2 * TRUNK_ENDS, thin = trunk * FRAME_HEIGHT > room * 0.6 ? Math.min(THIN_HEIGHT, room / 4 / excess) : FRAME_HEIGHT;
  const tops = [0];
  rows.forEach((_, depth) => tops.push(tops[depth] + (depth < TRUNK_ENDS || depth >= trunk - TRUNK_ENDS ? FRAME_HEIGHT : thin)));
  return tops;
}

/**
 * Where room is short, a function says more than its namespace.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} name
 * @param {number} room
 */
function fitName(pen, name, room) {
  /** @param {string} text */
  const fits = (text) => pen.measureText(text).width <= room;
  while (!fits(name) && /::./.test(name)) name = name.slice(name.indexOf("::") + 2);
  if (fits(name)) return name;
  const letters = Array.from(name.slice(0, room));
  letters.length = Math.min(letters.length, Math.ceil((room * name.length) / pen.measureText(name).width));
  while (letters.length && !fits(`${letters.join("")}…`)) letters.pop();
  return letters.length > 1 ? `${letters.join("")}…` : "";
}

/**
 * A frame's colour, and the sign that says the same in a comparison.
 * @param {Scene} scene
 * @param {Frame} frame
 * @param {number} largest Of the changes.
 */
function lookOf(scene, { branch: { fn, total }, width }, largest) {
  const trend = trendOf(scene, total), change = trend && Math.abs(changeOf(scene, total));
  if (trend) {
    const sign = `${signOfTrend(trend)}${width > LEAST_FOR_CHANGE ? inPercent(change) : ""} `;
    return { kind: classOfTrend(trend), strength: 0.35 + 0.65 * Math.sqrt(change / largest), sign };
  }
  // Neighbours differ a little, and a function has the same shade wherever it is.
  const kind = fn < 0 || scene.facts.comparison ? "none" : scene.facts.functions[fn].layer;
  return { kind, strength: 1 - 0.3 * ((Math.max(fn, 0) * 0.618) % 1), sign: "" };
}

class Flame {
  /** @type {Frame[][]} */
  rows = [];
  tops = [0];
  /** @type {Frame | undefined} */
  cursor;
  /** @type {Scene | undefined} */
  scene;
  zoomDepth = 0;
  showsTrunk = false;
  area = byId("flame");

  /** @param {import("./selection.js").Go} go */
  constructor(go) {
    const canvas = byId("frames");
    this.go = go;
    this.area.addEventListener("scroll", () => this.draw());
    for (const kind of ["focus", "blur"]) this.area.addEventListener(kind, () => this.draw());
    this.area.addEventListener("keydown", (event) => this.press(event) && event.preventDefault());
    canvas.addEventListener("mousemove", (event) => showTip(event, this.describe(this.frameAt(event))));
    canvas.addEventListener("mouseleave", (event) => showTip(event, []));
    canvas.addEventListener("click", (event) => this.choose(this.frameAt(event), event.detail > 1));
    canvas.addEventListener("dblclick", (event) => this.zoom(this.frameAt(event)));
  }

  /** @param {Scene} scene */
  show(scene) {
    const { top, selection } = scene, zoomed = followPath(scene.branches, top, selection.zoom), width = byId("flame-height").clientWidth;
    const path = this.cursor && scene === this.scene ? pathOf(this.cursor.branch) : "", cursor = followPath(scene.branches, top, path);
    const hasZoomed = zoomed.depth !== this.zoomDepth;
    Object.assign(this, { scene, rows: layOutFrames(scene, zoomed, width), zoomDepth: zoomed.depth });
    this.cursor = this.rows[cursor.depth]?.find((frame) => frame.branch === cursor) ?? this.rows[zoomed.depth][0];
    this.tops = topsOf(this.rows, this.showsTrunk ? Infinity : this.area.clientHeight);
    byId("flame-height").style.height = `${this.tops.at(-1)}px`;
    if (hasZoomed) this.area.scrollTop = 0;
    this.draw();
  }

  draw() {
    const { scene, rows, tops, area: { scrollTop, clientHeight } } = this;
    if (!scene) return;
    const pen = startDrawing(byId("frames"), rows[0][0].width, Math.min(clientHeight, tops[rows.length])), colour = palette();
    Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle", lineWidth: 2 });
    const largest = scene.facts.comparison ? rows.flat().reduce((most, { branch }) => Math.max(most, Math.abs(changeOf(scene, branch.total))), 0) : 0;
    for (let depth = this.depthAt(0); depth < rows.length && tops[depth] < scrollTop + clientHeight; depth++) {
      for (const frame of rows[depth]) this.drawFrame(scene, pen, colour, frame, largest);
    }
  }

  /**
   * @param {Scene} scene
   * @param {CanvasRenderingContext2D} pen
   * @param {(name: string) => string} colour
   * @param {Frame} frame
   * @param {number} largest Of the changes.
   */
  drawFrame(scene, pen, colour, frame, largest) {
    const { branch: { fn: id, depth }, x, width } = frame, { matches } = scene, { kind, strength, sign } = lookOf(scene, frame, largest);
    const y = this.tops[depth] - this.area.scrollTop, height = this.tops[depth + 1] - this.tops[depth], inner = width > 2 ? width - 1 : width;
    const isFaded = depth < this.zoomDepth || (matches && !matches[id]);
    Object.assign(pen, { globalAlpha: strength * (isFaded ? 0.35 : 1), fillStyle: colour(`frame-${kind}`) });
    pen.fillRect(x, y, inner, Math.max(height - 1, height / 2));
    Object.assign(pen, { globalAlpha: isFaded ? 0.7 : 1, fillStyle: colour("frame-ink"), strokeStyle: colour("ink") });
    if (width >= LEAST_FOR_TEXT && height > THIN_HEIGHT + 1) {
      const name = fitName(pen, scene.facts.functions[id]?.brief ?? "all", width - 2 * PADDING - pen.measureText(sign).width);
      pen.fillText(sign + name, x + PADDING, y + FRAME_HEIGHT / 2);
    }
    if (matches?.[id]) pen.fillRect(x, y + height - 3, inner, 2);
    const hasCursor = frame === this.cursor && this.area.matches(":focus-visible");
    pen.setLineDash(hasCursor ? [4, 3] : []);
    if (hasCursor || (id >= 0 && id === scene.chosen && width > 3)) pen.strokeRect(x + 1, y + 1, inner - 2, height - 3);
  }

  /** @param {number} y From the top of what is in sight. */
  depthAt(y) {
    return Math.max(0, this.tops.findLastIndex((top) => top <= y + this.area.scrollTop));
  }

  /** @param {MouseEvent} event */
  frameAt({ offsetX, offsetY }) {
    return this.rows[this.depthAt(offsetY)]?.find(({ x, width }) => offsetX >= x && offsetX < x + width);
  }

  /** @param {Frame | undefined} frame */
  describe(frame) {
    const { scene } = this;
    if (!frame || !scene) return [];
    const { branch } = frame, fn = scene.facts.functions[branch.fn], isEstimated = scene.facts.hasEstimatedChains;
    const lines = [fn?.name.slice(0, 600) ?? "all", fn?.image ?? "", `Here: ${readingInWords(scene, { figure: branch.total, isEstimated })}`];
    if (!fn || scene.selection.inverted) return lines;
    return [...lines, `Of that in itself: ${readingInWords(scene, { figure: scene.branches.ownOf(branch), isEstimated })}`];
  }

  /**
   * @param {Frame | undefined} frame
   * @param {boolean} replaces
   */
  choose(frame, replaces) {
    this.cursor = frame ?? this.cursor;
    if (frame) this.showsTrunk ||= this.tops[frame.branch.depth + 1] - this.tops[frame.branch.depth] < THIN_HEIGHT + 1;
    this.go({ fn: (frame && this.scene?.facts.functions[frame.branch.fn]?.key) ?? "" }, replaces);
  }

  /** @param {Frame | undefined} frame */
  zoom(frame) {
    if (frame) this.go({ zoom: pathOf(frame.branch) });
  }

  /** @param {KeyboardEvent} event */
  press({ key, altKey }) {
    if (!this.cursor || altKey) return false;
    const { branch } = this.cursor, row = this.rows[branch.depth], place = row.indexOf(this.cursor);
    /** @type {Record<string, Frame | undefined>} */
    const targets = {
      ArrowLeft: row[place - 1],
      ArrowRight: row[place + 1],
      ArrowUp: this.rows[branch.depth - 1]?.find((frame) => frame.branch === branch.parent),
      ArrowDown: this.rows[branch.depth + 1]?.find((frame) => frame.branch.parent === branch),
    };
    const target = targets[key];
    if (key === "Enter") this.zoom(this.cursor);
    if (target) {
      const top = this.tops[target.branch.depth];
      this.area.scrollTop = Math.min(top, Math.max(this.area.scrollTop, top + FRAME_HEIGHT - this.area.clientHeight));
      this.choose(target, true);
    }
    return key === "Enter" || key in targets;
  }
}

/**
 * @param {import("./selection.js").Go} go
 * @returns {import("./dom.js").View}
 */
export function createFlame(go) {
  const flame = new Flame(go);
  return {
    show: (scene) => flame.show(scene),
    words: (scene) => [...treeWords(scene), "-o", "hot.flame.svg"],
    caption({ facts: { comparison, hasEstimatedChains } }) {
      if (hasEstimatedChains) return "~ The profile has no stacks, so the chains are estimates";
      if (comparison?.isDifference) return "Widths are what was added plus what was taken away";
      return comparison ? "▲ grew, ▼ shrank, and noise is grey. Widths are the new side's" : "A click chooses a function, and a double click zooms";
    },
  };
}
