"""Airflow runs on Linux. These give its answers, where Windows or macOS would give others."""

import calendar
import datetime as dt
import os
import re
from pathlib import Path
from typing import Any

import croniter

from airtime.common.times import EPOCH

DIRECTIVE = re.compile(r"%(?P<flags>[-_0^]*)(?P<width>\d*)[EO]?(?P<letter>:z|.)")
KNOWN_EVERYWHERE = {*"aAbBcCdDefFgGhHIjmMnprRStTuUVwWxXyYzZ%", ":z"}
NUMBERS = set("CdegGHIjklmMsSuUVwWyY")


def strftime(when: dt.date, format: str) -> str:
    """With Linux's additions, such as %-d and %s, on a machine whose zone is UTC."""

    def fill(directive: re.Match[str]) -> str:
        flags, width, letter = directive.groups()
        text = _field(when, letter)
        if text is None:
            return directive[0]
        padding = flags.replace("^", "")[-1:]
        if letter in NUMBERS:
            usual = " " if letter in "ekls" else "0"
            least = max(int(width or 0), 0 if padding == "-" else len(text))
            return str(int(text)).rjust(least, {"": usual, "0": "0"}.get(padding, " "))
        text = text.upper() if "^" in flags and letter != "P" else text
        return text.rjust(int(width or 0), "0" if padding == "0" else " ")

    return DIRECTIVE.sub(fill, format)


def _field(when: dt.date, letter: str) -> str | None:
    if letter == "s":
        return str(calendar.timegm(when.timetuple()))
    if letter == "P":
        return when.strftime("%p").lower()
    letter = {"k": "H", "l": "I"}.get(letter, letter)
    return when.strftime(f"%{letter}") if letter in KNOWN_EVERYWHERE else None


def from_timestamp(seconds: float) -> dt.datetime:
    """In UTC. On Windows, datetime.fromtimestamp takes only the years from 1970 to about 3000."""
    return EPOCH + dt.timedelta(seconds=seconds)


class Croniter(croniter.croniter):
    def timestamp_to_datetime(self, timestamp: float, tzinfo: Any = ...) -> dt.datetime:
        zone, when = self.tzinfo if tzinfo is ... else tzinfo, from_timestamp(timestamp)
        return when.astimezone(zone) if zone else when.replace(tzinfo=None)


def with_slashes(value: Any) -> Any:
    """A path, or a list of them. Windows takes forward slashes too, but gives backslashes."""
    if type(value) is list:
        return [with_slashes(path) for path in value]
    return value.replace(os.sep, "/") if type(value) is str else value


def is_spelt_as_on_disk(folder: Path, name: str) -> bool:
    """Whether the folder has this path. Windows and macOS would find utils.py as Utils.py too."""
    if not (folder / name).exists():
        return False
    path = folder
    for part in name.split("/"):
        if part not in (entry.name for entry in path.iterdir()):
            return False
        path /= part
    return True
