"""Files that do not load, and what airtime could not find out by reading them."""

import shlex
from collections.abc import Iterator

from airtime.analysis.project import Case, CheckedFile
from airtime.analysis.rules.registry import Found, rule
from airtime.loading.folder import might_hold_dags
from airtime.simulation.remarks import passed_over
from airtime.versions import AIRFLOW_3


@rule("import-error", "error")
def import_error(file: CheckedFile) -> Iterator[Found]:
    """Airflow cannot import the file.

    None of its DAGs runs. Unless you name a version, another error on Airflow 3 is given too.

    Example:
        dag = DAG("sales", start_date=START, schedule="0 25 * * *")
    Instead:
        dag = DAG("sales", start_date=START, schedule="0 23 * * *")
    """
    if not (own := file.loaded.problem) or not own.certain:
        return
    yield Found(own.place, f"Import error on {file.version}. {own.message}")
    other = None if file.project.named else file.loaded_on(AIRFLOW_3).problem
    if other and other.certain and other.place != own.place:
        yield Found(other.place, f"Import error on {AIRFLOW_3}. {other.message}")


@rule("doubtful-import", "warning")
def doubtful_import(file: CheckedFile) -> Iterator[Found]:
    """The file probably has an import error, but airtime cannot be sure.

    It depends on a value, or on the code of a package, that airtime does not have.

    Example:
        if Variable.get("region") == "north":
            sales = DAG("sales", start_date=START, schedule_interval="@daily")
        report = DAG("report")
    Instead:
        if Variable.get("region") == "north":
            sales = DAG("sales", start_date=START, schedule="@daily")
        report = DAG("report")
    """
    yield from (Found(*doubt) for doubt in file.loaded.doubts)


@rule("unknown-dates", "warning")
def unknown_dates(file: CheckedFile) -> Iterator[Found]:
    """airtime cannot tell which DAGs a file makes, or when they run.

    So they have not been checked. Usually a value is missing that only your Airflow has.

    Example:
        dag = DAG("sales", start_date=START, schedule=Variable.get("cron"))
    Instead, with --var cron=@daily:
        dag = DAG("sales", start_date=START, schedule=Variable.get("cron"))
    """
    if (problem := file.loaded.problem) and not problem.certain:
        yield Found(problem.place, problem.message)
    yield from (Found("", failure) for failure in file.failures)
    for case in file.dags:
        if reason := case.dag.unsimulated or case.forecast.no_answer:
            text = f"Not all runs of {case.dag.dag_id} are known: {reason.removesuffix('.')}."
            yield Found(case.dag.written.place, text)


@rule("unknown-tasks", "warning")
def unknown_tasks(case: Case) -> Iterator[Found]:
    """airtime cannot tell which tasks a DAG has.

    Its dates are checked, but its tasks may not be the real ones.

    Example:
        with DAG("sales"):
            for shop in Variable.get("shops").split(","):
                BashOperator(task_id=f"load_{shop}", bash_command="load")
    Instead, with --var shops=north,south:
        with DAG("sales"):
            for shop in Variable.get("shops").split(","):
                BashOperator(task_id=f"load_{shop}", bash_command="load")
    """
    for note in case.dag.unknown_tasks[:1]:
        yield Found(note.place, f"Its tasks were not all checked. {note.text}", cause=note.text)


@rule("assumed-value", "warning")
def assumed_value(file: CheckedFile) -> Iterator[Found]:
    """A value that was not supplied decides a schedule, or which DAGs exist.

    airtime reads the file once, with the file's own default. Your Airflow may have another value.

    Example:
        dag = DAG("sales", start_date=START, schedule=Variable.get("cron", "@daily"))
    Instead, with --var cron=@hourly:
        dag = DAG("sales", start_date=START, schedule=Variable.get("cron", "@daily"))
    """
    if (problem := file.loaded.problem) and not problem.certain:
        return  # that is unknown-dates
    for each in file.loaded.assumptions:
        if each.decides:
            text = f"{each.sentence} That decides a schedule or which DAGs exist"
            option = shlex.quote(f"{each.name}=VALUE")
            fix = f"Supply it with --var {option}, or with variables= in Python."
            fix *= each.can_be_supplied
            yield Found(each.place, f"{text}, and no other case was checked.", fix, cause=each.name)


@rule("package-not-read", "warning")
def package_not_read(file: CheckedFile) -> Iterator[Found]:
    """A package of your own is in the repository, but not where Airflow looks for modules.

    Your Airflow may have it installed. airtime used a stand-in, and checked nothing in it.

    Example:
        from shop import OWNER
        dag = DAG("sales", default_args={"owner": OWNER})
        # file: ../shop/__init__.py
        OWNER = "data"
    Instead, with --path .:
        from shop import OWNER
        dag = DAG("sales", default_args={"owner": OWNER})
        # file: ../shop/__init__.py
        OWNER = "data"
    """
    places = {each.name: each.place for each in file.loaded.assumptions}
    for name, folder in file.loaded.own_packages:
        text = f"Your package {name} was not read, so nothing in it was checked."
        fix = f"If your Airflow can import it, add --path {shlex.quote(folder)}."
        yield Found(places.get(name, ""), text, fix, cause=name)


@rule("no-dag", "warning")
def no_dag(file: CheckedFile) -> Iterator[Found]:
    """The one file that you gave makes no DAG.

    Airflow shows nothing for it, and no error either.

    Example, with dags/dag.py:
        @dag
        def sales(): ...
    Instead:
        @dag
        def sales(): ...
        sales()
    """
    if file.project.is_one_file and not file.cases and not file.may_hide_dags:
        if not might_hold_dags(file.file):
            yield Found("", passed_over(file.name))
        else:
            yield Found(*next(iter(file.loaded.notes), ("", file.subject.no_dag)))
