"""Gathers the course into a catalogue."""

import tomllib
from importlib import import_module
from importlib.resources import files

from airtime.course.lessons import LESSONS
from airtime.exercises.catalogue import Catalogue
from airtime.exercises.misconceptions import Misconception


def new_catalogue() -> Catalogue:
    """The exercises of "02_catchup" are in the `LESSON` of catchup.py, and so on."""
    modules = (import_module(f"airtime.course.{name.partition('_')[2]}") for name in LESSONS)
    return Catalogue([module.LESSON for module in modules], _misconceptions())


def _misconceptions() -> dict[str, Misconception]:
    text = (files("airtime.course") / "misconceptions.toml").read_text(encoding="utf-8")
    return {name: Misconception(name, **wording) for name, wording in tomllib.loads(text).items()}
