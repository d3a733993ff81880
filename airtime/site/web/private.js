// A browser may send what is typed away to check its spelling, or keep it with its closed tabs.
document.documentElement.spellcheck = false;
addEventListener(
  "input",
  ({ target }) => /** @type {Element} */ (target).setAttribute("autocomplete", "off"),
  true,
);
