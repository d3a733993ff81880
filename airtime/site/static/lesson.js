// A lesson's page is JupyterLite's notebook, under a bar that says what Python is doing.

import { Copies } from "./copies.js";
import { Runner } from "./running.js";
import { followLink, tame } from "./taming.js";

const SITE = new URL("..", import.meta.url).pathname;
const STUCK_AFTER = 20_000; // milliseconds
const SAYINGS = {
  loading: "Python is loading in your browser. The first time takes longest.",
  ready: "Python is ready.",
  blocked: "Your cell did not run, because this one above it has an error. Fix it first.",
  stuck: "Python has been busy for a long time. To stop it, press Restart Python.",
  missing: "There is no page at this address.",
};

// A browser may send what is typed away to check its spelling, or keep it with its closed tabs.
document.body.spellcheck = false;
addEventListener("input", ({ target }) => (target.autocomplete = "off"), { capture: true });

document.body.insertAdjacentHTML(
  "afterbegin",
  `<header id="airtime-bar">
    <a href="../index.html">← All lessons</a>
    <span id="airtime-status" role="status"></span>
    <span id="airtime-copies"></span>
    <strong id="airtime-trouble" role="alert"></strong>
  </header>`,
);
const [bar, status, copies, trouble] = ["bar", "status", "copies", "trouble"].map((name) =>
  document.getElementById(`airtime-${name}`),
);
new ResizeObserver(() => {
  document.body.style.setProperty("--airtime-bar", `${bar.offsetHeight}px`);
  dispatchEvent(new Event("resize")); // Jupyter lays itself out again
}).observe(bar);

function say(state, text = SAYINGS[state]) {
  bar.dataset.state = state;
  status.textContent = text;
}

function sayUnsaved(what, cause, remedy) {
  trouble.textContent = `This browser could not save ${what} (${cause}). Before you leave, ${remedy}.`;
}

// From kernel.js, in this tab or another.
new BroadcastChannel(`airtime trouble ${SITE}`).onmessage = ({ data: { starting, cause } }) => {
  if (!starting) {
    sayUnsaved("an answer", cause, "download your progress at the end of the lesson");
  } else if (bar.dataset.state == "loading") {
    say("failed", `Python could not load. Reload the page to try again. ${cause}`);
  }
};

async function found(look) {
  while (!look()) await new Promise((later) => setTimeout(later, 30));
  return look();
}

async function open(path) {
  const app = await found(() => window.jupyterapp);
  const { contents } = app.serviceManager;
  if (!path || !(await contents.get(path).catch(() => null))) return say("missing");
  const panel = await found(() => app.shell.currentWidget);
  await panel.context.ready;
  await Promise.all(panel.content.widgets.map((cell) => cell.ready));
  tame(app, panel.content);
  new Copies(contents, panel, copies, ({ name }) => sayUnsaved("your edits", name, "copy them"));

  let isLoading, stuck;
  const settle = (state) => isLoading || say(state);
  const runner = new Runner(panel, (isBlocked) => settle(isBlocked ? "blocked" : "ready"));
  async function begin() {
    isLoading = true;
    say("loading");
    await runner.begin();
    isLoading = false;
    say("ready");
  }
  panel.sessionContext.statusChanged.connect((_, python) => {
    clearTimeout(stuck);
    if (python == "restarting") begin();
    else if (bar.dataset.state == "stuck") say(isLoading ? "loading" : "ready");
    if (python == "busy") stuck = setTimeout(() => say("stuck"), STUCK_AFTER);
  });
  await begin();
}

addEventListener("hashchange", followLink);
followLink();
say("loading");
open(new URLSearchParams(location.search).get("path"));
