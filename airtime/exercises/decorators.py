"""`@question` and `@repair`, which turn a function into an exercise of a lesson.

A teacher names the lesson, as 2 or "02_catchup", and the exercise joins this kernel's catalogue.
The course's own modules give a `Lesson`, from which a catalogue is made later.
"""

from collections.abc import Callable, Iterable, Sequence

from airtime.common.times import When
from airtime.exercises.catalogue import Catalogue, Lesson
from airtime.exercises.challenges import Challenge, Sequel, Story
from airtime.exercises.dice import Dice
from airtime.exercises.questions import Question, Variant
from airtime.exercises.workspace import workspace
from airtime.judge import Free
from airtime.loading.source import AnySource, as_file
from airtime.pictures.picture import Picture
from airtime.simulation.door import Simulation


def question(
    lesson: str | int | Lesson, hints: Iterable[str]
) -> Callable[[Callable[[Dice], Variant]], Question]:
    """Adds the function as a question, under its own name."""

    def add(make: Callable[[Dice], Variant]) -> Question:
        made = Question(make.__name__, _name_of(lesson), tuple(hints), make)
        return _owner_of(lesson).add_question(made)

    return add


def repair(
    lesson: str | int | Lesson,
    *,
    brief: str,
    starter: AnySource,
    solution: AnySource,
    hints: Iterable[str],
    now: When,
    airflow: Sequence[str] = ("3.3",),
    picture: Callable[[Simulation], Picture] = Simulation.timeline,
    later: Sequel | None = None,
    free: Free | None = None,
) -> Callable[[Story], Challenge]:
    """Adds the function as a challenge, under its own name. It gets a new simulation and the
    file, and plays the story of the brief. The judge then adds troubles of its own, and a file
    passes if it does the same work as the solution, apart from what is `free`.

    If the function returns facts, each worded so that a learner can read it, only those are
    compared. `later` gets the simulation as the story left it, and returns more facts. It is for
    what only a long time can show, and is played only if the story came out right.
    """

    def add(story: Story) -> Challenge:
        name, first = story.__name__, as_file(starter)
        made = Challenge(
            name=name,
            lesson=_name_of(lesson),
            brief=brief,
            starter=first,
            solution=as_file(solution, first.name),
            hints=tuple(hints),
            story=story,
            airflow=airflow,
            now=now,
            picture=picture,
            later=later,
            free=free or Free(),
        )
        return _owner_of(lesson).add_challenge(made)

    return add


def _name_of(lesson: str | int | Lesson) -> str:
    return lesson.name if isinstance(lesson, Lesson) else workspace().catalogue.lesson_named(lesson)


def _owner_of(lesson: str | int | Lesson) -> Lesson | Catalogue:
    return lesson if isinstance(lesson, Lesson) else workspace().catalogue
