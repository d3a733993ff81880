/** A page's cells: which one runs next, and whether what each shows is still true. */

import { Cell } from "./cell.js";
import { all, focusOn } from "./dom.js";
import { boundBy, Needs } from "./needs.js";

/**
 * @typedef {import("./python.js").Python} Python
 * @typedef {Awaited<ReturnType<typeof import("./store.js").openStore>>} Store
 */

const UNASKED = { unasked: true };
let visits = 0;
/**
 * For each run that Python has been sent, oldest first, what keeps it from running again.
 * The oldest is the one that Python is working on, and its page may have been left.
 * @type {Set<() => void>}
 */
const unfinished = new Set();

export class Lesson {
  /** @type {Set<Cell>} Those that wait for their turn. */
  #wanted = new Set();
  /** @type {Map<Cell, string>} Those that the learner asked for, with the text at that time. */
  #asked = new Map();
  /** @type {Set<string>} Keys of the cells that were stopped. They run only when asked. */
  #held = new Set();
  /** @type {Map<Cell, string>} The name that each file has bound in this Python. */
  #bound = new Map();
  /** @type {Map<Cell, import("./cell.js").Box[]>} What was typed in an earlier Python's widgets. */
  #typed = new Map();
  /** @type {object | undefined} Stands for the loop that may use Python now. */
  #turn;
  #hasPython = false;
  #isOpen = false;

