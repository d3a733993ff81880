"""Variables and settings as people give them: typed out, or in the files that Airflow writes."""

import configparser
import json
from pathlib import Path
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.versions import setting_names

NO_LIMIT_AT_ZERO = ("core.parallelism", "scheduler.max_tis_per_query")


def pairs(options: list[str]) -> dict[str, str]:
    if bare := [option for option in options if "=" not in option]:
        raise AirtimeError(f"Give {bare[0]} a value, as in {bare[0]}=something.")
    return dict(option.split("=", 1) for option in options)


def exported_variables(path: Path) -> dict[str, Any]:
    """From `airflow variables export`, which wraps a value that has a description."""
    try:
        exported = json.loads(path.read_bytes())
    except ValueError as error:
        raise AirtimeError(
            f"{path} is not the JSON of `airflow variables export`: {error}."
        ) from None
    if not isinstance(exported, dict):
        raise AirtimeError(f'{path} must hold names with their values, as in {{"env": "prod"}}.')
    return {
        name: value["value"] if _is_described(value) else value for name, value in exported.items()
    }


def _is_described(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {"value", "description"}


def config(options: list[str]) -> dict[str, str]:
    """Each option is SECTION.KEY=VALUE, or an airflow.cfg. A later one wins."""
    found: dict[str, str] = {}
    for option in options:
        is_file = Path(option).is_file() or ("=" not in option and option not in setting_names())
        found |= _airflow_cfg(Path(option)) if is_file else pairs([option])
    return found


def _airflow_cfg(path: Path) -> dict[str, str]:
    """Only the settings that airtime heeds are taken, so no password leaves the file."""
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(path.read_text(encoding="utf-8-sig"), path.name)
    except UnicodeError:
        raise AirtimeError(f"Cannot read {path}. Save it as UTF-8.") from None
    except configparser.Error:
        raise AirtimeError(f"{path} is not an airflow.cfg, with sections such as [core].") from None
    values = {name: parser.get(*name.split("."), fallback="") for name in setting_names()}
    unlimited = {name for name in NO_LIMIT_AT_ZERO if values[name] == "0"}
    if values["core.default_timezone"] == "system":
        values["core.default_timezone"] = "UTC"
    return {
        name: "1000000" if name in unlimited else value for name, value in values.items() if value
    }
