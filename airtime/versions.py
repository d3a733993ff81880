"""Every difference between the simulated versions of Airflow, and their settings.

Each flag is named for a behaviour. No other module looks at a version's number. What each
version lets a DAG file import is listed in loading/catalogue/names/.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, timedelta, tzinfo
from difflib import get_close_matches
from typing import Any

from airtime.common.errors import AirtimeError, suggest
from airtime.common.times import zone_named
from airtime.common.words import listing

SCHEDULER = {"section": "scheduler"}


@dataclass(frozen=True, slots=True)
class Settings:
    """The values of airflow.cfg that airtime heeds. They are in [core], unless marked otherwise."""

    catchup_by_default: bool = field(metadata=SCHEDULER)
    create_cron_data_intervals: bool = field(metadata=SCHEDULER)
    ignore_first_depends_on_past_by_default: bool = field(metadata=SCHEDULER)
    schedule_after_task_execution: bool = field(metadata=SCHEDULER)  # the "mini scheduler"
    dag_ignore_file_syntax: str
    create_delta_data_intervals: bool = field(default=False, metadata=SCHEDULER)  # no effect
    max_tis_per_query: int = field(default=16, metadata=SCHEDULER)
    dags_are_paused_at_creation: bool = True
    default_deferrable: bool = field(default=False, metadata={"section": "operators"})
    default_task_retries: int = 0
    default_task_retry_delay: int = 300
    default_timezone: tzinfo = UTC
    max_active_runs_per_dag: int = 16
    max_active_tasks_per_dag: int = 16
    max_consecutive_failed_dag_runs_per_dag: int = 0
    max_map_length: int = 1024
    parallelism: int = 32
    # The rest that were given, as (AIRFLOW__SECTION__KEY, value). Only a DAG file may read them.
    others: tuple[tuple[str, str], ...] = field(default=(), repr=False)


AT_LEAST_ONE = {
    "max_active_runs_per_dag",
    "max_active_tasks_per_dag",
    "max_tis_per_query",
    "parallelism",
}
IGNORE_FILE_SYNTAXES = ("regexp", "glob")
TRUTHS = {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False}


@dataclass(frozen=True, slots=True)
class WebUi:
    """How the web UIs differ, in what the console shows of them."""

    grid_runs: int  # on one page of the Grid
    run_marks: tuple[str, ...]  # the states that a run can be marked as
    rows_title: str  # of the tab that lists runs and task instances
    asset_noun: str  # also in the names of the tables
    backfills_whole_last_day: bool  # when the last date has no time


@dataclass(frozen=True, slots=True)
class Version:
    name: str
    settings: Settings
    web_ui: WebUi
    same_as: tuple[str, ...] = ()  # releases that gave the same rows in the recorded scenarios
    earlier_releases: str = "Earlier releases have not been compared with it."
    fixed_settings: tuple[str, ...] = ()  # this version has dropped them
    default_schedule: timedelta | None = None
    logical_date_column: str = "logical_date"

    # DAG files
    schedule_needs_start_date: bool = False  # otherwise only catchup does
    default_args_date_the_dag: bool = False  # otherwise their start_date is only the tasks'
    timedelta_always_has_intervals: bool = False
    dag_decorator_needs_brackets: bool = False
    freezes_dateutil_zones: bool = False  # at the offset that start_date has
    dag_takes_positional_arguments: bool = False  # after its id
    has_old_trigger_rule_names: bool = False  # such as "dummy"
    has_all_done_min_one_success: bool = False  # the trigger rule
    empty_group_passes_arrows_on: bool = False  # from the tasks before it
    checks_fail_fast_again: bool = True  # the trigger rules, once the file has run
    rejects_nested_mapped_groups: bool = False  # one over an argument of the other
    expand_takes_a_pool: bool = False  # to no effect
    inlets_need_a_worker: bool = False  # even those of an EmptyOperator

    # Timetables
    runs_without_start_date: bool = False
    intervals_always_move_on: bool = False  # after an edit, none starts as early as the last
    months_count_from_start_date: bool = False  # otherwise they are 30 days from 1970

    # Runs
    has_run_after: bool = False  # as a column of dag_run
    names_runs_by_run_after: bool = False  # otherwise by their logical date
    orders_runs_by_run_after: bool = False
    starts_runs_before_their_date: bool = False  # their tasks wait all the same
    plans_from_the_run_it_finds: bool = False  # when a manual run has the date that is due
    manual_runs_need_a_date: bool = False
    rewinds_when_a_run_ends: bool = False  # the next run is then the one after it
    plans_only_with_room: bool = False  # at max_active_runs there is no next run
    timeout_skips_unstarted_tasks: bool = False
    fail_fast_argument: str = "fail_fast"
    teardown_waits_for_all_its_work: bool = False  # otherwise only for its upstream tasks

    # Tasks
    max_active_tasks_is_per_run: bool = False
    removed_upstream_passes: bool = False
    min_one_success_is_strict: bool = False  # with none, the task is upstream_failed
    worker_checks_again: bool = False  # a task's dependencies, and whether it still has retries
    worker_waits_for_missing_dag: bool = False
    worker_saves_the_run_as_it_was: bool = False  # when its try began
    cleared_try_waits_to_retry: bool = False
    skips_overwrite_any_state: bool = False  # otherwise a branch spares what has run, or is running
    tries_end_in_order_of_name: bool = False  # in one instant; otherwise in order of their starts

    # Mapped tasks
    branch_reaches_every_copy: bool = False  # otherwise only the one with the branch's own index
    short_circuit_skips_every_copy: bool = False  # at once; otherwise only a row with no index
    mapped_branch_skips_at_once: bool = False  # otherwise one in a mapped group skips nothing
    one_success_looks_at_every_copy: bool = False  # in a group, even once it has been expanded
    runs_the_first_surplus_copy: bool = False  # the one for which it finds that the list is shorter
    clears_one_item_of_a_group: bool = False  # otherwise Downstream takes all the copies below

    # Sensors
    heed_default_deferrable: tuple[str, ...] = ()  # Airflow's own operators that do
    shows_a_bash_sensors_command: bool = False  # in the column `rendered`
    sensor_checks_existence: bool = False
    deferred_sensor_knows_only_allowed_states: bool = False  # ExternalTaskSensor; no timeout either
    a_group_is_in_a_state_as_a_whole: bool = False
    deferred_time_delta_times_out: bool = False
    retries_a_deferral_timeout: bool = False
    execution_timeout_spans_deferral: bool = False
    deferred_tasks_count_as_active: bool = False  # for max_active_tis_per_dag
    time_sensor_fixes_its_day: bool = False  # otherwise it compares the time of day at each poke

    # XComs
    pulls_from_any_task: bool = False  # one query finds them all; otherwise each task is asked
    xcoms_keep_inner_tuples: bool = False  # otherwise they come back as lists
    skipping_ends_a_task: bool = False  # so a branch that skips a task stores no result

    # From one DAG to another
    asset_runs_have_dates: bool = False  # a logical date and an interval
    old_updates_need_catchup: bool = False  # those from before the DAG waited for the asset
    forgets_updates_without_a_condition: bool = False
    assets_have_names: bool = False  # and a DAG may refer to one by its name or its URI alone
    asset_uris_keep_their_user: bool = False
    has_operator_triggered_runs: bool = False  # their interval is inferred from the present
    retries_a_trigger_whose_run_exists: bool = False
    resets_a_run_by_its_id: bool = False  # otherwise by its logical date
    latest_only_counts_its_own_interval: bool = False

    # History
    has_dag_versions: bool = False
    remembers_unlisted_dags: bool = False  # those that no file defines any more
    clears_removed_tasks: bool = False
    backfill_is_a_command: bool = False  # otherwise the scheduler runs it
    marking_success_covers_all_tasks: bool = False
    marking_updates_the_run: bool = False  # with the tasks that the DAG has now
    refuses_a_mark_that_changes_nothing: bool = False
    marks_one_copy_at_a_time: bool = False  # through the REST API
    can_set_a_run_running: bool = False
    can_delete_a_running_run: bool = False

    def __str__(self) -> str:
        return f"Airflow {self.name}"


AIRFLOW_2 = Version(
    "2.11",
    Settings(
        catchup_by_default=True,
        create_cron_data_intervals=True,
        ignore_first_depends_on_past_by_default=True,
        schedule_after_task_execution=True,
        dag_ignore_file_syntax="regexp",
    ),
    WebUi(
        grid_runs=25,
        run_marks=("success", "failed", "queued", "running"),
        rows_title="Browse",
        asset_noun="dataset",
        backfills_whole_last_day=False,
    ),
    same_as=("2.10",),
    earlier_releases="2.10 behaves the same. Releases before that have not been compared with it, "
    "and lack some of its imports and arguments.",
    default_schedule=timedelta(days=1),
    logical_date_column="execution_date",
    schedule_needs_start_date=True,
    timedelta_always_has_intervals=True,
    dag_takes_positional_arguments=True,
    has_old_trigger_rule_names=True,
    manual_runs_need_a_date=True,
    rewinds_when_a_run_ends=True,
    plans_only_with_room=True,
    worker_checks_again=True,
    short_circuit_skips_every_copy=True,
    mapped_branch_skips_at_once=True,
    one_success_looks_at_every_copy=True,
    runs_the_first_surplus_copy=True,
    worker_saves_the_run_as_it_was=True,
    dag_decorator_needs_brackets=True,
    freezes_dateutil_zones=True,
    cleared_try_waits_to_retry=True,
    skips_overwrite_any_state=True,
    pulls_from_any_task=True,
    heed_default_deferrable=("ExternalTaskSensor", "FileSensor", "TriggerDagRunOperator"),
    shows_a_bash_sensors_command=True,
    sensor_checks_existence=True,
    deferred_sensor_knows_only_allowed_states=True,
    retries_a_deferral_timeout=True,
    execution_timeout_spans_deferral=True,
    asset_runs_have_dates=True,
    retries_a_trigger_whose_run_exists=True,
    backfill_is_a_command=True,
    marking_success_covers_all_tasks=True,
    marking_updates_the_run=True,
    marks_one_copy_at_a_time=True,
    fail_fast_argument="fail_stop",
    can_set_a_run_running=True,
    can_delete_a_running_run=True,
)
AIRFLOW_3 = Version(
    "3.3",
    Settings(
        catchup_by_default=False,
        create_cron_data_intervals=False,
        ignore_first_depends_on_past_by_default=False,
        schedule_after_task_execution=False,
        dag_ignore_file_syntax="glob",
    ),
    WebUi(
        grid_runs=10,
        run_marks=("success", "failed"),
        rows_title="Runs and Tasks",
        asset_noun="asset",
        backfills_whole_last_day=True,
    ),
    earlier_releases="3.0, 3.1 and 3.2 each differ from it in some of about a dozen ways, among "
    "them run ids, the state of a task that waits for a human, the next run after a schedule "
    "edit, and which imports remain.",
    fixed_settings=("ignore_first_depends_on_past_by_default", "schedule_after_task_execution"),
    default_args_date_the_dag=True,
    has_all_done_min_one_success=True,
    empty_group_passes_arrows_on=True,
    checks_fail_fast_again=False,
    inlets_need_a_worker=True,
    expand_takes_a_pool=True,
    rejects_nested_mapped_groups=True,
    runs_without_start_date=True,
    intervals_always_move_on=True,
    months_count_from_start_date=True,
    has_run_after=True,
    names_runs_by_run_after=True,
    orders_runs_by_run_after=True,
    starts_runs_before_their_date=True,
    plans_from_the_run_it_finds=True,
    timeout_skips_unstarted_tasks=True,
    max_active_tasks_is_per_run=True,
    removed_upstream_passes=True,
    branch_reaches_every_copy=True,
    clears_one_item_of_a_group=True,
    min_one_success_is_strict=True,
    worker_waits_for_missing_dag=True,
    tries_end_in_order_of_name=True,
    heed_default_deferrable=(
        *AIRFLOW_2.heed_default_deferrable,
        *("TimeDeltaSensor", "TimeSensor", "WaitSensor"),
    ),
    a_group_is_in_a_state_as_a_whole=True,
    deferred_time_delta_times_out=True,
    deferred_tasks_count_as_active=True,
    time_sensor_fixes_its_day=True,
    old_updates_need_catchup=True,
    forgets_updates_without_a_condition=True,
    assets_have_names=True,
    asset_uris_keep_their_user=True,
    has_operator_triggered_runs=True,
    resets_a_run_by_its_id=True,
    latest_only_counts_its_own_interval=True,
    has_dag_versions=True,
    xcoms_keep_inner_tuples=True,
    skipping_ends_a_task=True,
    remembers_unlisted_dags=True,
    clears_removed_tasks=True,
    teardown_waits_for_all_its_work=True,
    refuses_a_mark_that_changes_nothing=True,
)
VERSIONS = (AIRFLOW_2, AIRFLOW_3)


def version_named(name: object, config: Mapping[str, object] | None = None) -> Version:
    """From 2, "3", 2.10 or "3.3.2", with `config` over its default settings."""
    written = "2.10" if name == 2.10 else str(name)  # as a number, it has lost its last zero
    asked = _numbers(written)
    for version in reversed(VERSIONS):  # so that "3" is the newest of its kind
        names = (version.name, *version.same_as)
        if asked and any(_numbers(each)[: len(asked)] == asked for each in names):
            return replace(version, settings=_configured(version, config or {}))
    raise AirtimeError(f"airtime does not simulate Airflow {name!r}. {_instead_of(asked)}")


def _numbers(release: str) -> tuple[int, ...]:
    """The major and the minor number, as far as they are given."""
    pattern = r"(?:airflow)?[ v]*(\d{1,4})(?:\.(?:x|(\d{1,4})(?:\.[\w.+*-]+)?))?"
    found = re.fullmatch(pattern, release.lower().strip())
    return tuple(int(number) for number in found.groups() if number) if found else ()


def _instead_of(asked: tuple[int, ...]) -> str:
    if not asked:
        return f"It has {listing([version.name for version in VERSIONS])}."

    def distance(version: Version) -> int:
        major, minor = _numbers(version.name)
        return abs((major - asked[0]) * 1000 + minor - (*asked, 0)[1])

    same_major = [version for version in VERSIONS if _numbers(version.name)[0] == asked[0]]
    nearest = min(same_major or VERSIONS, key=distance)
    is_earlier = asked < _numbers(nearest.name)
    how = nearest.earlier_releases if is_earlier else "Later ones have not been compared with it."
    return f"The nearest that it has is {nearest.name}. {how}"


def setting_names() -> list[str]:
    """Those that are simulated, each with its section, as in core.parallelism."""
    return [
        f"{setting.metadata.get('section', 'core')}.{setting.name}"
        for setting in fields(Settings)
        if setting.name != "others"
    ]


def setting_named(key: object) -> str | None:
    """As section.key, from that or from AIRFLOW__SECTION__KEY. None if it is neither."""
    found = re.fullmatch(r"AIRFLOW__(\w+?)__(\w+)|([\w.]+)\.(\w+)", str(key).strip())
    return found and ".".join(filter(None, found.groups())).lower()


def environment_name(setting: str) -> str:
    section, _, key = setting.rpartition(".")
    return f"AIRFLOW__{section.replace('.', '_')}__{key}".upper()


def _configured(version: Version, config: Mapping[str, object]) -> Settings:
    if not isinstance(config, Mapping):
        raise AirtimeError('config is a dict, such as {"scheduler.catchup_by_default": True}.')
    changes: dict[str, Any] = {}
    others: dict[str, str] = {}
    for key, value in config.items():
        if (setting := checked_setting(key)) not in setting_names():
            others[environment_name(setting)] = str(value)
        elif (name := setting.partition(".")[2]) not in version.fixed_settings:
            changes[name] = _value_of(setting, getattr(version.settings, name), str(value).strip())
    return replace(version.settings, **changes, others=tuple(others.items()))


def checked_setting(key: object) -> str:
    """As section.key. A slip in the name of a simulated setting is an error.

    What is no name at all is not repeated, since it may have a password in it.
    """
    known, name = setting_names(), setting_named(key)
    if name and (name in known or str(key).startswith("AIRFLOW__")):
        return name
    last = str(key).rpartition(".")[2]
    near = [each for each in known if get_close_matches(last, [each.partition(".")[2]], 1, 0.92)]
    if near and re.fullmatch(r"[\w.]+", str(key)):
        raise AirtimeError(f"There is no setting {key!r}. {suggest(near[0], near)}")
    if not name:
        raise AirtimeError(
            "A setting is named as in core.parallelism, or as in AIRFLOW__CORE__PARALLELISM."
        )
    return name


def _value_of(setting: str, default: object, text: str) -> object:
    """A wrong value is not repeated: in airflow.cfg, it may have run on into the next line."""
    if isinstance(default, bool):
        value, rule = TRUTHS.get(text.lower()), "true or false"
        if value is not None:
            return value
    elif isinstance(default, int):
        least = int(setting.partition(".")[2] in AT_LEAST_ONE)
        rule = f"a whole number, {least} or more"
        if text.isdecimal() and int(text) >= least:
            return int(text)
    elif isinstance(default, str):
        rule = " or ".join(IGNORE_FILE_SYNTAXES)
        if text in IGNORE_FILE_SYNTAXES:
            return text
    else:
        rule = "the name of a time zone, such as UTC or Europe/Paris"
        if re.fullmatch(r"[\w/+-]+", text):
            return zone_named(text)
    raise AirtimeError(f"{setting} must be {rule}, with no quotes and no comment after it.")
