/**
 * A throwaway Python for code that came in a link. The guard that reads a DAG file would not hold a
 * hostile one, so the browser's walls do:
 *
 * - The frame has an opaque origin, so it has none of the site's storage, cookies or channels.
 * - Its policy forbids every connection, and its worker inherits that.
 * - The code runs only in the worker, which has no document, no WebRTC and no way to navigate.
 * - The frame shows nothing, and never listens to the worker. Replies come here as plain data.
 */

import { download } from "./download.js";

const FRAME = `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; worker-src blob:;
  script-src 'unsafe-inline' 'unsafe-eval'">
<script>
addEventListener("message", ({ data: script, ports: [port] }) => {
  const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
  worker.onerror = () => port.postMessage({ crash: "Python has crashed." });
  worker.onmessage = ({ data }) => port.postMessage(data);
  port.onmessage = ({ data }) => worker.postMessage(data);
}, { once: true });
</script>`;

export class Sandbox {
  #frame = Object.assign(document.createElement("iframe"), { hidden: true, srcdoc: FRAME });
  #channel = new MessageChannel();
  #life = new AbortController();
  /** @type {Map<number, {resolve: (value: any) => void, reject: (error: Error) => void}>} */
  #waiting = new Map();
  #calls = 0;
  #parent;

  /** @param {HTMLElement} parent when this leaves the page, the Python ends too */
  constructor(parent) {
    this.#parent = parent;
    this.#frame.setAttribute("sandbox", "allow-scripts");
    this.#channel.port1.onmessage = ({ data }) => this.#take(data);
  }

  /** @param {import("./download.js").Settings} settings */
  async start(settings) {
    const { signal } = this.#life;
    const bytes = await download(settings, () => {}, { signal, offline: true });
    signal.throwIfAborted();
    await new Promise((loaded) => {
      this.#frame.onload = loaded;
      this.#parent.append(this.#frame);
    });
    this.#frame.contentWindow?.postMessage(bytes.worker, "*", [this.#channel.port2]);
    await this.call("start", settings, bytes);
  }

  /**
   * @param {string} name
   * @param {...unknown} args
   * @returns {Promise<any>}
   */
  call(name, ...args) {
    return new Promise((resolve, reject) => {
      this.#life.signal.throwIfAborted();
      this.#waiting.set(++this.#calls, { resolve, reject });
      this.#channel.port1.postMessage({ id: this.#calls, name, args });
    });
  }

  /** @param {unknown} [reason] */
  stop(reason) {
    this.#life.abort(reason);
    this.#frame.remove();
    this.#channel.port1.close();
    for (const { reject } of this.#waiting.values()) reject(this.#life.signal.reason);
    this.#waiting.clear();
  }

  /**
   * Only an answer that is waited for is taken: never a file to keep, nor a widget's message.
   * @param {any} data
   */
  #take(data) {
    try {
      if (data.crash) throw new Error(data.crash);
      const asker = this.#waiting.get(data.id);
      if (!asker) return;
      const { value, error } = JSON.parse(data.reply);
      if (error) throw new Error(error);
      this.#waiting.delete(data.id);
      asker.resolve(value);
    } catch (error) {
      this.stop(error);
    }
  }
}
