// Zoom and search for the flame graph, which is complete without them. A frame is an <svg> whose data-x and
// data-w are its start and width as parts of the whole, and data-d is its depth.
(() => {
  "use strict";

  /**
   * @typedef {object} Frame
   * @property {SVGElement} element
   * @property {SVGElement} text
   * @property {number} start
   * @property {number} width
   * @property {number} depth
   * @property {string} name  without parameters
   * @property {string} title  the whole name, and a line of figures
   */

  const LETTER_WIDTH = 7.3, TEXT_MARGINS = 7, SLACK = 1e-8;

  /**
   * @param {string} selector
   * @param {ParentNode} parent
   */
  function find(selector, parent = document) {
    return /** @type {SVGElement} */ (parent.querySelector(selector));
  }

  /**
   * @param {SVGElement} element
   * @returns {Frame}
   */
  function readFrame(element) {
    const { x, w, d, n } = element.dataset;
    return {
      element, text: find("text", element), start: Number(x), width: Number(w), depth: Number(d),
      name: n ?? "", title: find("title", element).textContent ?? "",
    };
  }

  const area = /** @type {SVGSVGElement} */ (find("#frames"));
  const field = /** @type {HTMLInputElement} */ (document.querySelector("#search"));
  const frames = Array.from(/** @type {NodeListOf<SVGElement>} */ (area.querySelectorAll(":scope > svg")), readFrame);
  const headline = find("#details").textContent || "Click a frame to zoom; Escape goes back";
  let zoomed = frames[0];

  /**
   * @param {string} name
   * @param {number} room  in letters
   * @returns {string}
   */
  function abridge(name, room) {
    if (room < 3) return "";
    const letters = Array.from(name), inner = name.match(/::(.+)/);
    if (letters.length <= room) return name;
    return inner ? abridge(inner[1], room) : letters.slice(0, room - 2).join("") + "..";
  }

  /**
   * @param {Frame} outer
   * @param {Frame} inner
   */
  function holds(outer, inner) {
    return outer.depth <= inner.depth && outer.start <= inner.start + SLACK &&
      inner.start + inner.width <= outer.start + outer.width + SLACK;
  }

  function draw() {
    const pixels = area.width.baseVal.value;
    for (const frame of frames) {
      const isInside = holds(zoomed, frame), isAround = !isInside && holds(frame, zoomed);
      frame.element.style.display = isInside || isAround ? "" : "none";
      frame.element.classList.toggle("around", isAround);
      if (!isInside && !isAround) continue;
      const fills = isAround || frame === zoomed, part = fills ? 1 : frame.width / zoomed.width;
      frame.element.setAttribute("x", `${fills ? 0 : (100 * (frame.start - zoomed.start)) / zoomed.width}%`);
      frame.element.setAttribute("width", `${100 * part}%`);
      frame.text.textContent = abridge(frame.name, Math.floor((part * pixels - TEXT_MARGINS) / LETTER_WIDTH));
    }
    find("#reset").style.visibility = zoomed.depth ? "visible" : "hidden";
  }

  /** @param {Frame} frame */
  function zoom(frame) {
    zoomed = frame;
    draw();
  }

  /**
   * @param {string} term
   * @returns {(name: string) => boolean}
   */
  function matcher(term) {
    try {
      const pattern = new RegExp(term);
      return (name) => name.includes(term) || pattern.test(name);
    } catch {
      return (name) => name.includes(term); // a pattern that is half typed
    }
  }

  /** @param {string} term */
  function search(term) {
    const matches = matcher(term);
    // Frames come parents first and from left to right, so a match inside a match adds nothing.
    let matched = 0, end = 0;
    for (const frame of frames) {
      const isMatch = term !== "" && frame.depth > 0 && matches(frame.title.split("\n")[0]);
      frame.element.classList.toggle("match", isMatch);
      if (isMatch && frame.start >= end - SLACK) {
        matched += frame.width;
        end = frame.start + frame.width;
      }
    }
    find("#matched").textContent = term === "" ? "" : `Matched: ${(100 * matched).toFixed(2)}%`;
  }

  /** @param {string} text */
  function tell(text) {
    find("#details").textContent = text;
  }

  // SVG has no fixed position.
  function keepBarInView() {
    find("#bar").setAttribute("transform", `translate(0 ${scrollY})`);
  }

  // Frameworks put dozens of frames that all samples share above the first fork.
  function scrollPastTrunk() {
    const trunk = frames.filter((frame) => frame.width >= 0.8).at(-1) ?? frames[0];
    const top = trunk.element.querySelector("rect")?.getBoundingClientRect().top ?? 0;
    if (scrollY === 0 && top > innerHeight * 0.6) scrollTo(0, top - innerHeight / 4);
  }

  for (const frame of frames) {
    frame.element.addEventListener("click", () => zoom(frame));
    frame.element.addEventListener("mouseover", () => tell(frame.title.split("\n").reverse().join(" \u2014 ")));
  }
  area.addEventListener("mouseleave", () => tell(headline));
  find("#reset").addEventListener("click", () => zoom(frames[0]));
  field.addEventListener("input", () => search(field.value));
  addEventListener("resize", draw);
  addEventListener("scroll", keepBarInView);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") zoom(frames[0]);
    if (event.key === "f" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      field.focus();
    }
  });
  field.style.visibility = "visible";
  tell(headline);
  draw();
  scrollPastTrunk();
  keepBarInView();
})();
