/** Links that share a state of the explorer, or a pasted DAG. */

import { addInertFrame } from "./inert.js";
import { DAMAGED, PREFIX, pack, unpack } from "./link.js";
import { Sandbox } from "./sandbox.js";

/** @typedef {import("./python.js").Python} Python */

const ABOUT = {
  explorer: "Anyone with this link sees the explorer as it stands now.",
  your_dag:
    "The link holds the whole file, so check that it has no password in it. " +
    "The Variables box is left out.",
};
const WARNING =
  "Someone else wrote this code. It runs only if you ask, and then apart from this page, " +
  "with no network and no way to your saved work. The box further down has no such protection: " +
  "paste only code that you trust there.";
const POSITIONS = 64; // of a slider of time, as in the explorer

/**
 * Adds the Share button, and opens the link that the address holds, if any.
 * @param {HTMLElement} main
 * @param {Python} python
 */
export function addSharing(main, python) {
  const page = main.dataset.page === "explorer" ? "explorer" : "your_dag";
  const cell = main.querySelector('.cell[data-kind="kit"]');
  const opened = make("section", { className: "shared" });
  cell?.before(opened);
  cell?.after(shareButton(page, python));

  async function open() {
    if (!main.isConnected) return removeEventListener("hashchange", open);
    if (!location.hash.startsWith(PREFIX)) return;
    const place = make("div");
    opened.replaceChildren(place); // which also ends the Python of an earlier link
    try {
      const state = await unpack(location.hash);
      if (page === "explorer") await python.call("open_state", state);
      else offerCode(place, checked(state), python);
    } catch (error) {
      place.append(make("p", { role: "alert" }, `This link cannot be opened. ${reason(error)}`));
    }
  }
  addEventListener("hashchange", open);
  open();
}

/**
 * The link goes in a box, and not in the address bar, which the browser's history would keep.
 * @param {"explorer" | "your_dag"} page
 * @param {Python} python
 */
function shareButton(page, python) {
  const said = make("p", { role: "status" });
  const link = make("input", { readOnly: true, hidden: true, ariaLabel: "Link to share" });
  async function share() {
    link.hidden = true;
    try {
      const state = await python.call("share_state", page);
      link.value = location.origin + location.pathname + (await pack(state));
      link.hidden = false;
      link.focus();
      link.select();
      said.textContent = `Copy the link above. ${ABOUT[page]}`;
    } catch (error) {
      said.textContent = `No link was made. ${reason(error)}`;
    }
  }
  return make(
    "div",
    { className: "share" },
    make("button", { onclick: share }, "Share"),
    link,
    said,
  );
}

/** @param {any} state of a pasted DAG */
function checked(state) {
  const { text, airflow, at, dag, sliders } = state ?? {};
  const hasTexts = [text, airflow, at].every((each) => typeof each === "string");
  if (!hasTexts || !Number.isInteger(dag) || dag < 0) throw new Error(DAMAGED);
  return { text, airflow, at, dag, sliders: sliders ?? null };
}

/**
 * @param {HTMLElement} place
 * @param {{text: string}} state
 * @param {Python} python only for its settings: the code never goes to it
 */
function offerCode(place, state, python) {
  const code = make("pre", { tabIndex: 0, role: "group", ariaLabel: "The shared file" });
  // These characters could make the code look other than it is.
  code.textContent = state.text
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{C}\n\t]/gu, (hidden) => `<U+${hidden.codePointAt(0)?.toString(16)}>`);
  const [said, result] = [make("p", { role: "status" }), make("div")];
  const button = make("button", { onclick: () => (sandbox ? stop("Stopped.") : run()) });
  /** @type {Sandbox | undefined} */
  let sandbox;

  /** @param {string} message */
  function stop(message) {
    sandbox?.stop();
    sandbox = undefined;
    for (const slider of result.querySelectorAll("input")) slider.disabled = true;
    [button.textContent, said.textContent] = ["Run this code", message];
  }

  async function run() {
    const own = new Sandbox(place);
    sandbox = own;
    /** @param {unknown} error */
    const fail = (error) => own === sandbox && stop(`It could not be explained. ${reason(error)}`);
    [button.textContent, said.textContent] = ["Stop", "Starting a separate Python…"];
    result.replaceChildren();
    try {
      await own.start(python.settings);
      said.textContent = "Reading the file…";
      await showResult(result, (moved) => own.call("explain_shared", state, moved), fail);
      if (own === sandbox) said.textContent = "The shared code can change what is shown below.";
    } catch (error) {
      fail(error);
    }
  }

  stop("");
  const title = make("h2", {}, "A DAG file came with this link");
  place.append(title, make("p", {}, WARNING), code, button, said, result);
}

/**
 * The sliders are this page's own. All that comes back is taken to be a stranger's.
 * @param {HTMLElement} result
 * @param {(moved: Record<string, number>) => Promise<any>} explain
 * @param {(error: unknown) => void} fail
 */
async function showResult(result, explain, fail) {
  const { report, picture, positions } = await explain({});
  (await addInertFrame(result, "The report on the shared file"))(String(report));
  if (!picture) return;
  const sliders = ["unpaused", "now"].map((name) => {
    const value = String(Number(positions[name]));
    const slider = make("input", { type: "range", name, max: String(POSITIONS), value });
    result.append(make("label", {}, name, slider));
    return slider;
  });
  const draw = await addInertFrame(result, "The runs of the shared DAG");
  draw(String(picture));
  for (const slider of sliders)
    slider.oninput = () =>
      explain({ [slider.name]: slider.valueAsNumber })
        .then((answer) => draw(String(answer.picture)))
        .catch(fail);
}

/** @param {unknown} error */
function reason(error) {
  return String(error instanceof Error ? error.message : error).slice(0, 400);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {...(Node | string)} children
 */
function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}
