"""What the scheduler knows of a task's templates and callables."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class TaskCode:
    command: str | None
    templates: tuple[str, ...]  # in its other arguments
