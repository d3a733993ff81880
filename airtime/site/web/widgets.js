// The browser's half of ipywidgets, joined to one Python by plain messages.

import * as base from "@jupyter-widgets/base";
import { base64ToBuffer, bufferToBase64, ManagerBase } from "@jupyter-widgets/base-manager";
import * as controls from "@jupyter-widgets/controls";
import { Widget } from "@lumino/widgets";
import "./icons.css";

/**
 * @typedef {import("./python.js").Output} Output
 * @typedef {(id: string, data: unknown, buffers: string[], ticket: string) => Promise<unknown>} Send
 * @typedef {{type: string, id: string, data: any, metadata: any, buffers: string[], ticket: string}} Message
 */

/** @param {string} html */
const fragment = (html) => document.createRange().createContextualFragment(html);

class OutputModel extends base.DOMWidgetModel {}

/** Jupyter's own view would bring most of JupyterLab with it. */
class OutputView extends base.DOMWidgetView {
  render() {
    this.el.classList.add("jupyter-widgets", "widget-output");
    this.listenTo(this.model, "change:outputs", this.paint);
    this.paint();
  }

  paint() {
    /** @type {Output[]} */
    const outputs = [];
    for (const { data = {}, text } of this.model.get("outputs")) {
      const textContent = text ?? data["text/plain"];
      if (data["application/javascript"]) new Function(data["application/javascript"])();
      else if (data.output) outputs.push(data.output);
      else if (data["text/html"]) outputs.push({ html: data["text/html"] });
      else
        outputs.push({
          html: Object.assign(document.createElement("pre"), { textContent }).outerHTML,
        });
    }
    /** @type {Widgets} */ (this.model.widget_manager).show(outputs, this.el);
  }
}

/** Its buttons have only icons, which say nothing to a screen reader. */
class PlayView extends controls.PlayView {
  render() {
    super.render();
    this.playPauseButton.ariaLabel = "Play or pause";
    this.stopButton.ariaLabel = "Back to the start";
    this.repeatButton.ariaLabel = "Repeat";
  }
}

/** @type {Record<string, any>} */
const MODULES = {
  "@jupyter-widgets/base": base,
  "@jupyter-widgets/controls": { ...controls, PlayView },
  "@jupyter-widgets/output": { OutputModel, OutputView },
};

/** @type {WeakMap<HTMLElement, base.WidgetView[]>} */
const shownIn = new WeakMap();

/**
 * A box makes its children's views later.
 * @param {any} view
 */
async function whole(view) {
  const children = await Promise.all((view.children_views ?? view.childrenViews)?.views ?? []);
  await Promise.all(children.map(whole));
  return view;
}

export class Widgets extends ManagerBase {
  /** @type {Map<string, {message?: Function, close?: Function}>} */
  #listeners = new Map();
  #tickets = 0;
  #send;

  /** @param {Send} send */
  constructor(send) {
    super();
    this.#send = send;
  }

  /** @param {Message[]} messages  from Python */
  async take(messages) {
    for (const { type, id, data, metadata, buffers, ticket } of messages) {
      /** @type {any} */
      const message = {
        content: { comm_id: id, data },
        metadata,
        buffers: buffers.map((each) => new DataView(base64ToBuffer(each))),
        parent_header: { msg_id: ticket },
      };
      try {
        if (type === "comm_open") await this.handle_comm_open(this.#comm(id), message);
        else if (type === "comm_msg") await this.#listeners.get(id)?.message?.(message);
        else this.#listeners.get(id)?.close?.(message);
      } catch (error) {
        console.error(error); // one broken widget leaves the others working
      }
      if (type === "comm_close") this.#listeners.delete(id);
    }
  }

  /**
   * @param {Output[]} outputs
   * @param {HTMLElement} element
   */
  async show(outputs, element) {
    const views = await Promise.all(
      outputs.map(async ({ widget }) => {
        if (!widget || !this.has_model(widget)) return undefined; // its page may have been left
        return whole(await this.create_view(/** @type {any} */ (await this.get_model(widget))));
      }),
    );
    for (const view of shownIn.get(element) ?? []) view.remove();
    shownIn.set(element, views.filter(Boolean));
    element.replaceChildren();
    outputs.forEach(({ html }, place) => {
      if (html) element.append(fragment(html));
      else if (views[place] && element.isConnected)
        Widget.attach(views[place].luminoWidget, element);
      else if (views[place]) element.append(views[place].el);
    });
  }

  /**
   * A model sends nothing more until it hears "idle", and then only its latest state. That is why
   * dragging a slider queues no stale work.
   * @param {string} id
   * @returns {any}
   */
  #comm(id) {
    /** @type {{message?: Function, close?: Function}} */
    const listener = {};
    this.#listeners.set(id, listener);
    return {
      comm_id: id,
      on_msg: (/** @type {Function} */ message) => Object.assign(listener, { message }),
      on_close: (/** @type {Function} */ close) => Object.assign(listener, { close }),
      close() {},
      /** @type {(data: unknown, callbacks: any, metadata: unknown, buffers?: any[]) => string} */
      send: (data, callbacks, _, buffers = []) => {
        const ticket = String(++this.#tickets);
        const idle = () => callbacks?.iopub?.status?.({ content: { execution_state: "idle" } });
        // If Python has stopped, the page's status says so.
        this.#send(id, data, buffers.map(bufferToBase64), ticket).then(idle, () => {});
        return ticket;
      },
    };
  }

  /**
   * @param {string} name
   * @param {string} module
   */
  async loadClass(name, module) {
    if (!MODULES[module]?.[name]) throw new Error(`This site has no widget called ${name}.`);
    return MODULES[module][name];
  }

  async _get_comm_info() {
    return {};
  }

  /** @returns {Promise<never>} */
  async _create_comm() {
    throw new Error("Only Python makes widgets.");
  }
}
