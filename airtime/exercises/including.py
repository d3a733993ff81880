"""A teacher's file of exercises, named on the command line."""

import runpy
import sys
import traceback
from pathlib import Path
from typing import TypeVar

from airtime.common.errors import AirtimeError
from airtime.exercises.catalogue import Lesson
from airtime.exercises.workspace import workspace

T = TypeVar("T")


class _EachNameOnce(dict[str, T]):
    """Exercises by name, where a second one would silently replace the first."""

    def __init__(self, known: dict[str, T]) -> None:
        super().__init__(known)
        self.added: dict[str, T] = {}

    def __setitem__(self, name: str, exercise: T) -> None:
        if name in self.added:
            raise AirtimeError(f"Two exercises are called {name}. Give each its own name.")
        self.added[name] = exercise
        super().__setitem__(name, exercise)


def include(file: Path) -> Lesson:
    """Run the file, which adds its exercises to the catalogue. Returns those that it added."""
    catalogue = workspace().catalogue
    questions = catalogue.questions = _EachNameOnce(catalogue.questions)
    challenges = catalogue.challenges = _EachNameOnce(catalogue.challenges)
    sys.path.append(str(file.parent))  # for the files beside it, as in a notebook there
    try:
        runpy.run_path(str(file))
    except (Exception, SystemExit) as error:
        raise AirtimeError(f"Cannot include {failure(error, str(file))}") from None
    finally:
        catalogue.questions, catalogue.challenges = dict(questions), dict(challenges)
    return Lesson(file.stem, list(questions.added.values()), list(challenges.added.values()))


def failure(error: BaseException, file: str) -> str:
    """Where in a teacher's file the error came from, and what it is."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f", line {frame.lineno}" for frame in frames if frame.filename == file]
    return f"{file}{''.join(lines[-1:])}. {type(error).__name__}: {error}"
