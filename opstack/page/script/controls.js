// All that is around the views: the facts, the choice of dataset, the search, the filters and the command.
import { readingInWords, readingOf } from "./cells.js";
import { button, byId, element, refill, span } from "./dom.js";
import { UNNARROWED, secondsAt, toggled } from "./selection.js";
import { amountInWords, counted, figureInWords, inPercent, percentOf } from "./words.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {import("./data.js").Index} Index */
/** @typedef {Partial<import("./selection.js").Selection>} Changes */

/** @param {Index["datasets"][0]} about */
export const titleOfEvent = ({ event, hasWakers }) => (hasWakers ? `${event} with wakers` : event);

/**
 * @param {string} id
 * @param {string[]} options
 * @param {string} value
 */
function showOptions(id, options, value) {
  byId(`${id}-label`).hidden = options.length < 2;
  byId(id).replaceChildren(...options.map((each) => new Option(each || "all", each, false, each === value)));
}

/**
 * @param {Scene} scene
 * @param {Index} index
 */
export function showFacts({ facts, data: { about } }, { datasets, title, eventsLeftOut, domainsLeftOut }) {
  const event = titleOfEvent(about), domains = datasets.flatMap((each) => (titleOfEvent(each) === event ? (each.domain ?? []) : []));
  document.title = `${title} - opstack`;
  byId("title").textContent = title;
  showOptions("event", [...new Set(datasets.map(titleOfEvent))], event);
  showOptions("domain", ["", ...domains.sort((a, b) => a - b).map(String)], `${about.domain ?? ""}`);
  const lines = [...facts.header];
  if (eventsLeftOut) lines.push(`This page leaves out ${counted(eventsLeftOut, "more event")}; make one with --event`);
  if (domainsLeftOut) lines.push(`${counted(domainsLeftOut, "lighter domain")} cannot be picked here; make a page with domain:`);
  refill(byId("facts"), lines.map((line, i) => element("li", { class: i < facts.firstProblem ? undefined : "problem", title: line }, line)));
  document.body.classList.toggle("compares", !!facts.comparison);
}

/**
 * What narrows the selection, each with the change that takes it back.
 * @param {Scene} scene
 */
function narrowings({ selection, range, facts, pickedTracks }) {
  /** @type {[string, Changes][]} */
  const found = [];
  if (range) found.push([`${secondsAt(range.first, facts.grid)} to ${secondsAt(range.end, facts.grid)} s`, { time: "" }]);
  for (const { label } of pickedTracks.flatMap((i) => facts.tracks?.[i] ?? [])) found.push([label, { thread: toggled(selection.thread, label) }]);
  if (selection.focus) found.push([`focus: ${selection.focus}`, { focus: "" }]);
  for (const kind of /** @type {const} */ (["ignore", "hide"])) {
    for (const text of selection[kind]) found.push([`${kind}: ${text}`, { [kind]: toggled(selection[kind], text) }]);
  }
  if (selection.zoom && selection.view === "flame") found.push(["zoomed", { zoom: "" }]);
  return found;
}

/** @param {Scene} scene */
function describeSelected(scene) {
  const { all } = scene.sums, { facts } = scene;
  if (facts.comparison) return `${scene.isWhole ? "All" : "Selected"}: ${figureInWords(scene, all)}`;
  const amount = `${scene.isEstimated ? "~" : ""}${amountInWords(scene, all)}${facts.showsSamples ? " samples" : ""}`;
  return scene.isWhole ? `All: ${amount}` : `Selected: ${amount}, ${inPercent(percentOf(all[0], facts.all[0]))} of all`;
}

/**
 * @param {Scene} scene
 * @param {import("./selection.js").Go} go
 */
export function showSelection(scene, go) {
  const { selection, chosen, matches } = scene, fn = scene.facts.functions[chosen], search = /** @type {HTMLInputElement} */ (byId("search"));
  byId("selected").textContent = describeSelected(scene);
  byId("selected").dataset.figure = scene.sums.all.join(" ");
  refill(byId("chips"), narrowings(scene).map(([text, undo]) => button({ class: "chip", title: `Remove ${text}` }, () => go(undo), span("", text))));
  if (search.value !== selection.search) search.value = selection.search;
  byId("matched").textContent = matches && scene.remember("matched", [scene.sumsKey, selection.search], () =>
    `Matches: ${readingInWords(scene, { figure: scene.sums.through(matches), isEstimated: scene.facts.hasEstimatedChains })}`);
  byId("invert").ariaPressed = `${selection.inverted}`;
  byId("fold").ariaPressed = `${selection.folded}`;
  const figures = fn && ["self", "total"].map((kind) => `   ${kind} ${readingInWords(scene, readingOf(scene, chosen, kind))}`).join("");
  refill(byId("chosen"), [fn && element("strong", { title: fn.name }, fn.brief),
    span("faint", fn ? `  ${fn.image}` : "Choose a function to focus on it or hide it"), figures]);
  for (const id of ["focus", "hide", "ignore"]) byId(id).toggleAttribute("disabled", !fn?.spellings.length);
}

