// Python, as a page sees it. It runs in a worker, which lasts from lesson to lesson.

import { DownloadError, download } from "./download.js";
import { Widgets } from "./widgets.js";

export { download };

/**
 * @typedef {import("./download.js").Settings} Settings
 * @typedef {{html?: string, error?: boolean, widget?: string}} Output
 * @typedef {"loading" | "ready" | "busy" | "failed" | "stopped"} State
 * @typedef {{state: State, loaded?: number, total?: number, message?: string, gone?: boolean}} Status
 * @typedef {object} Options
 * @property {() => Promise<{path: string, text: string}[]>} [files]  of the progress folder
 * @property {(path: string, text: string) => void} [onFile]  Python has written one
 * @property {(status: Status) => void} [onStatus]
 */

export class Python {
  /** @type {State} */
  state = "stopped";
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Widgets | undefined} */
  #widgets;
  /** @type {import("./download.js").Bytes | undefined} */
  #bytes;
  /** @type {Promise<void> | undefined} */
  #started;
  /** @type {Map<number, {resolve: (value: any) => void, reject: (error: Error) => void}>} */
  #waiting = new Map();
  #life = new AbortController(); // of one start
  #calls = 0;
  #hasFailed = false;
  #options;

  /**
   * @param {Settings} settings
   * @param {Options} options
   */
  constructor(settings, options = {}) {
    this.settings = settings;
    this.#options = options;
  }

  /** Also the retry after a failure, and the restart after `stop`. */
  start() {
    if (!this.#started) {
      this.#life = new AbortController();
      const { signal } = this.#life;
      this.#started = this.#start(signal).catch((error) => {
        if (!signal.aborted) this.#fail("Python could not load.", error);
        throw error;
      });
    }
    return this.#started;
  }

  /** @param {AbortSignal} signal */
  async #start(signal) {
    /** @type {(loaded: number, total: number) => void} */
    const onProgress = (loaded, total) => this.#say({ state: "loading", loaded, total });
    this.#say({ state: "loading" });
    this.#bytes ??= await download(this.settings, onProgress, { signal, fresh: this.#hasFailed });
    signal.throwIfAborted();
    const script = new Blob([this.#bytes.worker], { type: "text/javascript" });
    const worker = new Worker(URL.createObjectURL(script));
    const widgets = new Widgets((...message) => this.#ask("receive", message));
    this.#worker = worker;
    this.#widgets = widgets;
    let turn = Promise.resolve(); // a widget must exist before the next message speaks of it
    worker.onerror = ({ message }) => this.#fail("Python has crashed.", new Error(message));
    worker.onmessage = ({ data }) => {
      if (signal.aborted) return;
      if (data.file) return this.#options.onFile?.(data.file.path, data.file.text);
      // Python ends here. It would report a good DAG file as one that cannot be imported.
      if (data.missing) {
        const error = new DownloadError("Check your connection.");
        return this.#fail(`The package ${data.missing} could not be downloaded.`, error);
      }
      turn = turn.then(async () => {
        const { value, error, messages = [] } = JSON.parse(data.reply ?? "{}");
        await widgets.take(messages);
        if (signal.aborted) return;
        if (data.crash) this.#fail("Python has crashed.", new Error(data.crash));
        else this.#answer(data.id, value, error);
      });
    };
    await this.#ask("start", [this.settings, this.#bytes, document.baseURI]);
    const files = (await this.#options.files?.()) ?? [];
    signal.throwIfAborted();
    await this.#ask("place", [files]);
    this.#say({ state: "ready" });
  }

  /**
   * @param {string} page  names a namespace
   * @param {string} source
   * @returns {Promise<Output[]>}
   */
  run(page, source, { unasked = false } = {}) {
    return this.call("run", page, source, unasked);
  }

  /**
   * A function of browser.py, with JSON in and out. It rejects if Python stops first.
   * @param {string} name
   * @param {unknown[]} args
   * @returns {Promise<any>}
   */
  async call(name, ...args) {
    await this.#started;
    return this.#ask(name, args);
  }

  /**
   * The element's content is replaced only once the new one is ready to be shown.
   * @param {Output[]} outputs
   * @param {HTMLElement} element
   */
  async show(outputs, element) {
    if (!this.#widgets) throw new Error("Python is not running.");
    await this.#widgets.show(outputs, element);
  }

  /**
   * A file of progress that another tab wrote.
   * @param {string} path
   * @param {string} text
   */
  place(path, text) {
    this.call("place", [{ path, text }]).catch(() => {}); // the next start reads every file
  }

  /** @param {string} page */
  forget(page) {
    this.call("forget", page).catch(() => {}); // a Python that has stopped remembers nothing
  }

  stop() {
    this.#end(new Error("Python was stopped."));
    this.#say({ state: "stopped" });
  }

  /**
   * @param {string} name
   * @param {unknown[]} args
   */
  #ask(name, args) {
    return new Promise((resolve, reject) => {
      if (!this.#worker) return reject(new Error("Python is not running."));
      const id = ++this.#calls;
      this.#waiting.set(id, { resolve, reject });
      this.#worker.postMessage({ id, name, args });
      if (this.state === "ready") this.#say({ state: "busy" });
    });
  }

  /**
   * @param {number} id
   * @param {unknown} value
   * @param {string} [error]
   */
  #answer(id, value, error) {
    const asker = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (error) asker?.reject(new Error(error));
    else asker?.resolve(value);
    if (this.state === "busy" && !this.#waiting.size) this.#say({ state: "ready" });
  }

  /**
   * @param {string} what
   * @param {Error} error
   */
  #fail(what, error) {
    this.#hasFailed = true;
    this.#end(error);
    // stale.js then reloads the page, if the site has been published again.
    if (error instanceof DownloadError) dispatchEvent(new Event("airtime:missing"));
    const gone = error instanceof DownloadError && error.gone;
    this.#say({ state: "failed", message: `${what} ${error.message}`, gone });
  }

  /** @param {Error} reason */
  #end(reason) {
    this.#life.abort(reason);
    this.#worker?.terminate();
    this.#worker = this.#widgets = this.#started = undefined;
    for (const { reject } of this.#waiting.values()) reject(reason);
    this.#waiting.clear();
  }

  /** @param {Status} status */
  #say(status) {
    this.state = status.state;
    this.#options.onStatus?.(status);
  }
}
