// Replaces a page of an earlier build. It stands in each page's <head>, as the assets may be gone.
// Other scripts ask for a check with the event "airtime:missing".
{
  const KEY = `airtime reload ${new URL(".", location.href).pathname}`;
  const FIELDS = "main textarea, main input[type=text]";
  const buildOf = (/** @type {Document} */ page) =>
    page.querySelector("meta[name=airtime-build]")?.getAttribute("content");
  const fields = () => /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(FIELDS)]);
  const nameOf = (/** @type {HTMLInputElement} */ field) =>
    [
      field.closest("[data-cell]")?.getAttribute("data-cell"),
      field.placeholder,
      field.ariaLabel,
    ].join();

  /** @type {Set<string>} the fields that were typed in, such as the box for a DAG */
  const typedIn = new Set();
  /** @type {Map<string, string>} texts from before the reload, whose fields are not live yet */
  let waiting = new Map();
  let isChecking = false;

  const check = async () => {
    if (isChecking) return;
    isChecking = true;
    try {
      const response = await fetch(location.href, { cache: "no-cache" });
      if (!response.ok && response.status !== 404) return;
      const published = new DOMParser().parseFromString(await response.text(), "text/html");
      if (buildOf(published) === buildOf(document)) return;
      const attempt = [location.pathname, buildOf(document), buildOf(published)].join();
      if (sessionStorage.getItem(`${KEY} ${attempt}`)) return; // a host may give both builds in turn

      /** @type {Promise<boolean>[]} */
      const detail = []; // the store adds whether all work is saved
      dispatchEvent(new CustomEvent("airtime:reloading", { detail }));
      if ((await Promise.all(detail)).includes(false)) return;
      const typed = fields().filter((field) => typedIn.has(nameOf(field)));
      const texts = [...waiting, ...typed.map((field) => [nameOf(field), field.value])];
      sessionStorage.setItem(KEY, JSON.stringify(texts));
      sessionStorage.setItem(`${KEY} ${attempt}`, "done");
      location.reload();
    } catch {
      // With no network, or nowhere to keep typed text, the page stays as it is.
    } finally {
      isChecking = false;
    }
  };

  const giveBack = () => {
    for (const field of fields()) {
      const text = waiting.get(nameOf(field));
      if (text === undefined || field.disabled || field.readOnly || field.closest("[inert]"))
        continue;
      waiting.delete(nameOf(field));
      if (field.value) continue;
      field.value = text;
      field.dispatchEvent(new Event("input", { bubbles: true }));
      // A text area sends its text to Python at "change". In a line of text that would submit it.
      if (field.type === "textarea") field.dispatchEvent(new Event("change", { bubbles: true }));
    }
  };

  const onInput = (/** @type {Event} */ { target }) => {
    const field = /** @type {HTMLInputElement} */ (target);
    if (field.matches(FIELDS)) typedIn.add(nameOf(field));
  };
  addEventListener("input", onInput, true);
  addEventListener("error", ({ target }) => target instanceof Element && check(), true);
  addEventListener("unhandledrejection", check); // as from an import() that failed
  addEventListener("airtime:missing", check);

  // A page from the cache may be old even though all its assets are in the cache too.
  addEventListener("pageshow", ({ persisted }) => {
    const [visit] = /** @type {PerformanceNavigationTiming[]} */ (
      performance.getEntriesByType("navigation")
    );
    if (persisted || !visit?.transferSize) check();
  });

  // Last, since a browser that refuses storage stops this script here.
  waiting = new Map(JSON.parse(sessionStorage.getItem(KEY) ?? "[]"));
  sessionStorage.removeItem(KEY);
  if (waiting.size) {
    new MutationObserver(giveBack).observe(document, {
      childList: true,
      subtree: true,
      attributes: true,
    });
  }
}
