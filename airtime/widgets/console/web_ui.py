"""How the web UIs of Airflow 2 and 3 differ, in what the console shows of them."""

from typing import NamedTuple

from airtime.versions import Version


class WebUi(NamedTuple):
    grid_runs: int  # on one page of the Grid
    run_marks: tuple[str, ...]  # the states that a run can be marked as
    rows_title: str  # of the tab that lists runs and task instances
    backfills_whole_last_day: bool  # when the last date has no time


AIRFLOW_2_UI = WebUi(25, ("success", "failed", "queued", "running"), "Browse", False)
AIRFLOW_3_UI = WebUi(10, ("success", "failed"), "Runs and Tasks", True)


def web_ui_of(version: Version) -> WebUi:
    """The new UI came with DAG versions."""
    return AIRFLOW_3_UI if version.has_dag_versions else AIRFLOW_2_UI
