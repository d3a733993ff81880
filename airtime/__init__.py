"""airtime: a Jupyter teaching kit for Apache Airflow, with no Airflow installed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from airtime import magic
from airtime.common.errors import AirtimeError, Refused
from airtime.simulation.door import Simulation
from airtime.simulation.playing import play

if TYPE_CHECKING:
    from airtime.analysis.compare.report import compare
    from airtime.analysis.explaining import explain
    from airtime.exercises.classroom import class_report
    from airtime.widgets.challenge import challenge
    from airtime.widgets.console.widget import console
    from airtime.widgets.explorer.change import explore_change
    from airtime.widgets.explorer.mapping import explore_mapping
    from airtime.widgets.explorer.pool import explore_pool
    from airtime.widgets.explorer.retries import explore_retries
    from airtime.widgets.explorer.sensor import explore_sensor
    from airtime.widgets.explorer.widget import explore
    from airtime.widgets.incident import incident
    from airtime.widgets.paste import paste
    from airtime.widgets.progress import progress
    from airtime.widgets.question import ask, practice

__all__ = [
    "AirtimeError",
    "Refused",
    "Simulation",
    "ask",
    "challenge",
    "class_report",
    "compare",
    "console",
    "explain",
    "explore",
    "explore_change",
    "explore_mapping",
    "explore_pool",
    "explore_retries",
    "explore_sensor",
    "incident",
    "paste",
    "play",
    "practice",
    "progress",
]
_HOMES = {  # imported when first used, since widgets are slow to import
    "ask": "widgets.question",
    "challenge": "widgets.challenge",
    "class_report": "exercises.classroom",
    "compare": "analysis.compare.report",
    "console": "widgets.console.widget",
    "explain": "analysis.explaining",
    "explore": "widgets.explorer.widget",
    "explore_change": "widgets.explorer.change",
    "explore_mapping": "widgets.explorer.mapping",
    "explore_pool": "widgets.explorer.pool",
    "explore_retries": "widgets.explorer.retries",
    "explore_sensor": "widgets.explorer.sensor",
    "incident": "widgets.incident",
    "paste": "widgets.paste",
    "practice": "widgets.question",
    "progress": "widgets.progress",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'airtime' has no attribute {name!r}")
    return getattr(import_module(f"airtime.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


magic.register()
