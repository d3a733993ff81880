// A lesson that a learner edits is saved in the browser, and from then on hides the site's own.
// One that is only read and run is not saved, so it is always the newest.

const COPY = /^(.*) \(([\d .-]+)\)\.ipynb$/; // such as "00_start (2025-01-31 09.30.00).ipynb"
const sources = ({ cells }) => JSON.stringify(cells.map((cell) => [cell.source].flat().join("")));
const element = (tag, parts) => Object.assign(document.createElement(tag), parts);
const link = (path, textContent) => element("a", { href: addressOf(path), textContent });

export const addressOf = (path) => `index.html?path=${encodeURIComponent(path)}`;

export class Copies {
  // `place` is where the bar offers them.
  constructor(contents, { context, model }, place, onFailure) {
    Object.assign(this, { contents, model, place, path: context.path });
    this.saved = sources(model.toJSON());
    model.stateChanged.connect((_, { name, newValue }) => {
      if (name == "dirty" && newValue) setTimeout(() => this.#saveEdits().catch(onFailure));
    });
    model.dirty = false;
    this.#offer();
  }

  // Until this is done the notebook is dirty, and Jupyter warns a learner who leaves the page.
  async #saveEdits() {
    for (let mine; sources((mine = this.model.toJSON())) != this.saved;) {
      const stored = await this.#read();
      if (sources(stored) != this.saved) await this.#putAside(stored); // another tab's edits
      await this.#write(this.path, mine);
      this.saved = sources(mine);
      this.#offer();
    }
    this.model.dirty = false;
  }

  async #read() {
    return (await this.contents.get(this.path, { content: true })).content;
  }

  #write(path, content) {
    return this.contents.save(path, { type: "notebook", format: "json", content });
  }

  #putAside(notebook) {
    const when = new Date().toLocaleString("sv").replaceAll(":", ".");
    return this.#write(this.path.replace(/\.ipynb$/, ` (${when}).ipynb`), notebook);
  }

  async #offer() {
    if (COPY.test(this.path)) {
      const lesson = this.path.replace(COPY, "$1.ipynb");
      return this.place.replaceChildren(
        "This is an earlier copy.",
        link(lesson, "Go to the lesson"),
      );
    }
    this.published ??= fetch(`../files/${encodeURIComponent(this.path)}`).then(
      (response) => response.ok && response.json(),
    );
    const [published, folder] = await Promise.all([this.published, this.contents.get("")]);
    const offers = folder.content
      .map(({ name }) => name.match(COPY))
      .filter((copy) => copy && `${copy[1]}.ipynb` == this.path)
      .map(([name, , when]) => link(name, `Your copy of ${when}`));
    if (
      published &&
      published.metadata.airtime_edition != this.model.getMetadata("airtime_edition")
    ) {
      offers.unshift(
        "This lesson has been updated since you edited it.",
        this.#button("Open the new one"),
      );
    } else if (published && sources(published) != this.saved) {
      offers.unshift(this.#button("Start the lesson again"));
    }
    this.place.replaceChildren(...offers);
  }

  #button(textContent) {
    const title = "Your edited copy is kept, and so are your answers.";
    const onclick = async ({ target }) => {
      target.disabled = true;
      await this.#putAside(await this.#read());
      await this.contents.delete(this.path);
      location.reload();
    };
    return element("button", { textContent, title, onclick });
  }
}
