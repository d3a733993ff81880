/** Starts one Python behind the page, and gives it each page that the learner opens. */

import { button, one } from "./dom.js";
import { offerEarlier } from "./earlier.js";
import { Lesson } from "./lesson.js";
import { followLinks } from "./navigation.js";
import { Python } from "./python.js";
import { addSharing } from "./share.js";
import { Status, showProgress } from "./status.js";
import { openStore } from "./store.js";
import "./live.css";

const SHARED = ["explorer", "your_dag"];

/** @type {Lesson | undefined} */
let lesson;
/** @type {Python | undefined} Only while it is running. */
let running;
/** @type {{x: number, y: number} | undefined} */
let clicked;
let asking = 0;

const status = new Status({ stop, retry: start });
const store = await openStore({
  onOtherTab(path, text) {
    python.place(path, text);
    askLearner();
  },
  onTrouble: (message) => status.trouble(message),
});
const python = new Python(JSON.parse(one(document, "#settings").textContent ?? ""), {
  files: () => store.files(),
  onFile(path, text) {
    store.keepFile(path, text);
    askLearner();
  },
  onStatus(now) {
    status.show(now);
    if (now.state === "failed") {
      ended();
      addEditors();
      dispatchEvent(new Event("airtime:missing"));
    }
  },
});

async function start() {
  try {
    await python.start();
  } catch {
    return; // the status says why
  }
  running = python;
  lesson?.pythonStarted();
  askLearner();
}

function ended() {
  if (running) lesson?.pythonEnded();
  running = undefined;
}

function stop() {
  if (!running) return;
  ended();
  python.stop();
  start();
}

/** Once for all the files that come together. */
function askLearner() {
  clearTimeout(asking);
  asking = window.setTimeout(async () => {
    const learner = await running?.call("learner").catch(() => null);
    if (!learner) return;
    store.keepSummary(learner);
    showProgress(learner);
  });
}

/** The editors come after the first live figure, or as soon as the learner reaches for one. */
async function addEditors() {
  if (!lesson?.cells.some((cell) => cell.isEditable && !cell.editor)) return;
  try {
    const { Editor } = await import("./editor.js");
    for (const cell of lesson.cells) cell.addEditor(Editor, clicked);
  } catch {
    dispatchEvent(new Event("airtime:missing"));
    const reload = button("Load the page again", () => location.reload());
    status.trouble("The editor could not be downloaded. Check your connection.", reload);
  }
}

/** @param {HTMLElement} main */
function open(main) {
  let needsSharing = SHARED.includes(main.dataset.page ?? "");
  lesson?.close();
  lesson = new Lesson(main, python, store, {
    stop,
    onShown: addEditors,
    onLive() {
      addEditors();
      if (needsSharing) addSharing(main, python);
      needsSharing = false;
    },
  });
  for (const { source } of lesson.cells.filter((cell) => cell.isEditable)) {
    source.addEventListener("pointerenter", addEditors);
    source.addEventListener("focus", addEditors);
    source.addEventListener("pointerdown", ({ clientX: x, clientY: y }) => {
      clicked = { x, y };
    });
  }
  lesson.openEdits();
  if (running) lesson.pythonStarted();
  store.summary().then(showProgress);
  offerEarlier(main);
}

store.onLearnerChange(() => {
  lesson?.openEdits();
  store.summary().then(showProgress);
});
followLinks(open);
start();
open(one(document, "main"));
