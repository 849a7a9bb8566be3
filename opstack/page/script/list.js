// A list of any length, of which only the rows in sight exist. It has a cursor for the keyboard.
import { element, refill } from "./dom.js";

/**
 * @typedef {object} Contents
 * @property {import("./dom.js").Content[]} titles
 * @property {number} count
 * @property {(i: number) => {cells: import("./dom.js").Content[], isChosen?: boolean, isMatch?: boolean, isOpen?: boolean}} row
 * @property {(i: number) => void} [choose]
 * @property {(i: number, opens: boolean) => void} [turn] For the left and right arrows.
 * @property {string} [ifEmpty]
 */

export class List {
  /** @type {Contents} */
  #contents = { titles: [], count: 0, row: () => ({ cells: [] }) };
  #titles = element("div", { class: "titles" });
  #sheet = element("div", { role: "presentation" });
  #empty = element("p", {});
  #rows;
  #id;
  #cursor = 0;

  /**
   * @param {HTMLElement} parent
   * @param {string} label
   * @param {string} [role]
   */
  constructor(parent, label, role = "listbox") {
    this.#id = parent.id;
    this.#rows = element("div", { class: "rows", tabindex: 0, role, "aria-label": label }, this.#empty, this.#sheet);
    parent.classList.add("list");
    parent.append(this.#titles, this.#rows);
    this.#rows.addEventListener("scroll", () => this.#draw());
    this.#rows.addEventListener("keydown", (event) => this.#press(event) && event.preventDefault());
    this.#sheet.addEventListener("click", (event) => this.#click(event));
  }

  get #rowHeight() {
    return parseFloat(getComputedStyle(this.#rows).getPropertyValue("--row"));
  }

  /** @param {Contents} contents */
  show(contents) {
    this.#contents = contents;
    this.#cursor = Math.max(0, Math.min(this.#cursor, contents.count - 1));
    refill(this.#titles, contents.titles);
    this.#empty.hidden = contents.count > 0;
    this.#empty.textContent = contents.ifEmpty ?? "";
    this.#sheet.style.height = `${contents.count * this.#rowHeight}px`;
    this.#draw();
  }

  /**
   * @param {number} i
   * @param {boolean} [centres] Even if the row is in sight.
   */
  moveTo(i, centres) {
    const height = this.#rowHeight, room = this.#rows.clientHeight;
    this.#cursor = Math.max(0, Math.min(i, this.#contents.count - 1));
    const top = this.#cursor * height;
    this.#rows.scrollTop = centres ? top - room / 2 : Math.min(top, Math.max(this.#rows.scrollTop, top + height - room));
    this.#draw();
  }

  #draw() {
    const height = this.#rowHeight, { scrollTop, clientHeight } = this.#rows, { count } = this.#contents, rows = [];
    for (let i = Math.max(0, Math.floor(scrollTop / height) - 2); i < count && (i - 2) * height < scrollTop + clientHeight; i++) {
      const { cells, isChosen, isMatch, isOpen } = this.#contents.row(i);
      const row = element("div", {
        id: `${this.#id}-${i}`,
        class: `row${isMatch ? " match" : ""}${i === this.#cursor ? " cursor" : ""}`,
        role: this.#rows.role === "tree" ? "treeitem" : "option",
        "aria-selected": !!isChosen,
        "aria-expanded": isOpen,
        "aria-posinset": i + 1,
        "aria-setsize": count,
      }, ...cells);
      row.style.top = `${i * height}px`;
      rows.push(row);
    }
    this.#sheet.replaceChildren(...rows);
    this.#rows.setAttribute("aria-activedescendant", `${this.#id}-${this.#cursor}`);
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const target = /** @type {Element} */ (event.target), row = target.closest(".row");
    if (!row) return;
    this.#cursor = Number(row.ariaPosInSet) - 1;
    if (target.matches(".twist")) this.#contents.turn?.(this.#cursor, row.ariaExpanded === "false");
    else this.#contents.choose?.(this.#cursor);
  }

  /** @param {KeyboardEvent} event */
  #press({ key, altKey }) {
    const { count, choose, turn } = this.#contents, page = Math.floor(this.#rows.clientHeight / this.#rowHeight);
    /** @type {Record<string, number>} */
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -count, End: count };
    if (!count || altKey) return false;
    if (key in steps) this.moveTo(this.#cursor + steps[key]);
    else if (choose && (key === "Enter" || key === " ")) choose(this.#cursor);
    else if (turn && (key === "ArrowLeft" || key === "ArrowRight")) turn(this.#cursor, key === "ArrowRight");
    else return false;
    return true;
  }
}
