/** Links that share a state of the explorer, or a pasted DAG. */

/** Whether the page's address holds a shared state. */
export function opensLink() {
  return location.hash.startsWith("#share=");
}

/**
 * @param {HTMLElement} main
 * @param {unknown} python
 */
export function addSharing(main, python) {
  void [main, python];
}
