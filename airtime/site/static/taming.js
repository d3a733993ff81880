// What Jupyter does that would surprise somebody who has never used it.

import { addressOf } from "./copies.js";

export function tame({ commands, shell }, notebook) {
  shell.menu.hide(); // its items, like those of the right click, lead to pages that the site lacks
  addEventListener("contextmenu", (click) => click.stopPropagation(), { capture: true });

  // Outside an editor, a letter is a command to Jupyter: "m" would turn a form into Markdown.
  const onKey = commands.processKeydownEvent.bind(commands);
  commands.processKeydownEvent = (press) => {
    const isSave = press.key == "s" && (press.ctrlKey || press.metaKey); // copies.js saves
    const isRun = press.key == "Enter" && press.shiftKey;
    if (isRun || (press.target.closest(".cm-editor") && !isSave)) onKey(press);
  };

  // A new cell goes where the learner is reading, and is ready to be typed in.
  const execute = commands.execute.bind(commands);
  commands.execute = async (command, ...rest) => {
    if (command != "notebook:insert-cell-below") return execute(command, ...rest);
    const startsInView = ({ node }) => node.getBoundingClientRect().top < innerHeight / 2;
    notebook.activeCellIndex = Math.max(0, notebook.widgets.findLastIndex(startsInView));
    await execute(command, ...rest);
    await notebook.activeCell.ready;
    notebook.mode = "edit";
    notebook.activeCell.editor.focus();
  };
}

// A link to another lesson is written as #page=NAME, since Jupyter would offer the bare file.
export function followLink() {
  const page = new URLSearchParams(location.hash.slice(1)).get("page");
  if (page) location.replace(addressOf(page));
}
