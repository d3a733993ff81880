"""Every difference between the simulated versions of Airflow, and their settings.

Each flag is named for a behaviour. No other module looks at a version's number. What each
version lets a DAG file import is listed in loading/catalogue/names/.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, timedelta, tzinfo
from typing import Any

from airtime.common.errors import AirtimeError, one_of, whole_number
from airtime.common.times import zone_named

SCHEDULER = {"section": "scheduler"}


@dataclass(frozen=True, slots=True)
class Settings:
    """The values of airflow.cfg that airtime heeds. They are in [core], unless marked otherwise."""

    catchup_by_default: bool = field(metadata=SCHEDULER)
    create_cron_data_intervals: bool = field(metadata=SCHEDULER)
    ignore_first_depends_on_past_by_default: bool = field(metadata=SCHEDULER)
    schedule_after_task_execution: bool = field(metadata=SCHEDULER)  # the "mini scheduler"
    create_delta_data_intervals: bool = field(default=False, metadata=SCHEDULER)  # no effect
    max_tis_per_query: int = field(default=16, metadata=SCHEDULER)
    dags_are_paused_at_creation: bool = True
    default_task_retries: int = 0
    default_task_retry_delay: int = 300
    default_timezone: tzinfo = UTC
    max_active_runs_per_dag: int = 16
    max_active_tasks_per_dag: int = 16
    max_consecutive_failed_dag_runs_per_dag: int = 0
    parallelism: int = 32


AT_LEAST_ONE = {
    "max_active_runs_per_dag",
    "max_active_tasks_per_dag",
    "max_tis_per_query",
    "parallelism",
}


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

    # Sensors
    shows_a_bash_sensors_command: bool = False  # in the column `rendered`
    sensor_checks_existence: bool = False
    deferred_sensor_knows_only_allowed_states: bool = False  # ExternalTaskSensor; no timeout either
    a_group_is_in_a_state_as_a_whole: bool = False
    deferred_time_delta_times_out: bool = False
    retries_a_deferral_timeout: bool = False
    execution_timeout_spans_deferral: bool = False
    deferred_tasks_count_as_active: bool = False  # for max_active_tis_per_dag
    time_sensor_fixes_its_day: bool = False  # otherwise it compares the time of day at each poke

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
    ),
    WebUi(
        grid_runs=25,
        run_marks=("success", "failed", "queued", "running"),
        rows_title="Browse",
        asset_noun="dataset",
        backfills_whole_last_day=False,
    ),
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
    worker_saves_the_run_as_it_was=True,
    dag_decorator_needs_brackets=True,
    freezes_dateutil_zones=True,
    cleared_try_waits_to_retry=True,
    skips_overwrite_any_state=True,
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
    ),
    WebUi(
        grid_runs=10,
        run_marks=("success", "failed"),
        rows_title="Runs and Tasks",
        asset_noun="asset",
        backfills_whole_last_day=True,
    ),
    fixed_settings=("ignore_first_depends_on_past_by_default", "schedule_after_task_execution"),
    default_args_date_the_dag=True,
    has_all_done_min_one_success=True,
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
    min_one_success_is_strict=True,
    worker_waits_for_missing_dag=True,
    tries_end_in_order_of_name=True,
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
    remembers_unlisted_dags=True,
    clears_removed_tasks=True,
    refuses_a_mark_that_changes_nothing=True,
)
VERSIONS = (AIRFLOW_2, AIRFLOW_3)


def version_named(name: object, config: Mapping[str, object] | None = None) -> Version:
    """From 2, "3", 2.11 or "3.3.2", with `config` over its default settings."""
    parts = str(name).lower().strip().removeprefix("airflow").strip(" v").split(".")[:2]
    for version in VERSIONS:
        if version.name.split(".")[: len(parts)] == parts:
            return replace(version, settings=_configured(version, config or {}))
    supported = " and ".join(f'"{version.name}"' for version in VERSIONS)
    raise AirtimeError(f"airtime does not simulate Airflow {name!r}. It has {supported}.")


def setting_names() -> list[str]:
    """Each with its section, as in core.parallelism."""
    return [
        f"{setting.metadata.get('section', 'core')}.{setting.name}" for setting in fields(Settings)
    ]


def _configured(version: Version, config: Mapping[str, object]) -> Settings:
    if not isinstance(config, Mapping):
        raise AirtimeError('config is a dict, such as {"scheduler.catchup_by_default": True}.')
    changes: dict[str, Any] = {}
    for key, value in config.items():
        name = one_of("simulated setting", key, setting_names()).partition(".")[2]
        default, text = getattr(version.settings, name), str(value).strip()
        if isinstance(default, bool):
            truth = one_of(f"value of {key} called", text.lower(), ("true", "false", "1", "0"))
            changes[name] = truth in ("true", "1")
        elif isinstance(default, int):
            number = int(text) if text.isdecimal() else value
            changes[name] = whole_number(key, number, int(name in AT_LEAST_ONE))
        else:
            changes[name] = zone_named(text)
    heeded = {name: value for name, value in changes.items() if name not in version.fixed_settings}
    return replace(version.settings, **heeded)
