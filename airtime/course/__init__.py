"""The questions and challenges of the ten lessons. Importing a module adds its own."""

from importlib import import_module

from airtime.exercises.lessons import LESSONS

for _lesson in LESSONS:
    import_module(f"{__name__}.{_lesson[3:]}")
