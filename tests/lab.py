"""A real JupyterLab, started by the `airtime` command, and a Chromium to drive it."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

NAMES = (
    *("chromium", "chromium-browser", "google-chrome", "chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    os.path.expandvars(r"%ProgramFiles%\Google\Chrome\Application\chrome.exe"),
    os.path.expandvars(r"%LocalAppData%\Google\Chrome\Application\chrome.exe"),
)
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PATIENCE = 60_000
NOTEBOOK = "jupyterapp.shell.currentWidget.content"


@contextmanager
def server(home):
    """Yields what JupyterLab says of itself: its url, token and root_dir."""
    folders = ("RUNTIME", "CONFIG", "DATA")
    env = {f"JUPYTER_{name}_DIR": str(home / name.lower()) for name in folders}
    env |= {
        f"JUPYTERLAB_{name}_DIR": str(home / name.lower()) for name in ("SETTINGS", "WORKSPACES")
    }
    command = [sys.executable, "-c", "from airtime.cli import main; main()"]
    command += ["--folder", str(home / "lessons"), "--no-browser", "--allow-root"]
    command += ["--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    with (home / "server.log").open("w") as log:
        process = subprocess.Popen(command, env=os.environ | env, stdout=log, stderr=log)
        try:
            while not list(home.glob("runtime/jpserver-*-open.html")):
                assert process.poll() is None, (home / "server.log").read_text()
                time.sleep(0.2)
            yield json.loads(next(home.glob("runtime/jpserver-*.json")).read_text())
        finally:
            process.terminate()
            process.wait()


@contextmanager
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield chromium
        chromium.close()


def open_fresh(chromium, info, lesson=None, height=720):
    """With no cell run. Without a lesson, whichever the command opens."""
    page = chromium.new_page(viewport={"width": 1280, "height": height})
    page.set_default_timeout(PATIENCE)
    path = f"lab/workspaces/w{time.monotonic_ns()}/tree/{lesson}.ipynb" if lesson else ""
    page.goto(f"{info['url']}{path}?token={info['token']}")
    wait_until_idle(page)
    return page


def open_lesson(chromium, info, lesson=None, height=1000):
    """With every cell run."""
    page = open_fresh(chromium, info, lesson, height)
    command(page, "notebook:run-all-cells")
    page.locator(".airtime-widget", has_text="Download my progress").wait_for(state="attached")
    return page


def write_notebook(info, name, cells):
    notebook = nbformat.read(Path(info["root_dir"], "00_start.ipynb"), 4)
    notebook.cells = list(map(nbformat.v4.new_code_cell, cells))
    nbformat.write(notebook, path := Path(info["root_dir"], f"{name}.ipynb"))
    return path


def wait_until_idle(page):
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )


def select(page, index):
    """As a click in the cell's margin does. Returns the cell."""
    page.evaluate(
        f"""async index => {{
            const notebook = {NOTEBOOK};
            notebook.activeCellIndex = index;
            notebook.mode = "command";
            await notebook.scrollToItem(index);
            await notebook.activeCell.ready;
            notebook.activeCell.node.focus();
        }}""",
        index,
    )
    return page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')


def shift_enter(page, index):
    """On the selected cell, which has this index. Waits until it has run."""
    cell = f"{NOTEBOOK}.widgets[{index}].model"
    before = page.evaluate(f"{cell}.executionCount")
    page.keyboard.press("Shift+Enter")
    page.wait_for_function(
        f"""before => {NOTEBOOK}.activeCellIndex == {index + 1}
            && {NOTEBOOK}.activeCell.node.contains(document.activeElement)
            && ({cell}.type != "code" || ![null, before].includes({cell}.executionCount))""",
        arg=before,
    )


def errors(page):
    """The tracebacks, and whatever else a cell wrote to stderr."""
    return page.evaluate(
        f"""{NOTEBOOK}.model.toJSON().cells.flatMap(cell => cell.outputs ?? [])
            .filter(output => output.output_type == "error" || output.name == "stderr")"""
    )


def restart(page):
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    wait_until_idle(page)


def command(page, name, **args):
    page.evaluate(
        "([name, args]) => jupyterapp.commands.execute(name, args).then(() => {})", [name, args]
    )


def close(page):
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    page.context.close()


def answer(question):
    """With any answer of the kind that it asks for."""
    box = question.locator("input").first
    if box.get_attribute("type") == "text":
        box.fill(re.sub(r"^\D*", "", box.get_attribute("placeholder")) or "1")
    else:
        box.check()
    question.get_by_role("button", name="Check my prediction").click()
    expect(question).to_contain_text("The answer:")
