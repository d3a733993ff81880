// A lesson that a learner edits is saved in the browser, and from then on hides the site's own.
// One that is only read and run is not saved, so it is always the newest.

const sources = (notebook) => JSON.stringify(notebook.cells.map((cell) => [cell.source].flat().join("")));

export function saveEdits({ context, model }, afterSaving) {
  let saved = sources(model.toJSON());
  let timer;
  async function save() {
    const now = sources(model.toJSON());
    if (now == saved) {
      model.dirty = false; // or leaving the page would ask about outputs
      return;
    }
    await context.save();
    saved = now;
    afterSaving();
  }
  model.contentChanged.connect(() => {
    clearTimeout(timer);
    timer = setTimeout(save, 300);
  });
}

// In the bar: a way back to the site's own lesson, and the copies that were put aside for it.
export async function offerCopies({ contents }, { context, model }, place) {
  const stem = context.path.replace(/\.ipynb$/, "");
  const [published, folder] = await Promise.all([
    fetch(`../files/${encodeURIComponent(context.path)}`),
    contents.get(""),
  ]);
  const offers = folder.content
    .filter(({ name }) => name.startsWith(`${stem} (`))
    .map(({ name }) => link(name, `Your copy of ${name.slice(stem.length + 2, -7)}`));
  const [theirs, mine] = [published.ok && (await published.json()), model.toJSON()];
  if (theirs && theirs.metadata.airtime_edition != mine.metadata.airtime_edition) {
    offers.unshift("This lesson has been updated since you edited it.", button("Open the new one"));
  } else if (theirs && sources(theirs) != sources(mine)) {
    offers.unshift(button("Start the lesson again"));
  }
  place.replaceChildren(...offers);

  function button(textContent) {
    const title = "Your edited copy is kept, and so are your answers.";
    return Object.assign(document.createElement("button"), { textContent, title, onclick: putAside });
  }

  async function putAside({ target }) {
    target.disabled = true;
    const when = new Date().toLocaleString("sv").replaceAll(":", "."); // as 2025-01-31 09.30.00
    await contents.save(`${stem} (${when}).ipynb`, { type: "notebook", format: "json", content: model.toJSON() });
    await contents.delete(context.path);
    model.dirty = false;
    location.reload();
  }
}

export const addressOf = (path) => `index.html?path=${encodeURIComponent(path)}`;
const link = (path, textContent) =>
  Object.assign(document.createElement("a"), { href: addressOf(path), textContent });
