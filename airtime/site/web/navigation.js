/** Moves between the site's pages by swapping <main> and the title, so that Python lives on. */

import { all, focusOn, one } from "./dom.js";

/** @param {{pathname: string}} address */
const folderOf = ({ pathname }) => pathname.replace(/[^/]*$/, "");

/** @param {Document} page */
const buildOf = (page) => page.querySelector("meta[name=airtime-build]")?.getAttribute("content");

/** @param {(main: HTMLElement) => void} onPage */
export function followLinks(onPage) {
  let shown = location.pathname;
  let latest = 0;
  let pause = 0;

  function keepPosition() {
    if (location.pathname === shown) history.replaceState({ ...history.state, top: scrollY }, "");
  }

  /**
   * @param {URL} address
   * @param {boolean} isNew As opposed to a step back or forward.
   */
  async function go(address, isNew) {
    const mine = ++latest;
    const page = await fetched(address);
    if (mine !== latest) return;
    // The browser shows an error in its own way, and another build needs its own Python.
    if (!page?.querySelector("main[data-page]") || buildOf(page) !== buildOf(document)) {
      if (isNew) location.assign(address);
      else location.reload();
      return;
    }
    if (isNew) {
      keepPosition();
      history.pushState({}, "", address);
    }
    shown = location.pathname;
    document.title = page.title;
    const main = document.importNode(one(page, "main"), true);
    one(document, "main").replaceWith(main);
    for (const link of all(document, "header a[data-lesson]")) {
      const isHere = /** @type {HTMLAnchorElement} */ (link).href === location.origin + shown;
      link.ariaCurrent = isHere ? "page" : null;
    }
    onPage(main);
    arrive(main);
  }

  document.addEventListener("click", (click) => {
    const link = /** @type {Element} */ (click.target).closest("a[href]");
    const isPlain = !(click.ctrlKey || click.metaKey || click.shiftKey || click.altKey);
    if (!(link instanceof HTMLAnchorElement) || !isPlain || click.defaultPrevented) return;
    const isOurs = link.origin === location.origin && folderOf(link) === folderOf(location);
    if (!isOurs || link.target || link.hasAttribute("download")) return;
    if (!/(\.html|\/)$/.test(link.pathname)) return;
    keepPosition();
    if (link.pathname === shown && link.hash) return;
    click.preventDefault();
    if (click.detail > 1) return;
    for (const menu of all(document, ":popover-open")) menu.hidePopover();
    if (link.pathname !== shown) go(new URL(link.href), true);
    else {
      latest++;
      scrollTo({ top: 0, behavior: "instant" });
      focusOn(one(document, "main"));
    }
  });
  addEventListener("popstate", () => {
    if (location.pathname === shown) latest++;
    else go(new URL(location.href), false);
  });
  addEventListener("scroll", () => {
    clearTimeout(pause);
    pause = window.setTimeout(keepPosition, 100);
  });
}

/** @param {URL} address */
async function fetched(address) {
  try {
    const response = await fetch(address, { cache: "no-cache" });
    return response.ok ? new DOMParser().parseFromString(await response.text(), "text/html") : null;
  } catch {
    return null;
  }
}

/**
 * Puts the scroll position and the focus where a newly loaded page has them.
 * @param {HTMLElement} main
 */
function arrive(main) {
  const hash = location.hash.slice(1);
  const anchor = all(main, "[id]").find(({ id }) => hash === id || hash === encodeURI(id));
  const top = history.state?.top;
  if (anchor && top === undefined) anchor.scrollIntoView({ behavior: "instant" });
  else scrollTo({ top: top ?? 0, behavior: "instant" });
  focusOn(anchor ?? main.querySelector("h1") ?? main);
}
