/** What Python is doing, what has gone wrong, and how far the learner has come. */

import { all, button, element, focusOn, one } from "./dom.js";

/** @typedef {{state: string, loaded?: number, total?: number, message?: string}} State */

const PATIENCE = 1500; // milliseconds of work before Stop is offered

export class Status {
  #timer = 0;

  /** @param {{stop: () => void, retry: () => void}} actions */
  constructor({ stop, retry }) {
    this.box = one(document, "#status");
    this.text = element("span", "");
    this.bar = element("progress", "");
    this.bar.ariaLabel = "Python's download";
    this.stop = button("Stop", stop);
    this.retry = button("Try again", retry);
    this.box.replaceChildren(this.text, this.bar, this.stop, this.retry);
    this.troubles = element("div", "troubles");
    this.troubles.role = "alert";
    this.box.after(this.troubles);
    this.show({ state: "loading" });
  }

  /** @param {State} status */
  show({ state, loaded, total, message }) {
    if (state === "busy" && this.box.dataset.state === "busy") return;
    clearTimeout(this.#timer);
    this.box.dataset.state = state;
    if (state === "busy") {
      this.#timer = window.setTimeout(() => this.#say("Python is working.", this.stop), PATIENCE);
    } else if (state === "ready") this.#say("");
    else if (state === "failed") this.#say(message || "Python could not load.", this.retry);
    else this.#say("Python is loading. You can read on.", this.bar);
    if (total && loaded !== undefined && loaded < total) this.bar.value = loaded / total;
    else this.bar.removeAttribute("value");
  }

  /**
   * @param {string} text
   * @param {HTMLElement} [control]
   */
  #say(text, control) {
    if (this.text.textContent !== text) this.text.textContent = text;
    for (const each of [this.bar, this.stop, this.retry]) {
      if (each !== control && each === document.activeElement) focusOn(this.box);
      each.hidden = each !== control;
    }
    this.box.classList.toggle("quiet", !text);
  }

  /**
   * It stays until the learner closes it.
   * @param {string} message
   * @param {HTMLElement[]} remedies
   */
  trouble(message, ...remedies) {
    if (this.troubles.textContent?.includes(message)) return;
    const line = element("p", "", message, " ", ...remedies);
    line.append(button("Close", () => line.remove()));
    this.troubles.append(line);
  }
}

/**
 * In each list of lessons.
 * @param {{lessons?: Record<string, {done: number, total: number}>} | null} [learner]
 */
export function showProgress(learner) {
  for (const mark of all(document, "[data-lesson] .progress")) {
    const name = mark.closest("[data-lesson]")?.getAttribute("data-lesson") ?? "";
    const { done, total } = learner?.lessons?.[name] ?? { done: 0, total: 0 };
    mark.textContent = done ? `${done} of ${total}` : "";
    mark.classList.toggle("complete", done > 0 && done >= total);
  }
}
