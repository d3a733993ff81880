/** One cell as the learner sees it: its text, its buttons, and what it says about its output. */

import { button, element, focusOn, one } from "./dom.js";

/**
 * @typedef {object} Actions
 * @property {(cell: Cell, isAsked: boolean) => void} run
 * @property {(cell: Cell) => void} changed
 * @property {() => void} stop
 * @typedef {HTMLInputElement | HTMLTextAreaElement} Box
 */

const NOTICES = {
  stale: ["The code has changed since this ran.", "Update"],
  stopped: ["This was stopped before it ended.", "Run it again"],
};
const REPUBLISHED = "This file has a new version in the lesson. You still see your own edit.";

export class Cell {
  /** What the output stands on: see `Needs.basis`. */
  shown = "";
  /** @type {import("./editor.js").Editor | undefined} */
  editor;
  /** @type {Set<Box>} The boxes of its widgets that the learner has typed in. */
  typedIn = new Set();
  /** @type {string | undefined} What "Back to the original" replaced. */
  #replaced;

  /**
   * @param {HTMLElement} section
   * @param {Actions} actions
   */
  constructor(section, actions) {
    this.section = section;
    this.actions = actions;
    this.key = section.dataset.cell ?? "";
    this.kind = section.dataset.kind ?? "";
    this.isEditable = ["file", "repair", "scratch"].includes(this.kind);
    this.source = one(section, ".source");
    this.output = one(section, ".output");
    this.hasWidget = this.output.querySelector(":scope > .still:not(.frames)") !== null;
    this.original = this.source.textContent ?? "";
    this.text = this.original;
    /** The published text that the learner's edit began from. */
    this.editOf = this.original;

    const run = () => actions.run(this, true);
    this.run = button(this.kind === "repair" ? "Check" : "Run", run, "run");
    this.run.title = "Shift+Enter";
    this.stop = button("Stop", actions.stop, "stop");
    this.back = button("", () => this.#goBack(), "back");
    this.offer = element("p", "offer", REPUBLISHED, " ");
    this.offer.append(
      button("Use the new version", () => this.#goBack()),
      button("Keep mine", () => this.#set(this.text, this.original)),
    );
    this.notice = element("p", "notice");
    this.output.before(this.notice);
    this.stop.hidden = this.notice.hidden = true;
    if (this.isEditable) {
      const row = section.querySelector(".actions") ?? element("div", "actions");
      row.replaceChildren(this.run, this.back, this.stop);
      this.source.after(row, this.offer);
      this.source.tabIndex = 0;
      this.#paint();
    }
    this.output.addEventListener("input", ({ target }) => {
      const box = /** @type {Box} */ (target);
      if (box.matches("textarea, input[type=text]")) this.typedIn.add(box);
    });
  }

  /**
   * @param {typeof import("./editor.js").Editor} Editor
   * @param {{x: number, y: number}} [clicked]
   */
  addEditor(Editor, clicked) {
    if (this.editor || !this.isEditable) return;
    const hadFocus = document.activeElement === this.source;
    const home = element("div", `${this.source.className} editor`);
    const labels = { scratch: "Your own Python code", repair: `The file to repair: ${this.key}` };
    this.editor = new Editor(home, this.text, {
      label: labels[/** @type {keyof labels} */ (this.kind)] ?? `The file ${this.key}`,
      onChange: (text) => this.#set(text, this.editOf),
      onRun: () => this.actions.run(this, true),
    });
    home.addEventListener("click", ({ target }) => target === home && this.editor?.focus());
    this.source.replaceWith(home);
    this.source = home;
    if (hadFocus) this.editor.focus(clicked);
  }

  /**
   * Shows what the browser has kept for this learner.
   * @param {{text: string, original: string}} [edit]
   */
  open(edit) {
    const { text, original } = edit ?? { text: this.original, original: this.original };
    if (this.editor) this.editor.open(text);
    else if (text !== this.text) this.source.textContent = text;
    this.text = text;
    this.editOf = text === this.original ? text : original;
    this.#replaced = undefined;
    this.#paint();
  }

  /**
   * @param {string} text
   * @param {string} editOf
   */
  #set(text, editOf) {
    if (this.offer.contains(document.activeElement)) this.run.focus();
    this.text = text;
    this.editOf = text === this.original ? text : editOf;
    this.#replaced = undefined;
    this.#paint();
    this.actions.changed(this);
  }

  #goBack() {
    const [before, text] = [this.text, this.#replaced ?? this.original];
    if (this.editor) this.editor.replace(text);
    else this.source.textContent = text;
    this.#set(text, this.original);
    this.#replaced = text === this.original ? before : undefined;
    this.#paint();
    this.editor?.focus();
    if (this.kind !== "scratch") this.actions.run(this, false);
  }

  #paint() {
    const canUndo = this.#replaced !== undefined;
    const back = this.original ? "Back to the original" : "Clear";
    this.back.textContent = canUndo ? "Back to my text" : back;
    this.back.hidden = !canUndo && this.text === this.original;
    this.offer.hidden = this.editOf === this.original;
  }

  /** @param {boolean} isWaiting */
  showWaiting(isWaiting) {
    this.run.ariaBusy = String(isWaiting);
  }

  /** @param {boolean} canStop */
  showStop(canStop) {
    if (!canStop && document.activeElement === this.stop) this.run.focus();
    this.stop.hidden = !canStop;
  }

  /** @param {keyof NOTICES | ""} doubt Why the output cannot be trusted. */
  showDoubt(doubt) {
    if ((this.section.dataset.doubt ?? "") === doubt) return;
    if (this.notice.contains(document.activeElement)) focusOn(this.section);
    this.section.dataset.doubt = doubt;
    this.notice.hidden = !doubt;
    if (!doubt) return;
    const [text, label] = NOTICES[doubt];
    const again = this.isEditable ? [] : [button(label, () => this.actions.run(this, true))];
    this.notice.replaceChildren(text, " ", ...again);
  }

  /**
   * A new Python has new widgets. Text that has no box in them is shown below, to be copied.
   * @param {Box[]} earlier
   */
  typeAgain(earlier) {
    const boxes = /** @type {Box[]} */ ([...this.output.querySelectorAll("textarea, input")]);
    /** @param {Box} box */
    const about = (box) => [box.type, box.placeholder, box.parentElement?.textContent].join();
    for (const old of earlier.filter(({ value }) => value)) {
      const box = boxes.find((each) => about(each) === about(old));
      if (box && [old.value, ""].includes(box.value)) {
        box.value = old.value;
        box.dispatchEvent(new Event("input", { bubbles: true }));
      } else if (old.type === "textarea") {
        const text = element("pre", "", old.value);
        this.section.append(element("div", "typed", "Before Python stopped, you typed:", text));
      }
    }
  }
}
