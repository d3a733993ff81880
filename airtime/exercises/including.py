"""A teacher's file of exercises, named on the command line."""

import runpy
import sys
import traceback
from pathlib import Path

from airtime.common.errors import AirtimeError
from airtime.exercises.catalogue import Lesson
from airtime.exercises.workspace import workspace


def include(file: Path) -> Lesson:
    """Run the file, which adds its exercises to the catalogue. Returns those that it added."""
    catalogue = workspace().catalogue
    questions, challenges = dict(catalogue.questions), dict(catalogue.challenges)
    sys.path.append(str(file.parent))  # for the files beside it, as in a notebook there
    try:
        runpy.run_path(str(file))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(file)]
        place = f"{file}{''.join(lines[-1:])}"
        raise AirtimeError(f"Cannot include {place}. {type(error).__name__}: {error}") from None
    return Lesson(
        file.stem,
        [new for name, new in catalogue.questions.items() if new is not questions.get(name)],
        [new for name, new in catalogue.challenges.items() if new is not challenges.get(name)],
    )
