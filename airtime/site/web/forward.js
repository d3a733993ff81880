// Leads from a JupyterLite address, notebooks/index.html?path=NAME.ipynb, to that page.
{
  /** @type {Map<string, string>} each notebook's name and its page, which the build fills in */
  const pages = new Map();
  const linked = new URLSearchParams(location.hash.slice(1)).get("page");
  const path = linked ?? new URLSearchParams(location.search).get("path") ?? "";
  const name = path.replace(/^\.?\//, "").replace(/\.ipynb$/, "");
  const lesson = name.replace(/ \(\d{4}-[\d .-]+\)$/, ""); // a set-aside copy has a time in its name

  if (pages.has(name)) {
    location.replace(`../${pages.get(name)}${linked ? "" : location.hash}`);
  } else if (lesson !== name) {
    location.replace(`../${pages.get(lesson) ?? "index.html"}#earlier`);
  } else {
    document.body.innerHTML = `<main><h1>There is no page at this address</h1>
      <p><a href="../index.html">Go to the list of lessons</a></p></main>`;
  }
}
