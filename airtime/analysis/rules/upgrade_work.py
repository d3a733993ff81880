"""The rules on what the upgrade does to a DAG's work."""

from collections.abc import Iterator

from airtime.analysis.findings import Severity
from airtime.analysis.project import Case
from airtime.analysis.rules.registry import Found, rule
from airtime.analysis.upgrade.effects import Effect
from airtime.analysis.upgrade.outcome import upgrade_of
from airtime.analysis.upgrade.settings import CATCHUP_SETTING, CRON_SETTING, setting_keeps_dates
from airtime.loading import edits
from airtime.versions import AIRFLOW_3


@rule("upgrade-moves-dates", "error")
def moves_dates(case: Case) -> Iterator[Found]:
    """The runs get other dates on Airflow 3, or none.

    On Airflow 3, a cron string or a timedelta gives no data interval, and `ds` is the day on which
    the run starts. That is a warning if a task then does other work, and a note if none does. A
    run that an asset starts has no dates at all, which is an error if a template needs one.

    Example, with --airflow 2.11:
        with DAG("sales", start_date=START, schedule="0 2 * * *", catchup=False):
            BashOperator(task_id="load", bash_command="load {{ ds }}")

    Instead:
        nightly = CronDataIntervalTimetable("0 2 * * *", timezone="UTC")
        with DAG("sales", start_date=START, schedule=nightly, catchup=False):
            BashOperator(task_id="load", bash_command="load {{ ds }}")
    """
    if not (dag := upgrade_of(case.file).dags.get(case.dag.dag_id)):
        return
    place = case.place(*edits.SCHEDULE)
    if effect := dag.dates:
        fix = "Name the timetable that it has on Airflow 2"
        setting = f", or set {CRON_SETTING}, as the airflow.cfg that 2.11 generates does."
        fix += setting if setting_keeps_dates(dag) else "."
        yield Found(place, effect.text, fix, _severity(case, effect))
    if (effect := dag.undated) and case.version.name != AIRFLOW_3.name:  # or it is undated-run
        fix = "Take the date from what started the run, or from dag_run.run_after."
        yield Found(place, effect.text, fix, _severity(case, effect))


@rule("upgrade-catchup", "warning")
def catchup(case: Case) -> Iterator[Found]:
    """`catchup` is not set, so Airflow 3 turns it off.

    After a pause or an outage, only the latest of the missed runs is made. The work of the other
    dates is lost. If no task takes a date from its run, this is a note.

    Example, with --airflow 2.11:
        with DAG("sales", start_date=START, schedule="0 2 * * *"):
            BashOperator(task_id="load", bash_command="load {{ ds }}")

    Instead:
        with DAG("sales", start_date=START, schedule="0 2 * * *", catchup=True):
            BashOperator(task_id="load", bash_command="load {{ ds }}")
    """
    dag = upgrade_of(case.file).dags.get(case.dag.dag_id)
    if dag and (effect := dag.catchup):
        fix = f"Write catchup=True, or set {CATCHUP_SETTING}."
        yield Found(case.dag.written.place, effect.text, fix, _severity(case, effect))


def _severity(case: Case, effect: Effect) -> Severity:
    """For someone who names Airflow 3, the upgrade is in the past."""
    named = case.project.named
    if not effect.changes_work or (named and named.name == AIRFLOW_3.name):
        return "note"
    return "error" if effect.fails else "warning"
