// Elements, made so that text is never taken for markup.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */
/** @typedef {Node | string | false | undefined} Content */
/**
 * @typedef {object} View
 * @property {(scene: import("./scene.js").Scene) => void} show
 * @property {(scene: import("./scene.js").Scene) => string[]} words For the command.
 * @property {(scene: import("./scene.js").Scene) => string} [caption]
 */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Content[]} contents */
const existing = (contents) => contents.filter((content) => content !== false && content !== undefined);

/**
 * @template {Element} Made
 * @param {Made} made
 * @param {Attributes} attributes
 * @param {Content[]} contents
 */
function filled(made, attributes, contents) {
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) made.setAttribute(name, String(value));
  made.append(...existing(contents));
  return made;
}

/** @type {(tag: string, attributes: Attributes, ...contents: Content[]) => HTMLElement} */
export const element = (tag, attributes, ...contents) => filled(document.createElement(tag), attributes, contents);

/** @type {(tag: string, attributes: Attributes, ...contents: Content[]) => SVGElement} */
export const shape = (tag, attributes, ...contents) => filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, contents);

/** @type {(classes: string, ...contents: Content[]) => HTMLElement} */
export const span = (classes, ...contents) => element("span", { class: classes || undefined }, ...contents);

/**
 * @param {Attributes} attributes
 * @param {(event: MouseEvent) => void} act
 * @param {Content[]} contents
 */
export function button(attributes, act, ...contents) {
  const made = element("button", attributes, ...contents);
  made.addEventListener("click", act);
  return made;
}

/**
 * Replaces the children, and leaves the keyboard's focus at the same place among them.
 * @param {Element} parent
 * @param {Content[]} contents
 */
export function refill(parent, contents) {
  const focusable = () => [...parent.querySelectorAll("button, [tabindex]")];
  const place = focusable().findIndex((each) => each === document.activeElement);
  parent.replaceChildren(...existing(contents));
  const targets = /** @type {HTMLElement[]} */ (focusable());
  targets[Math.min(place, targets.length - 1)]?.focus({ preventScroll: true });
}

/**
 * Clears a canvas, at a size in CSS pixels.
 * @param {HTMLElement} found
 * @param {number} width
 * @param {number} height
 */
export function startDrawing(found, width, height) {
  const canvas = /** @type {HTMLCanvasElement} */ (found);
  Object.assign(canvas, { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

/** The theme's colours, by the names of their properties. */
export function palette() {
  const style = getComputedStyle(document.documentElement), known = new Map();
  return (/** @type {string} */ name) => /** @type {string} */ (known.get(name) ?? known.set(name, style.getPropertyValue(`--${name}`)).get(name));
}

/**
 * @param {MouseEvent} event
 * @param {string[]} lines The first is strong. With none, the tip goes.
 */
export function showTip({ clientX, clientY }, lines) {
  const tip = byId("tip"), gap = 16;
  tip.hidden = !lines.length;
  tip.replaceChildren(...lines.map((line, i) => element(i ? "div" : "strong", {}, line)));
  tip.style.left = "0";
  tip.style.left = `${Math.max(0, Math.min(clientX + gap, innerWidth - tip.offsetWidth - gap))}px`;
  tip.style.top = `${clientY + gap + tip.offsetHeight > innerHeight ? clientY - gap - tip.offsetHeight : clientY + gap}px`;
}
