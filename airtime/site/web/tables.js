// Tables in the browser's database, which go on working in memory if it is full or refused.

/** One host may have several sites. All the pages of a site are in its top folder. */
export const SITE = new URL(".", location.href).pathname;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
export function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * @param {string} name
 * @param {Record<string, string>} tables the name of each, and the field that is its key
 */
export async function openDatabase(name, tables) {
  const opening = indexedDB.open(`${name} ${SITE}`, 1);
  opening.onupgradeneeded = () => {
    for (const [table, keyPath] of Object.entries(tables)) {
      opening.result.createObjectStore(table, { keyPath });
    }
  };
  return resultOf(opening);
}

/**
 * What could not be saved stays in memory, and is tried again at the next change.
 * @template {Record<string, any>} Row
 */
export class Table {
  /** @type {Map<string, Row | null>} null is a row to remove */
  unsaved = new Map();
  /** The latest write. It never fails. */
  writing = Promise.resolve();

  /**
   * @param {Promise<IDBDatabase>} database
   * @param {string} name
   * @param {string} key the field
   * @param {(cause: string) => void} onFailure
   */
  constructor(database, name, key, onFailure) {
    this.database = database;
    this.name = name;
    this.key = key;
    this.onFailure = (/** @type {Error} */ error) => onFailure(error.name);
  }

  /** @returns {Promise<Row[]>} */
  async all() {
    const stored = await this.database
      .then((open) => resultOf(open.transaction(this.name).objectStore(this.name).getAll()))
      .catch((error) => {
        this.onFailure(error);
        return [];
      });
    const rows = new Map([...stored.map((row) => this.#entry(row)), ...this.unsaved]);
    return [...rows.values()].filter((row) => row !== null);
  }

  /**
   * Both happen, or neither does.
   * @param {Row} row
   * @param {string} [replaced] the key of another row, to remove
   */
  put(row, replaced) {
    if (replaced) this.unsaved.set(replaced, null);
    this.unsaved.set(...this.#entry(row));
    this.retry();
  }

  retry() {
    if (this.unsaved.size) this.writing = this.#save().catch(this.onFailure);
  }

  /**
   * @param {Row} row
   * @returns {[string, Row | null]}
   */
  #entry(row) {
    return [row[this.key], row];
  }

  async #save() {
    const open = await this.database;
    const changes = [...this.unsaved];
    const writing = open.transaction(this.name, "readwrite", { durability: "strict" });
    const table = writing.objectStore(this.name);
    for (const [key, row] of changes) {
      if (row) table.put(row);
      else table.delete(key);
    }
    writing.commit(); // now, since the page may be closing
    await new Promise((resolve, reject) => {
      writing.oncomplete = resolve;
      writing.onabort = () => reject(writing.error ?? new DOMException("", "AbortError"));
    });
    for (const [key, row] of changes) if (this.unsaved.get(key) === row) this.unsaved.delete(key);
  }
}
