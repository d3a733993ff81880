"""What a page can ask of Python. web/worker.js calls `start` once, and then `call`."""

import gc
import json
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.common.files import write_whole
from airtime.exercises.progress import ProgressStore, first_answers
from airtime.exercises.workspace import PROGRESS_FOLDER, workspace
from airtime.site import comms
from airtime.site.fetching import Fetcher
from airtime.site.ipython import Output
from airtime.site.shell import IPYTHON, Shell

IN_THE_BROWSER = "Answers are saved in this browser only: download them to keep them safe."
SHARING = ("share_state", "open_state", "explain_shared")  # functions of sharing.py

shells: dict[str, Shell] = defaultdict(Shell)  # by page
_watchers: dict[Shell, list[Callable[[], None]]] = defaultdict(list)  # of the progress


def start(settings_json: str, worker: Any) -> None:
    """Files last only as long as the worker, so each one of progress also goes to the page."""
    settings, folder = json.loads(settings_json), Path(PROGRESS_FOLDER).absolute()

    def write(path: Path, data: bytes) -> None:
        write_whole(path, data)
        worker.keep(str(path.relative_to(folder)), data.decode())

    workspace().progress = ProgressStore(folder, write, IN_THE_BROWSER)
    sys.modules.update(IPYTHON)
    sys.meta_path.append(Fetcher(settings, worker))
    comms.connect()
    for module in settings["exercises"]:
        import_module(module)
    sys.setrecursionlimit(400)  # so that Python usually stops before the browser's stack does
    gc.freeze()  # what was imported stays, so no collection needs to look at it
    gc.enable()


def call(name: str, arguments_json: str) -> str:
    """The reply has a value or an error, and what the widgets have said meanwhile."""
    try:
        home = import_module("airtime.site.sharing") if name in SHARING else sys.modules[__name__]
        reply = {"value": getattr(home, name)(*json.loads(arguments_json))}
    except AirtimeError as error:
        reply = {"error": str(error)}
    except BaseException as error:
        traceback.print_exc()
        reply = {"error": f"This is a bug in airtime, not your mistake: {error!r}"}
    messages, comms.outbox[:] = comms.outbox[:], []
    return json.dumps(reply | {"messages": messages}, default=str)


@contextmanager
def _working_for(shell: Shell) -> Iterator[None]:
    watchers = workspace().progress.watchers
    before = len(watchers)
    with shell.in_use():
        yield
    _watchers[shell] += watchers[before:]


def run(page: str, source: str, unasked: bool = False) -> list[Output]:
    with _working_for(shells[page]):
        return shells[page].run(source, unasked)


def receive(widget: str, data: object, buffers: Sequence[str], ticket: str) -> None:
    """A message from a widget on the page. It may have been closed since."""
    if line := comms.opened().get(widget):
        with _working_for(line.shell or shells[""]):
            comms.deliver(line, data, buffers, ticket)


def forget(page: str) -> None:
    if shell := shells.pop(page, None):
        gone, watchers = _watchers.pop(shell, []), workspace().progress.watchers
        watchers[:] = [each for each in watchers if each not in gone]
        for model_id in [key for key, line in comms.opened().items() if line.shell is shell]:
            shell.widget(model_id).close()


def place(files: Sequence[Mapping[str, str]]) -> None:
    """Files of progress, from the browser's database or from another tab."""
    progress = workspace().progress
    for file in files:
        path = progress.folder / file["path"]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file["text"].encode(errors="replace"))
    for watcher in progress.watchers:
        watcher()


def learner() -> dict[str, object]:
    """Done is a question that has an answer, or a repair that has passed."""
    progress, catalogue = workspace().progress, workspace().catalogue
    name, attempts = progress.read()
    answered = first_answers(attempts)
    repaired = {each.name for each in attempts if each.kind == "challenge" and each.right}
    lessons = {}
    for lesson in catalogue.lessons:
        done = [each.name in answered for each in catalogue.questions_of(lesson)]
        done += [each.name in repaired for each in catalogue.challenges_of(lesson)]
        lessons[lesson] = {"done": sum(done), "total": len(done)}
    return {"key": progress.records.current(), "name": name, "lessons": lessons}
