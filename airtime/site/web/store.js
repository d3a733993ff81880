// What the browser keeps: the progress folder, and each learner's edits. docs/site.md has the formats.

import { openDatabase, SITE, Table } from "./tables.js";

/**
 * @typedef {{path: string, text: string}} File
 * @typedef {{key: string, name: string, lessons: Record<string, {done: number, total: number}>}} Summary
 * @typedef {{id: string, learner: string, page: string, cell: string, text: string,
 *   original: string, time: number}} Edit
 * @typedef {{onOtherTab?: (path: string, text: string) => void,
 *   onTrouble?: (message: string) => void}} Listeners
 */

// Files of the progress folder. The first two are written by exercises/records.py.
const TURN = "current";
const JOINED = "joined.note";
const EDITED = "edited.note";

/** @type {Promise<Store> | undefined} */
let opened;

/**
 * A page has one store, and the first call gives its listeners. It never fails.
 * @param {Listeners} [listeners]
 */
export function openStore(listeners = {}) {
  opened ??= new Store(listeners).open();
  return opened;
}

export class Store {
  /** @type {Map<string, string>} */
  #folder = new Map();
  /** @type {Map<string, {learner: string, edits: Map<string, Edit>}>} what each page was given */
  #shown = new Map();
  /** @type {Set<(key: string) => void>} */
  #watchers = new Set();
  #otherTabs = new BroadcastChannel(`airtime progress ${SITE}`);
  /** @type {Table<File>} */
  #files;
  /** @type {Table<Edit>} */
  #edits;
  /** @type {Table<Summary>} */
  #summaries;
  #onOtherTab;

  /** @param {Listeners} listeners */
  constructor({ onOtherTab, onTrouble }) {
    const trouble = (/** @type {string} */ cause) =>
      onTrouble?.(
        `This browser could not save your work (${cause}). You can go on. Before you leave, ` +
          "click “Download my progress”, and copy any code that you want to keep.",
      );
    const progress = openDatabase("airtime progress", { files: "path" });
    const edits = openDatabase("airtime edits", { edits: "id", summaries: "key" });
    this.#files = new Table(progress, "files", "path", trouble);
    this.#edits = new Table(edits, "edits", "id", trouble);
    this.#summaries = new Table(edits, "summaries", "key", () => {}); // Python makes them again
    this.#onOtherTab = onOtherTab;
  }

  async open() {
    this.#otherTabs.onmessage = ({ data: { path, text } }) => {
      this.#onOtherTab?.(path, text);
      this.#place(path, text);
    };
    const [files] = await Promise.all([this.#files.all(), this.#summaries.all()]);
    for (const { path, text } of files) if (!this.#folder.has(path)) this.#folder.set(path, text);

    const isSaved = () => !this.#files.unsaved.size && !this.#edits.unsaved.size;
    addEventListener("beforeunload", (leaving) => isSaved() || leaving.preventDefault());
    addEventListener("airtime:reloading", (event) => {
      const settled = Promise.all([this.#files.writing, this.#edits.writing]);
      /** @type {CustomEvent} */ (event).detail.push(settled.then(isSaved));
    });
    return this;
  }

  /** @returns {Promise<File[]>} */
  async files() {
    return [...this.#folder].map(([path, text]) => ({ path, text }));
  }

  /**
   * @param {string} path
   * @param {string} text
   */
  keepFile(path, text) {
    this.#files.put({ path, text });
    this.#edits.retry();
    this.#otherTabs.postMessage({ path, text });
    this.#place(path, text);
  }

  /**
   * @param {string} path
   * @param {string} text
   */
  async #place(path, text) {
    const before = this.#learner();
    this.#folder.set(path, text);
    const isJoined = path.split("/").at(-1) === JOINED;
    if (isJoined) await this.#join(path.split("/").slice(0, -1).join(), JSON.parse(text));
    if (isJoined || this.#learner() !== before) {
      for (const watcher of this.#watchers) watcher(this.#learner());
    }
  }

  /**
   * A corrected name takes over other records, and so their edits too.
   * @param {string} learner
   * @param {string[]} others
   */
  async #join(learner, others) {
    for (const edit of await this.#edits.all()) {
      if (others.includes(edit.learner)) {
        this.#edits.put({ ...edit, learner, id: `${edit.id} ${learner}` });
      }
    }
  }

  #learner() {
    return (this.#folder.get(TURN) ?? "0:").match(/^0:(\w*)$/)?.[1] ?? "copy_0";
  }

  /** The key of the record in use. */
  async learner() {
    return this.#learner();
  }

  /**
   * @param {(key: string) => void} watcher called after a switch, in this tab or another
   * @returns {() => void} what stops that
   */
  onLearnerChange(watcher) {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  /**
   * This learner's rows for a page, oldest first.
   * @param {string} page
   */
  async #rows(page) {
    const all = await this.#edits.all();
    return all
      .filter((edit) => edit.learner === this.#learner() && edit.page === page)
      .sort((one, other) => one.time - other.time);
  }

  /**
   * The latest text of each cell that this learner has changed.
   * @param {string} page
   * @returns {Promise<Record<string, {text: string, original: string}>>}
   */
  async edits(page) {
    const edits = new Map((await this.#rows(page)).map((edit) => [edit.cell, edit]));
    this.#shown.set(page, { learner: this.#learner(), edits });
    return Object.fromEntries(
      [...edits.values()]
        .filter(({ text, original }) => text !== original)
        .map(({ cell, text, original }) => [cell, { text, original }]),
    );
  }

  /**
   * It belongs to the learner whose edits the page shows, even if another tab has just switched.
   * It replaces only the text that this tab started from, so two tabs lose nothing.
   * @param {string} page
   * @param {string} cell
   * @param {string} text
   * @param {string} original the cell's text as it was published
   */
  keepEdit(page, cell, text, original) {
    const shown = this.#shown.get(page) ?? { learner: this.#learner(), edits: new Map() };
    const { learner, edits } = shown;
    const before = edits.get(cell);
    if (before ? text === before.text && original === before.original : text === original) return;
    const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    const time = Math.max(Date.now(), (before?.time ?? 0) + 1);
    const edit = { id, learner, page, cell, text, original, time };
    edits.set(cell, edit);
    this.#shown.set(page, shown);
    this.#edits.put(edit, before?.id);
    this.#files.retry();

    // So Python knows that this record has work in it, even with no answers.
    const note = learner ? `${learner}/${EDITED}` : EDITED;
    if (!this.#folder.has(note)) {
      this.keepFile(note, "yes");
      this.#onOtherTab?.(note, "yes");
    }
  }

  /**
   * This learner's texts that the page does not show: another tab's, and those of cells now gone.
   * @param {string} page
   * @param {string[]} cells the keys of the cells that the page has
   */
  async setAside(page, cells) {
    const rows = await this.#rows(page);
    const latest = new Map(rows.map(({ cell, text }) => [cell, text]));
    return rows.filter(
      ({ cell, text, original }) =>
        text !== original && (text !== latest.get(cell) || !cells.includes(cell)),
    );
  }

  /** @returns {Promise<Summary | undefined>} */
  async summary() {
    return (await this.#summaries.all()).find(({ key }) => key === this.#learner());
  }

  /** @param {Summary} summary */
  keepSummary(summary) {
    this.#summaries.put(summary);
  }
}
