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
    before = {id(each) for each in (*catalogue.questions.values(), *catalogue.challenges.values())}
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
        [each for each in catalogue.questions.values() if id(each) not in before],
        [each for each in catalogue.challenges.values() if id(each) not in before],
    )
