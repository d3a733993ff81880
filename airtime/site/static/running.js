// Running cells with no knowledge of Jupyter: each has a button, and none can be run too early.

const codeCells = (panel) => panel.content.widgets.filter((cell) => cell.model.type == "code");
const source = (cell) => cell.model.sharedModel.getSource();
const hasRunAsItStands = (cell) => cell.model.executionCount !== null && !cell.model.isDirty;
// A check is recorded as an attempt, so it is never made unasked.
const isCheck = (cell) => source(cell).includes(".check(");

// Shift+Enter, the toolbar and the buttons all go through CodeCell.execute. From now on it first
// runs the cells above that have not run, or have been edited since.
export function runCellsAboveFirst(panel) {
  const CodeCell = codeCells(panel)[0]?.constructor;
  if (!CodeCell) return;
  const executeOne = CodeCell.execute;
  let last = Promise.resolve();

  async function executeInTurn(cell, ...rest) {
    await panel.sessionContext.ready;
    const cells = codeCells(panel);
    for (const above of cells.slice(0, cells.indexOf(cell))) {
      if (!hasRunAsItStands(above) && !isCheck(above)) {
        await executeOne(above, panel.sessionContext);
      }
    }
    return executeOne(cell, ...rest);
  }

  CodeCell.execute = (cell, ...rest) => {
    const button = cell.node.querySelector(".airtime-run");
    button.ariaBusy = true;
    const turn = last.then(() => executeInTurn(cell, ...rest));
    last = turn.catch(() => {}).then(() => (button.ariaBusy = false));
    return turn;
  };
}

export function addRunButtons(panel) {
  function addMissing() {
    for (const cell of codeCells(panel)) {
      if (cell.node.querySelector(".airtime-run")) continue;
      const button = Object.assign(document.createElement("button"), {
        className: "airtime-run",
        textContent: "▶\uFE0E Run",
        onclick: (click) => click.detail < 2 && button.ariaBusy != "true" && run(panel, cell),
      });
      cell.model.stateChanged.connect(() => button.classList.toggle("done", hasRunAsItStands(cell)));
      cell.node.querySelector(".jp-Cell-inputWrapper").after(button);
    }
  }
  panel.model.cells.changed.connect(() => setTimeout(addMissing));
  addMissing();
}

const run = (panel, cell) => cell.constructor.execute(cell, panel.sessionContext);

// The cells above a lesson's first section set its scene.
export async function runOpening(panel) {
  for (const cell of panel.content.widgets) {
    if (cell.model.type == "markdown" && source(cell).startsWith("## ")) return;
    if (cell.model.type == "code" && !isCheck(cell)) await run(panel, cell);
  }
}

// What an earlier Python showed is dead: its names are gone, and its buttons do nothing.
export function forgetRuns(panel) {
  for (const cell of codeCells(panel)) {
    if (cell.model.executionCount !== null) cell.model.clearExecution();
  }
}
