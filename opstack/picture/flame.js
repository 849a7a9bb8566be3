// Zoom and search for the flame graph. A frame is <g data-x data-w data-d>: its start and width as
// parts of the whole, and its depth.
"use strict";
const frames = Array.from(document.querySelectorAll("#frames > g"), (g) => ({
  g, x: +g.dataset.x, w: +g.dataset.w, d: +g.dataset.d, name: g.dataset.n,
  rect: g.querySelector("rect"), text: g.querySelector("text"), title: g.querySelector("title"),
}));
const byId = (id) => document.getElementById(id);
const [LEFT, WIDTH, LETTER, SLACK] = [10, 1180, 7.3, 1e-8];

function fit(name, room) {
  const letters = Array.from(name), inner = name.match(/::(.+)/);
  if (room < 3 || letters.length <= room) return room < 3 ? "" : name;
  return inner ? fit(inner[1], room) : letters.slice(0, room - 2).join("") + "..";
}

function zoom(to) {
  for (const f of frames) {
    const inside = f.d >= to.d && f.x >= to.x - SLACK && f.x + f.w <= to.x + to.w + SLACK;
    const around = f.d < to.d && f.x <= to.x + SLACK && f.x + f.w >= to.x + to.w - SLACK;
    f.g.style.display = inside || around ? "" : "none";
    f.g.classList.toggle("around", around);
    if (!inside && !around) continue;
    const x = LEFT + (around ? 0 : ((f.x - to.x) / to.w) * WIDTH);
    const width = around ? WIDTH : (f.w / to.w) * WIDTH;
    f.rect.setAttribute("x", x);
    f.rect.setAttribute("width", width);
    f.text.setAttribute("x", x + 3);
    f.text.textContent = fit(f.name, Math.floor((width - 6) / LETTER));
  }
  byId("reset").style.visibility = to.d ? "visible" : "hidden";
}

function search(term) {
  let matches = (name) => name.includes(term);
  try {
    const pattern = new RegExp(term);
    matches = (name) => name.includes(term) || pattern.test(name);
  } catch (notAPattern) {
    // A half-typed pattern is searched for as plain text.
  }
  // Frames come parents first and from left to right, so a match inside a match adds nothing.
  let matched = 0, end = 0;
  for (const f of frames) {
    const isMatch = term !== "" && f.d > 0 && matches(f.title.textContent.split("\n")[0]);
    f.g.classList.toggle("match", isMatch);
    if (isMatch && f.x >= end - SLACK) {
      matched += f.w;
      end = f.x + f.w;
    }
  }
  byId("matched").textContent = term === "" ? "" : `Matched: ${(100 * matched).toFixed(2)}%`;
}

for (const f of frames) {
  f.g.addEventListener("click", () => zoom(f));
  f.g.addEventListener("mouseover", () => (byId("details").textContent = f.title.textContent.replace("\n", "  ")));
}
byId("reset").addEventListener("click", () => zoom(frames[0]));
byId("search").addEventListener("input", (event) => search(event.target.value));
window.addEventListener("keydown", (event) => {
  if (event.key === "Escape") zoom(frames[0]);
  if (event.key === "f" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    byId("search").focus();
  }
});
