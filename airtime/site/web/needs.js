/** Which cells of a page a cell's output depends on. */

/** @typedef {import("./cell.js").Cell} Cell */

const QUOTED = /#.*|(?<![fF])("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')/g;
const NAME = /(?<![\p{ID_Continue}.])[\p{ID_Start}_]\p{ID_Continue}*/gu;
const KEYWORD = /[(,]\s*\w+=(?!=)/g;
const ALWAYS_THERE = ["airtime", "True", "False", "None"];

/**
 * The name that a `%%dag` or `%%edit` cell binds.
 * @param {string} text
 */
export function boundBy(text) {
  return text.match(/^\s*%%(?:dag|edit) +(\p{ID_Continue}+)/u)?.[1];
}

/** @param {string} text */
function namesIn(text) {
  if (/^\s*%%(dag|edit|repair)\b/.test(text))
    return text.match(/^\s*%%edit +\S+ +(\p{ID_Continue}+)/u)?.slice(1) ?? [];
  const names = text.replace(QUOTED, " ").replace(KEYWORD, " ").match(NAME) ?? [];
  return names.filter((name) => !ALWAYS_THERE.includes(name));
}

/**
 * A renamed file still counts under its published name, so that its figures notice that it is gone.
 * @param {Cell} cell
 * @param {string} name
 */
const binds = (cell, name) => name === boundBy(cell.text) || name === boundBy(cell.original);

export class Needs {
  /**
   * @param {Cell[]} cells
   * @param {boolean} inOrder A lesson's cells share only files. A teacher's may share anything.
   */
  constructor(cells, inOrder) {
    this.cells = cells;
    this.inOrder = inOrder;
  }

  /**
   * Whether it is a teacher's code that may read or change what other cells have made.
   * @param {Cell} cell
   */
  isChained(cell) {
    if (!this.inOrder || cell.kind === "scratch") return false;
    return namesIn(cell.text).some((name) => !this.cells.some((each) => binds(each, name)));
  }

  /**
   * All that it depends on, from the top, and last the cell itself.
   * @param {Cell} cell
   * @returns {Cell[]}
   */
  of(cell) {
    const names = new Set();
    /** @type {Cell[]} */
    const found = [];
    let needsAll = false;
    for (const each of this.cells.slice(0, this.cells.indexOf(cell) + 1).reverse()) {
      const isNamed = [...names].some((name) => binds(each, name));
      const isState = needsAll && (each.kind === "file" || this.isChained(each));
      if (each !== cell && !isNamed && !isState) continue;
      found.unshift(each);
      for (const name of namesIn(each.text)) names.add(name);
      needsAll ||= this.isChained(each);
    }
    return found;
  }

  /**
   * An output is true for as long as this stays the same.
   * @param {Cell} cell
   */
  basis(cell) {
    return JSON.stringify(this.of(cell).map((each) => each.text));
  }
}
