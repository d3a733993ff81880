"""What all the exercises in one kernel share: the catalogue, and the learner's progress."""

from functools import cache, cached_property
from importlib import import_module
from pathlib import Path

from airtime.exercises.catalogue import Catalogue
from airtime.exercises.progress import ProgressStore

PROGRESS_FOLDER = ".airtime-progress"
# The course is written with this package, so it is loaded like a plugin: by name, when needed.
COURSE = "airtime.course.contents"


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.progress = ProgressStore(folder)
        # True while a page runs cells that the learner did not ask for. They record no attempt.
        self.unasked = False

    def keep_progress_in(self, folder: Path) -> None:
        """For the widgets made from now on."""
        self.progress = ProgressStore(folder)

    @cached_property
    def catalogue(self) -> Catalogue:
        catalogue: Catalogue = import_module(COURSE).new_catalogue()
        return catalogue


@cache
def workspace() -> Workspace:
    """This kernel's. Its progress stays in one place, even if the working directory changes."""
    return Workspace(Path(PROGRESS_FOLDER).absolute())