  /**
   * @param {HTMLElement} main
   * @param {Python} python
   * @param {Store} store
   * @param {{stop: () => void, onShown: () => void, onLive: () => void}} page
   */
  constructor(main, python, store, page) {
    this.main = main;
    this.python = python;
    this.store = store;
    this.page = page;
    this.name = main.dataset.page ?? "";
    // A cell of an earlier visit may still be running.
    this.namespace = `${this.name} ${++visits}`;
    const actions = { run: this.run.bind(this), changed: this.#keep.bind(this), stop: page.stop };
    this.cells = all(main, ".cell").map((section) => new Cell(section, actions));
    this.needs = new Needs(this.cells, "inOrder" in main.dataset);
    for (const cell of this.cells) cell.shown = this.needs.basis(cell);
    this.#wantLive();
  }

  /** Shows the present learner's edits, and updates what depends on them. */
  async openEdits() {
    const pages = [this.name, `${this.name}/stopped`];
    const [edits, held] = await Promise.all(pages.map((page) => this.store.edits(page)));
    this.#held = new Set(Object.keys(held));
    for (const cell of this.cells.filter((each) => each.isEditable)) {
      if (this.#isOpen || edits[cell.key] || cell.text === cell.original)
        cell.open(edits[cell.key]);
      if (this.#isOpen && cell.kind === "scratch") this.#empty(cell);
    }
    if (this.#isOpen) this.#asked.clear();
    this.#isOpen = true;
    this.#want(this.cells.filter((cell) => this.#isStale(cell)));
  }

  /**
   * Runs the cell, and then all that depends on it.
   * @param {Cell} cell
   * @param {boolean} isAsked
   */
  run(cell, isAsked) {
    if (this.#asked.get(cell) === cell.text) return;
    const needed = this.needs.of(cell);
    if (isAsked) this.#asked.set(cell, cell.text);
    if (isAsked || cell.text === cell.original) {
      for (const each of isAsked ? needed : [cell]) this.#hold(each, false);
    }
    const changed = needed.filter((each) => each === cell || this.#isStale(each));
    /** @param {Cell} each */
    const follows = (each) => this.needs.of(each).some((need) => changed.includes(need));
    this.#want([cell, ...this.cells.filter((each) => this.#isStale(each) && follows(each))]);
  }

  pythonStarted() {
    this.#hasPython = true;
    this.#want([]);
  }

  /** The code that was running may never end, so the edits in it wait until they are asked for. */
  pythonEnded() {
    [...unfinished][0]?.();
    unfinished.clear();
    for (const cell of this.cells) {
      cell.showStop(false);
      this.#typed.set(cell, [...(this.#typed.get(cell) ?? []), ...cell.typedIn]);
      cell.typedIn.clear();
      if (cell.kind === "scratch" && cell.hasWidget) this.#empty(cell);
    }
    this.#hasPython = false;
    this.#turn = undefined;
    this.#bound.clear();
    this.#wantLive();
  }

  close() {
    if (this.#hasPython) this.python.forget(this.namespace);
    this.#hasPython = false;
    this.#turn = undefined;
  }

  /** @param {Cell} cell */
  #keep(cell) {
    this.store.keepEdit(this.name, cell.key, cell.text, cell.editOf);
    this.#paint();
  }

  /**
   * @param {Cell} cell
   * @param {boolean} isHeld
   */
  #hold(cell, isHeld) {
    if (this.#held.has(cell.key) === isHeld) return;
    this.#held[isHeld ? "add" : "delete"](cell.key);
    this.store.keepEdit(`${this.name}/stopped`, cell.key, isHeld ? "stopped" : "", "");
    // All that waited for it has to run, even if its text is the same as before.
    for (const each of this.cells) if (this.needs.of(each).includes(cell)) each.shown = "";
  }

  /** @param {Cell} cell */
  #empty(cell) {
    cell.output.replaceChildren();
    delete cell.section.dataset.state;
  }

  /** @param {Cell} cell */
  #isStale(cell) {
    return cell.shown !== this.needs.basis(cell);
  }

  /** @param {Cell} cell */
  #isHeld(cell) {
    return this.needs.of(cell).some((each) => this.#held.has(each.key));
  }

  #paint() {
    for (const cell of this.cells) {
      const isStale = cell.output.childElementCount > 0 && this.#isStale(cell);
      cell.showDoubt(this.#isHeld(cell) ? "stopped" : isStale ? "stale" : "");
      cell.showWaiting(this.#asked.has(cell));
    }
  }

  /** For a Python that has not seen the page. A picture or a table is true as it stands. */
  #wantLive() {
    /** @param {Cell} cell */
    const isNeeded = (cell) => cell.kind === "setup" || cell.hasWidget || this.#isStale(cell);
    this.#want(this.needs.inOrder ? this.cells : this.cells.filter(isNeeded));
  }

  /** @param {Cell[]} cells */
  #want(cells) {
    // A teacher's cell may change what an earlier one made, so such cells start from the top.
    const isAll = cells.some((cell) => this.needs.isChained(cell));
    for (const cell of this.cells) {
      const isState = isAll && (cell.kind === "file" || this.needs.isChained(cell));
      const mayRun = cell.kind !== "scratch" || this.#asked.has(cell);
      if (mayRun && (isState || cells.includes(cell))) this.#wanted.add(cell);
    }
    this.main.dataset.live = "false";
    this.#paint();
    if (this.#hasPython && this.#isOpen && !this.#turn) this.#work();
  }

  #next() {
    const waiting = this.cells.filter((cell) => this.#wanted.has(cell));
    if (this.needs.inOrder) return waiting[0];
    /** @param {Cell} cell */
    const distance = (cell) => {
      if (cell.kind === "setup") return -2;
      if (this.#asked.has(cell)) return -1;
      const { top, bottom } = cell.section.getBoundingClientRect();
      return Math.max(0, top - innerHeight, -bottom);
    };
    return waiting.sort((a, b) => distance(a) - distance(b))[0];
  }

  async #work() {
    const turn = {};
    this.#turn = turn;
    for (let cell = this.#next(); cell; cell = this.#next()) {
      this.#wanted.delete(cell);
      try {
        if (this.#isHeld(cell)) this.#asked.delete(cell);
        else await this.#runOne(cell, turn);
      } catch (error) {
        if (this.#turn === turn) reportError(error);
      }
      if (this.#turn !== turn) return;
      this.#paint();
    }
    this.#turn = undefined;
    this.main.dataset.live = "true";
    this.page.onLive();
  }

  /**
   * @param {Cell} cell
   * @param {object} turn
   */
  async #runOne(cell, turn) {
    const needs = this.needs.of(cell);
    const [basis, text, asked] = [this.needs.basis(cell), cell.text, this.#asked.get(cell)];
    // Running a file costs little, and afterwards its name is sure to mean that file.
    const first = this.needs.inOrder ? [] : needs.slice(0, -1);
    const steps = [...first, cell].map((each) => ({ each, text: each.text }));
    const slow = setTimeout(() => this.#turn === turn && cell.showStop(true), 1000);
    const edited = needs.filter((each) => each.text !== each.original);
    const hold = () => {
      const suspects = cell.kind !== "scratch" && edited.length ? edited : [cell];
      for (const each of suspects) this.#hold(each, each.kind !== "setup");
      this.#asked.delete(cell);
    };
    unfinished.add(hold);
    try {
      /** @type {Awaited<ReturnType<Python["run"]>>} */
      let outputs = [];
      for (const step of steps) {
        const isAsked = step.each === cell && asked === text;
        await this.#unbind(step.each, step.text);
        if (this.#turn !== turn) return;
        outputs = await this.python.run(this.namespace, step.text, { unasked: !isAsked });
        if (this.#turn !== turn) return;
      }
      unfinished.delete(hold);
      const hadFocus = cell.output.contains(document.activeElement);
      await this.python.show(outputs, cell.output);
      if (this.#turn !== turn) return;
      if (hadFocus && document.activeElement === document.body) focusOn(cell.section);
      cell.shown = basis;
      cell.hasWidget = outputs.some((each) => each.widget);
      cell.section.dataset.state = outputs.some((each) => each.error) ? "failed" : "live";
      cell.typedIn.clear();
      cell.typeAgain(this.#typed.get(cell) ?? []);
      this.#typed.delete(cell);
      if (cell.hasWidget) this.page.onShown();
    } finally {
      clearTimeout(slow);
      unfinished.delete(hold);
      if (this.#turn === turn) {
        cell.showStop(false);
        if (this.#asked.get(cell) === asked) this.#asked.delete(cell);
      }
    }
  }

  /**
   * A file that was renamed, or that now fails, must not live on under its earlier name.
   * @param {Cell} cell
   * @param {string} text
   */
  async #unbind(cell, text) {
    if (cell.kind === "scratch") return; // its next text may use the file that it made
    const before = this.#bound.get(cell);
    const name = boundBy(text);
    this.#bound.set(cell, name === "airtime" ? "" : (name ?? ""));
    if (before) await this.python.run(this.namespace, `globals().pop("${before}", 0)`, UNASKED);
  }
}
