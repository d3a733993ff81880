"""Gathers the course into a catalogue."""

import tomllib
from importlib import import_module
from importlib.resources import files

from airtime.course.lessons import LESSONS
from airtime.exercises.catalogue import Catalogue, Lesson
from airtime.exercises.misconceptions import Misconception


def new_catalogue() -> Catalogue:
    return Catalogue([_lesson(name) for name in LESSONS], _misconceptions())


def _lesson(name: str) -> Lesson:
    """The questions of "02_catchup" are in catchup.py, and its repairs in repairs/catchup.py."""
    module = name.partition("_")[2]
    questions = import_module(f"airtime.course.{module}").LESSON.questions
    repairs = import_module(f"airtime.course.repairs.{module}").LESSON.challenges
    return Lesson(name, questions, repairs)


def _misconceptions() -> dict[str, Misconception]:
    text = (files("airtime.course") / "misconceptions.toml").read_text(encoding="utf-8")
    return {name: Misconception(name, **wording) for name, wording in tomllib.loads(text).items()}
