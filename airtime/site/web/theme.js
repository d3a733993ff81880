// Light or dark, and the menu. This is written into each page's head, so it runs before anything is drawn.
{
  const root = document.documentElement;
  const KEY = "airtime theme";
  root.classList.add("scripted");
  try {
    root.dataset.theme = localStorage.getItem(KEY) ?? "";
  } catch {
    // The browser keeps nothing, so the system's theme holds.
  }

  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element)) return;
    if (target.closest("#lessons:popover-open a"))
      document.getElementById("lessons")?.hidePopover();
    if (!target.closest("#theme")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const chosen = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    root.dataset.theme = chosen === system ? "" : chosen;
    try {
      localStorage.setItem(KEY, root.dataset.theme);
    } catch {
      // The choice then lasts until the page is closed.
    }
  });
}
