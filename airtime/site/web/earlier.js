// Work that no cell shows: notebooks that JupyterLite kept, and edits that were set aside.

import { openStore } from "./store.js";
import { resultOf, SITE } from "./tables.js";

const JUPYTERLITE = `JupyterLite Storage - ${SITE}`;
const ABOUT_NOTEBOOKS =
  "These lessons were edited in this browser, on an earlier version of this site. They may be " +
  "another learner's work. You can download them, and open them in JupyterLab.";
const ABOUT_EDITS =
  "You typed these on this page. Since then, the code was edited in another tab, or was taken " +
  "out of the lesson.";

/**
 * @typedef {{source: string | string[], metadata: object}} Cell
 * @typedef {{path: string, type: string, content: {cells: Cell[], metadata: object}}} Stored
 */

/**
 * Adds the list to the end of the element, if there is anything to list.
 * @param {Element} place
 */
export async function offerEarlier(place) {
  const notebooks = await storedNotebooks().catch(() => []); // the store says if storage is refused
  const store = await openStore();
  const page = document.querySelector("main")?.dataset.page ?? "";
  const cells = [...document.querySelectorAll("[data-cell]")];
  const keys = cells.map((cell) => cell.getAttribute("data-cell") ?? "");
  const box = element("details", element("summary", "Earlier work in this browser"));
  Object.assign(box, { id: "earlier", open: location.hash === "#earlier" });
  const own = element("div");
  box.append(own);
  if (notebooks.length) {
    const list = element("ul", ...notebooks.map((each) => element("li", downloadLink(each))));
    box.append(element("p", ABOUT_NOTEBOOKS), list);
  }

  async function paint() {
    const edits = await store.setAside(page, keys);
    const texts = edits.flatMap(({ time, text }) => {
      const code = element("pre", text);
      code.style.cssText = "white-space: pre-wrap; overflow-wrap: anywhere";
      return [element("p", new Date(time).toLocaleString()), code];
    });
    own.replaceChildren(...(edits.length ? [element("p", ABOUT_EDITS), ...texts] : []));
    box.hidden = !edits.length && !notebooks.length;
  }
  await paint();
  place.querySelector("#earlier")?.remove();
  place.append(box);
  const stop = store.onLearnerChange(() => (box.isConnected ? paint() : stop()));
  if (box.hasAttribute("open")) box.scrollIntoView();
}

/**
 * Only reads. To open a database that is not there would make it.
 * @returns {Promise<Stored[]>}
 */
async function storedNotebooks() {
  if (!(await indexedDB.databases()).some(({ name }) => name === JUPYTERLITE)) return [];
  const database = await resultOf(indexedDB.open(JUPYTERLITE));
  try {
    const files = await resultOf(database.transaction("files").objectStore("files").getAll());
    return files.filter((file) => file?.type === "notebook" && file.content?.cells);
  } finally {
    database.close();
  }
}

/** @param {Stored} stored */
function downloadLink({ path, content }) {
  const link = Object.assign(element("a", path), { href: "#earlier", download: path });
  link.style.overflowWrap = "anywhere";
  link.onclick = (click) => {
    click.preventDefault();
    const file = new Blob([JSON.stringify(forJupyterLab(content), null, 1)], {
      type: "application/x-ipynb+json",
    });
    Object.assign(element("a"), { href: URL.createObjectURL(file), download: path }).click();
  };
  return link;
}

/**
 * With the kernel of an installed kit, and an id for each cell, as this format requires.
 * @param {Stored["content"]} notebook
 */
function forJupyterLab({ cells, metadata }) {
  const kernelspec = { name: "python3", display_name: "Python 3", language: "python" };
  return {
    nbformat: 4,
    nbformat_minor: 5,
    metadata: { ...metadata, kernelspec },
    cells: cells.map((cell, number) => ({ ...cell, id: `cell-${number}` })),
  };
}

/**
 * @param {string} tag
 * @param {(Node | string)[]} content
 */
function element(tag, ...content) {
  const made = document.createElement(tag);
  made.append(...content);
  return made;
}
