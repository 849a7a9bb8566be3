// Keeps the views in step with the address.
import { createCalls } from "./calls.js";
import { commandOf } from "./command.js";
import { showFacts, showSelection, titleOfEvent, wireControls } from "./controls.js";
import { readData, readIndex } from "./data.js";
import { button, byId, element, refill } from "./dom.js";
import { createFlame } from "./flame.js";
import { createFunctions } from "./functions.js";
import { createGraph } from "./graph.js";
import { createHottest } from "./hottest.js";
import { createListings } from "./listing.js";
import { Scene } from "./scene.js";
import { readSelection, storeSelection } from "./selection.js";
import { createTimeline } from "./timeline.js";
import { createTree } from "./tree.js";

/** @type {import("./selection.js").Go} */
function go(changes, replaces = false) {
  storeSelection({ ...readSelection(), ...changes }, replaces);
  update();
}

const calls = createCalls(go), listing = createListings(go), overviews = [createTimeline(go), createHottest(go)];
const TABS = [
  { id: "flame", title: "Flame graph", views: [createFlame(go)] },
  { id: "functions", title: "Functions", views: [createFunctions(go), calls] },
  { id: "calls", title: "Callers and callees", views: [calls] },
  { id: "tree", title: "Tree", views: [createTree(go)] },
  { id: "graph", title: "Graph", views: [createGraph(go)] },
  { id: "source", title: "Source", views: [listing("source")] },
  { id: "asm", title: "Instructions", views: [listing("asm")] },
];

const indexRead = readIndex();
/** @type {{number: number, made: Promise<Scene>} | undefined} Only one is kept, since they are large. */
let loaded;
/** @type {Scene | undefined} */
let shownScene;

/**
 * @param {import("./data.js").Index} index
 * @param {import("./selection.js").Selection} selection
 */
function loadScene(index, selection) {
  const { datasets } = index, event = datasets.some((each) => titleOfEvent(each) === selection.event) ? selection.event : titleOfEvent(datasets[0]);
  /** @param {string} domain */
  const find = (domain) => datasets.findIndex((each) => titleOfEvent(each) === event && `${each.domain ?? ""}` === domain);
  const number = Math.max(find(selection.domain), find(""));
  if (loaded?.number !== number) loaded = { number, made: readData(index, number).then((data) => new Scene(data, selection)) };
  return loaded.made;
}

/** @param {(typeof TABS)[0]} tab */
function showTab(tab) {
  refill(byId("tabs"), TABS.map(({ id, title }, i) =>
    button({ role: "tab", "aria-selected": id === tab.id, title: `${title} ( ${i + 1} )` }, () => go({ view: id }), title)));
  byId("views").dataset.view = tab.id;
  for (const section of byId("views").querySelectorAll("section")) section.hidden = !section.dataset.views?.split(" ").includes(tab.id);
  for (const id of ["invert", "fold"]) byId(id).toggleAttribute("disabled", tab.id !== "flame" && tab.id !== "tree");
}

/**
 * @param {Scene} scene
 * @param {import("./data.js").Index} index
 */
function showScene(scene, index) {
  const tab = TABS.find(({ id }) => id === scene.selection.view) ?? TABS[0], [main] = tab.views;
  if (scene !== shownScene) showFacts(scene, index);
  shownScene = scene;
  document.body.dataset.state = "shown";
  showTab(tab);
  showSelection(scene, go);
  byId("caption").textContent = main.caption?.(scene) ?? "";
  byId("command").textContent = commandOf(scene, index, main.words(scene));
  byId("nothing").hidden = scene.sums.all.some(Boolean);
  byId("tip").hidden = true;
  for (const show of overviews) show(scene);
  for (const view of tab.views) view.show(scene);
}

async function update() {
  document.body.ariaBusy = "true";
  try {
    const index = await indexRead, loading = loadScene(index, readSelection()), scene = await loading;
    if (loading !== loaded?.made) return;
    scene.select(readSelection());
    showScene(scene, index);
  } catch (error) {
    document.body.dataset.state = "empty";
    refill(byId("facts"), [element("li", { class: "problem" }, `This page cannot be shown; it may be cut short or damaged. ${error}`)]);
  }
  document.body.ariaBusy = "false";
}

wireControls(() => shownScene, go, update);
addEventListener("popstate", update);
new ResizeObserver(update).observe(byId("views"));
