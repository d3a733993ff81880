"""Variables and settings as people give them: typed out, or in the files that Airflow writes.

No message here repeats what it was given, since a mistyped option may have a password in it.
"""

import configparser
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.versions import checked_setting, environment_name, setting_named, setting_names

NO_LIMIT_AT_ZERO = ("core.parallelism", "scheduler.max_tis_per_query")
# Not simulated, though they can change which DAGs there are, or what their tasks do and when.
BEAR_ON_THE_RESULT = (
    "core.dag_concurrency",
    "core.dag_discovery_safe_mode",
    "core.dag_run_conf_overrides_params",
    "core.dagbag_import_timeout",
    "core.default_pool_task_slot_count",
    "core.default_task_execution_timeout",
    "core.default_task_weight_rule",
    "core.executor",
    "core.max_task_retry_delay",
    "core.might_contain_dag_callable",
    "core.plugins_folder",
    "scheduler.allow_trigger_in_future",
    "scheduler.allowed_run_id_pattern",
    "scheduler.max_dagruns_to_create_per_loop",
    "scheduler.task_queued_timeout",
    "scheduler.use_job_schedule",
    "secrets.backend",
    "sensors.default_timeout",
)
NAMED = 5  # of the other settings that are not simulated


def pairs(options: list[str]) -> dict[str, str]:
    found = {}
    for number, option in enumerate(options, 1):
        name, equals, value = option.partition("=")
        # In name:value, the value may have an = of its own, as a URL or base64 does.
        is_mistyped = "://" in name or (
            re.search(r"[:\s]\S", name.strip()) and not value.strip("=")
        )
        if not equals or not name.strip() or is_mistyped:
            raise AirtimeError(
                f"Write each value as NAME=value. Number {number} is not written that way."
            )
        found[name.strip()] = value
    return found


def exported_variables(path: Path) -> dict[str, Any]:
    """From `airflow variables export`, which wraps a value that has a description."""
    try:
        exported = json.loads(_file("--variables", str(path)).read_bytes())
    except UnicodeError:
        raise AirtimeError(f"Cannot read {path}. Save it as UTF-8.") from None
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


def exists(given: str) -> bool:
    with suppress(OSError, RuntimeError):  # such as a name that is too long, which it would repeat
        return Path(given).expanduser().exists()
    return False


def _file(option: str, given: str) -> Path:
    if exists(given):
        return Path(given).expanduser()
    if re.fullmatch(r"[\w./\\~-]+\.(json|cfg)", given):
        raise AirtimeError(f"There is no file {given}.")
    other = ", or one value as SECTION.KEY=VALUE" if option == "--config" else ""
    raise AirtimeError(f"{option} takes a file that exists{other}.")


def config(options: list[str]) -> dict[str, object]:
    """Each option is an airflow.cfg, or one setting with its value. A later one wins."""
    found: dict[str, object] = {}
    for option in options:
        is_file = "=" not in option or exists(option)
        given = _airflow_cfg(_file("--config", option)) if is_file else pairs([option])
        found |= settings_from(given)[0]
    return found


def _airflow_cfg(path: Path) -> dict[str, str]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(path.read_text(encoding="utf-8-sig"), path.name)
    except UnicodeError:
        raise AirtimeError(f"Cannot read {path}. Save it as UTF-8.") from None
    except configparser.Error as error:
        line = error.errors[0][0] if hasattr(error, "errors") else getattr(error, "lineno", 1)
        raise AirtimeError(
            f"{path} is not an airflow.cfg, with sections such as [core]: see line {line}."
        ) from None
    return {
        environment_name(re.sub(r"[^\w.]", "_", f"{section}.{key}")): value
        for section in parser.sections()
        for key, value in parser.items(section)
        if value.strip("=")
    }


def settings_from(
    config: Mapping[str, object] | None, variables: Mapping[str, Any] | None = None
) -> tuple[dict[str, object], list[str]]:
    """One `config` with all the settings, and the names of those that are not simulated.

    As in Airflow, an environment variable wins over airflow.cfg.
    """
    if not isinstance(config, Mapping | None):
        raise AirtimeError('config is a dict, such as {"scheduler.catchup_by_default": True}.')
    if not isinstance(variables, Mapping | None):
        raise AirtimeError('variables is a dict, such as {"env": "prod"}.')
    environment = [pair for pair in (variables or {}).items() if _is_airflows_spelling(pair[0])]
    found, not_simulated = dict[str, object](), dict[str, None]()
    for key, value in [*(config or {}).items(), *environment]:
        if (name := checked_setting(key)) in setting_names():
            found[name] = _as_airflow_means_it(name, value) if _is_airflows_spelling(key) else value
        else:
            found[environment_name(name)], not_simulated[name] = value, None
    return found, sorted(not_simulated, key=lambda name: name not in BEAR_ON_THE_RESULT)


def _is_airflows_spelling(key: object) -> bool:
    return str(key).startswith("AIRFLOW__") and bool(setting_named(key))


def _as_airflow_means_it(name: str, value: object) -> object:
    if name in NO_LIMIT_AT_ZERO and str(value) == "0":
        return 1_000_000
    return "UTC" if (name, value) == ("core.default_timezone", "system") else value


def not_simulated_sentence(names: Sequence[str]) -> str:
    """It names each that bears on the result. A whole airflow.cfg has hundreds more."""
    if not names:
        return ""
    shown = max(NAMED, sum(name in BEAR_ON_THE_RESULT for name in names))
    more = [f"{len(names) - shown:,} more"] if len(names) > shown else []
    which = "This setting is" if len(names) == 1 else "These settings are"
    return f"{which} not simulated: {words.listing([*names[:shown], *more])}."
