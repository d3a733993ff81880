// A lesson's page is JupyterLite's notebook, under a bar that says what Python is doing.

import { addressOf, offerCopies, saveEdits } from "./copies.js";
import { addRunButtons, forgetRuns, runCellsAboveFirst, runOpening } from "./running.js";

const SITE = new URL("..", import.meta.url).pathname;

document.body.insertAdjacentHTML(
  "afterbegin",
  `<header id="airtime-bar">
    <a href="../index.html">← All lessons</a>
    <span id="airtime-status" role="status"></span>
    <span id="airtime-copies"></span>
  </header>`,
);
document.body.spellcheck = false; // some browsers send what is typed away to be checked
const bar = document.getElementById("airtime-bar");
new ResizeObserver(() => {
  document.body.style.setProperty("--airtime-bar", `${bar.offsetHeight}px`);
  dispatchEvent(new Event("resize")); // Jupyter lays itself out again
}).observe(bar);

function say(state, text) {
  bar.dataset.state = state;
  document.getElementById("airtime-status").textContent = text;
}

const sayLoading = () => say("loading", "Python is loading in your browser. You can read on.");

async function start(panel) {
  sayLoading();
  forgetRuns(panel);
  await panel.sessionContext.ready;
  await panel.sessionContext.session.kernel.requestExecute({ code: "", store_history: false }).done;
  await runOpening(panel);
  say("ready", "Python is ready.");
}

new BroadcastChannel(`airtime trouble ${SITE}`).onmessage = ({ data }) => {
  if (!data.starting) {
    const remedy = "Download your progress, at the end of the lesson, before you leave this page.";
    say("trouble", `This browser could not save an answer (${data.cause}). ${remedy}`);
  } else if (bar.dataset.state == "loading") {
    say("trouble", `Python could not load. Reload the page to try again. ${data.cause}`);
  }
};

// A link to another lesson is written as #page=NAME, since Jupyter would offer the bare file.
function followLink() {
  const page = new URLSearchParams(location.hash.slice(1)).get("page");
  if (page) location.replace(addressOf(page));
}
addEventListener("hashchange", followLink);
followLink();

sayLoading();
while (!window.jupyterapp?.shell.currentWidget) await new Promise((later) => setTimeout(later, 30));
const panel = jupyterapp.shell.currentWidget;
jupyterapp.shell.menu.hide(); // its items lead to pages that the site does not have
await panel.context.ready;
await Promise.all(panel.content.widgets.map((cell) => cell.ready));

const showCopies = () =>
  offerCopies(jupyterapp.serviceManager, panel, document.getElementById("airtime-copies"));
showCopies();
saveEdits(panel, showCopies);
addRunButtons(panel);
runCellsAboveFirst(panel);
panel.sessionContext.statusChanged.connect((_, status) => status == "restarting" && start(panel));
start(panel);
