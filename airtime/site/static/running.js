// Running cells with no knowledge of Jupyter: each has a button, and shows what it would show
// if the lesson had been run from the top.

const source = (cell) => cell.model.sharedModel.getSource();
const outputs = (cell) => cell.model.outputs.toJSON();
const isCode = (cell) => cell.model.type == "code";
const isTheLessons = (cell) => cell.model.getMetadata("deletable") === false;
const isCheck = (cell) => source(cell).includes(".check("); // which is recorded as an attempt
const needsNothingAbove = (cell) => isTheLessons(cell) && STANDS_ALONE.test(source(cell));
const showsWidget = (cell) => outputs(cell).some(({ data }) => data?.[WIDGET]);
const hasFailed = (cell) => outputs(cell).some((output) => output.output_type == "error");
const isDone = (cell) =>
  cell.model.executionCount !== null && !cell.model.isDirty && !hasFailed(cell);
const STANDS_ALONE = /^(import airtime|%%repair|airtime\.(ask|progress)\()/;
const WIDGET = "application/vnd.jupyter.widget-view+json";

export class Runner {
  #queue = Promise.resolve();
  #latest = null; // the cell that ran last
  #dagNames = new Map(); // the name that each %%dag cell has bound

  // `onBlocked` is told whether an error above kept a cell from running.
  constructor(panel, onBlocked) {
    Object.assign(this, { panel, onBlocked });
    this.#addButtons();
    panel.model.cells.changed.connect(() => setTimeout(() => this.#addButtons()));
  }

  get cells() {
    return this.panel.content.widgets.filter(isCode);
  }

  run(cell, isAsked = true) {
    buttonOf(cell).ariaBusy = true;
    const turn = this.#queue.then(() => this.#runWithThoseAbove(cell, isAsked));
    this.#queue = turn.catch(() => {}).then(() => (buttonOf(cell).ariaBusy = false));
    return turn;
  }

  // For a new Python. What an earlier one showed is dead: its buttons do nothing.
  async begin() {
    for (const cell of this.cells) {
      if (cell.model.executionCount !== null) cell.model.clearExecution();
    }
    const { sessionContext } = this.panel;
    await sessionContext.ready;
    await sessionContext.session.kernel.requestExecute({ code: "", store_history: false }).done;
    for (const cell of this.cells) {
      await this.#queue;
      const runsUnasked = cell.model.getMetadata("airtime_runs_unasked");
      if (runsUnasked && !isDone(cell)) await this.run(cell, false);
    }
  }

  async #runWithThoseAbove(cell, isAsked) {
    await this.panel.sessionContext.ready;
    for (const above of this.#toRunBefore(cell)) {
      buttonOf(above).ariaBusy = true;
      await this.#execute(above, false).finally(() => (buttonOf(above).ariaBusy = false));
      if (hasFailed(above)) {
        cell.model.clearExecution();
        buttonOf(above).scrollIntoView({ block: "center" });
        return this.onBlocked(true);
      }
    }
    this.onBlocked(false);
    return this.#execute(cell, isAsked);
  }

  // The lesson's cells above that are not done. After a jump or an edit, a name such as `sim` may
  // hold something else, so the section runs again too, except for widgets that are in use.
  #toRunBefore(cell) {
    if (needsNothingAbove(cell)) return [];
    const above = this.cells.slice(0, this.cells.indexOf(cell)).filter(isTheLessons);
    const needed = above.filter((each) => !isCheck(each));
    if (this.#latest == above.at(-1) && needed.every(isDone)) return [];
    const section = this.#sectionOf(cell);
    return needed.filter((each) => !isDone(each) || (section.includes(each) && !showsWidget(each)));
  }

  #sectionOf(cell) {
    const sections = [[]];
    for (const each of this.panel.content.widgets) {
      if (isCode(each)) sections.at(-1).push(each);
      else if (source(each).startsWith("#")) sections.push([]);
    }
    return sections.find((section) => section.includes(cell));
  }

  // If a %%dag cell is given another name, a check must not find the old file under the old one.
  #execute(cell, isAsked) {
    const { sessionContext } = this.panel;
    const [before, name] = [this.#dagNames.get(cell), source(cell).match(/^\s*%%(?:dag|edit) +(\w+)/)?.[1]];
    if (before && before != name) {
      sessionContext.session.kernel.requestExecute({ code: `globals().pop("${before}", None)` });
    }
    const browser = `__import__("sys").modules["airtime.site.browser"]`;
    const code = `${browser}.before_cell(asked=${isAsked ? "True" : "False"})`;
    sessionContext.session.kernel.requestExecute({ code, store_history: false });
    this.#dagNames.set(cell, name);
    this.#latest = cell;
    return this.executeAlone(cell, sessionContext);
  }

  // Shift+Enter goes through this function of Jupyter's too. Only a cell of code leads to it.
  #takeOver(CodeCell) {
    this.executeAlone = CodeCell.execute;
    CodeCell.execute = (cell) => this.run(cell);
  }

  #addButtons() {
    for (const cell of this.cells.filter((each) => !buttonOf(each))) {
      if (!this.executeAlone) this.#takeOver(cell.constructor);
      const button = Object.assign(document.createElement("button"), {
        className: "airtime-run",
        textContent: "▶\uFE0E Run",
        onclick: (click) => click.detail < 2 && button.ariaBusy != "true" && this.run(cell),
      });
      cell.node.querySelector(".jp-Cell-inputWrapper").after(button);
      cell.model.stateChanged.connect(() => button.classList.toggle("done", isDone(cell)));
      cell.model.sharedModel.changed.connect((_, { sourceChange }) => {
        const verdicts = sourceChange ? this.#sectionOf(cell).filter(isCheck) : [];
        for (const check of verdicts) check.model.clearExecution(); // it judged the text before
      });
    }
  }
}

const buttonOf = (cell) => cell.node.querySelector(".airtime-run");