/**
 * What Escape takes back.
 * @param {import("./selection.js").Selection} selection
 * @returns {Changes}
 */
function stepBack({ zoom, view, fn }) {
  if (zoom && view === "flame") return { zoom: "" };
  return fn ? { fn: "" } : UNNARROWED;
}

/** @param {() => void} redraw */
function wireTheme(redraw) {
  const system = matchMedia("(prefers-color-scheme: dark)"), { classList } = document.documentElement;
  /** @param {boolean} isDark */
  const set = (isDark) => {
    byId("theme").textContent = classList.toggle("dark", isDark) ? "Light" : "Dark";
    redraw();
  };
  set(system.matches);
  system.addEventListener("change", () => set(system.matches));
  byId("theme").addEventListener("click", () => set(!classList.contains("dark")));
}

/**
 * @param {() => Scene | undefined} current
 * @param {import("./selection.js").Go} go
 */
function wireButtons(current, go) {
  const manual = /** @type {HTMLDialogElement} */ (byId("manual"));
  /** @param {Scene} scene */
  const chosenText = ({ facts, chosen }) => facts.functions[chosen].spellings[0];
  /** @type {Record<string, (scene: Scene) => unknown>} */
  const actions = {
    invert: ({ selection }) => go({ inverted: !selection.inverted, zoom: "" }),
    fold: ({ selection }) => go({ folded: !selection.folded }),
    focus: (scene) => go({ focus: chosenText(scene) }),
    hide: (scene) => go({ hide: [...scene.selection.hide, chosenText(scene)], fn: "" }),
    ignore: (scene) => go({ ignore: [...scene.selection.ignore, chosenText(scene)], fn: "" }),
    copy: () => navigator.clipboard.writeText(byId("command").textContent ?? ""),
    help: () => manual.showModal(),
    close: () => manual.close(),
  };
  for (const [id, act] of Object.entries(actions)) {
    byId(id).addEventListener("click", () => {
      const scene = current();
      if (scene) act(scene);
    });
  }
}

/**
 * @param {() => Scene | undefined} current
 * @param {import("./selection.js").Go} go
 */
function wireKeys(current, go) {
  /** @type {Record<string, string>} */
  const buttons = { i: "invert", r: "fold", f: "focus", h: "hide", x: "ignore", "?": "help" };
  addEventListener("keydown", (event) => {
    const { key, ctrlKey, metaKey, altKey } = event, scene = current(), target = /** @type {HTMLElement} */ (event.target);
    if (target.id === "search" && (key === "Enter" || key === "Escape")) target.blur();
    if (!scene || ctrlKey || metaKey || altKey || target.closest("input, select, dialog")) return;
    const clicked = /^[1-9]$/.test(key) ? /** @type {HTMLElement} */ (byId("tabs").children[+key - 1]) : document.getElementById(buttons[key]);
    if (key === "Escape") go(stepBack(scene.selection));
    else if (key === "/") byId("search").focus();
    else if (clicked) clicked.click();
    else return;
    event.preventDefault();
  });
}

/**
 * @param {() => Scene | undefined} current
 * @param {import("./selection.js").Go} go
 * @param {() => void} redraw
 */
export function wireControls(current, go, redraw) {
  /** @param {Event} event */
  const valueOf = ({ target }) => /** @type {HTMLInputElement} */ (target).value;
  byId("event").addEventListener("change", (event) => go({ event: valueOf(event), zoom: "" }));
  byId("domain").addEventListener("change", (event) => go({ domain: valueOf(event), zoom: "" }));
  byId("search").addEventListener("input", (event) => go({ search: valueOf(event) }, !!current()?.selection.search));
  wireButtons(current, go);
  wireKeys(current, go);
  wireTheme(redraw);
}
