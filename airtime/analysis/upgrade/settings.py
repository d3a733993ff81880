"""What the upgrade does to the whole folder, and the settings that prevent it."""

from collections.abc import Iterable
from contextlib import suppress

from airtime.analysis.upgrade.effects import DagUpgrade
from airtime.analysis.upgrade.outcome import Upgrade
from airtime.analysis.upgrade.schedules import loses_intervals
from airtime.common import words
from airtime.timetables.ticks import Cron
from airtime.versions import AIRFLOW_2, AIRFLOW_3

CRON_SETTING = "[scheduler] create_cron_data_intervals = True"
CATCHUP_SETTING = "[scheduler] catchup_by_default = True"
RESET_SETTINGS = (
    "On Airflow 3, `airflow config update --fix --all-recommendations` resets "
    "catchup_by_default and create_cron_data_intervals to False."
)


def setting_keeps_dates(dag: DagUpgrade) -> bool:
    """It gives a cron string its old timetable. It does nothing for a timedelta."""
    is_cron = isinstance(getattr(dag.before.timetable, "step", None), Cron)
    return bool(is_cron and dag.after and loses_intervals(dag.before, dag.after))


def for_all(upgrades: Iterable[Upgrade]) -> list[str]:
    dags, moved, stop, said = list[DagUpgrade](), list[DagUpgrade](), 0, []
    for upgrade in upgrades:
        with suppress(Exception):  # the rules report that, for the file itself
            dags += upgrade.dags.values()
            moved += [dag for dag in upgrade.dags.values() if dag.dates]
            stop += sum(bool(dag.catchup) for dag in upgrade.dags.values())
    if moved:
        count = words.count(len(moved), "DAG")
        text = f"From {AIRFLOW_2} to {AIRFLOW_3.name}, the dates of {count} change."
        left = [dag.before.dag_id for dag in moved if not setting_keeps_dates(dag)]
        if len(left) < len(moved):
            text += (
                f" One setting keeps them{f', except for {words.some(left)}' if left else ' all'}: "
                f"{CRON_SETTING}. Set it before the upgrade. The airflow.cfg that "
                f"{AIRFLOW_2} generated has it already. {RESET_SETTINGS}"
            )
        said.append(text)
    if stop:
        said.append(
            f"catchup is not set in {words.count(stop, 'DAG')}, so it is turned off on "
            f"{AIRFLOW_3}. {CATCHUP_SETTING} keeps it on."
        )
    if unknown := [
        it.before.dag_id for it in dags if it.before.timetable.periodic and not it.after
    ]:
        said.append(f"The dates of {words.some(unknown)} on {AIRFLOW_3} could not be compared.")
    return said
