"""What a file that runs on Airflow 2 has to change for Airflow 3, apart from its dates."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from airtime.analysis.project import Case, CheckedFile
from airtime.analysis.rules.applying import shown_path
from airtime.analysis.rules.registry import Found, rule
from airtime.analysis.rules.templates import names_lacking_on
from airtime.analysis.upgrade.blockers import Blocker, blockers
from airtime.analysis.upgrade.outcome import upgrade_of
from airtime.common import words
from airtime.loading.catalogue.spellings import FIXES
from airtime.loading.folder import might_hold_dags
from airtime.loading.freezing.caveats import BY_ARGUMENT
from airtime.loading.source import read
from airtime.versions import AIRFLOW_2, AIRFLOW_3

RUFF = "ruff check --select AIR3,F401 --fix --unsafe-fixes"
PLAIN_RENAME = re.compile(  # those that ruff knows of
    r"airflow\.(operators\.(?!subdag)|hooks\.|sensors\.|contrib\.|datasets).*"
    r"|Dataset|chain|cross_downstream|apply_defaults|schedule_interval|timetable|concurrency"
    r"|task_concurrency|fail_stop|provide_context|default_view|orientation|execution_date"
)


def _is_on_2(file: CheckedFile) -> bool:
    return file.version.name == AIRFLOW_2.name and bool(file.cases)


def _for_ruff(file: CheckedFile, name: str) -> str:
    """The DAGs folder, if all of it is under check and holds that file. Otherwise the file."""
    path, project = Path(shown_path(file, name)), file.project
    if not project.is_whole or not project.root or not path.resolve().is_relative_to(project.root):
        return path.as_posix()
    return path.parents[len(path.resolve().relative_to(project.root).parts) - 1].as_posix()


@rule("upgrade-import-error", "error")
def upgrade_import_error(file: CheckedFile) -> Iterator[Found]:
    """The file loads on Airflow 2, and not on Airflow 3.

    The plain renames of a whole folder make one finding, with the command that has ruff edit them.
    Run that when you upgrade, since what ruff writes needs Airflow 3.

    Example, with --airflow 2.11:
        dag = DAG("sales", start_date=START, schedule_interval=None)
    Instead:
        dag = DAG("sales", start_date=START, schedule=None)
    """
    if not _is_on_2(file) or file.loaded_on(AIRFLOW_3).defined:
        return
    renames: dict[str, list[Blocker]] = defaultdict(list)
    for each in blockers(file.subject, file.loaded):
        if each.use.kind != "attribute" and PLAIN_RENAME.fullmatch(each.use.name):
            renames[each.file].append(each)
        else:
            text = f"It will not load after the upgrade. {each.message}"
            yield Found(each.place, text, cause=text)
    for name, found in renames.items():
        names = list(dict.fromkeys(each.use.name for each in found))
        what = (
            f"{AIRFLOW_3} has renamed or removed {words.some(names)}."
            if names[1:]
            else found[0].message
        )
        command = f"{RUFF} {shlex.quote(_for_ruff(file, name))}"
        fix = f"When you upgrade, run `{command}`. Check its edits, and do the rest by hand."
        yield Found(found[0].place, f"It will not load after the upgrade. {what}", fix, cause=fix)
    hidden = upgrade_of(file).hidden
    if hidden and not hidden.message.startswith("SyntaxError"):  # the file as written has none
        yield Found(hidden.place, f"It will not load after the upgrade. {hidden.message}")


@rule("upgrade-missing-name", "error")
def upgrade_missing_name(case: Case) -> Iterator[Found]:
    """A template or a callable takes a name from the context that Airflow 3 does not have.

    Its task fails after the upgrade. If the code goes on without the value, this is a warning.

    Example, with --airflow 2.11:
        with DAG("sales", schedule=None):
            BashOperator(task_id="load", bash_command="load {{ execution_date }}")
    Instead:
        with DAG("sales", schedule=None):
            BashOperator(task_id="load", bash_command="load {{ logical_date }}")
    """
    if _is_on_2(case.file):
        yield from names_lacking_on(AIRFLOW_3, case)


@rule("upgrade-ignored-argument", "warning")
def upgrade_ignored_argument(case: Case) -> Iterator[Found]:
    """Airflow 3 accepts an argument, and does nothing with it.

    These are `sla`, and `task_concurrency` in `default_args`. An alert or a limit is lost.

    Example, with --airflow 2.11:
        dag = DAG("sales", schedule=None, default_args={"task_concurrency": 1})
    Instead:
        dag = DAG("sales", schedule=None, default_args={"max_active_tis_per_dag": 1})
    """
    shared = case.dag.written.default_args
    if shared.get(name := "task_concurrency"):
        text = f"{AIRFLOW_3} ignores {name} in default_args."
        yield Found(case.place(name, shared=True), text, FIXES[name])
    with_sla = {note.place for note in case.loaded.notes if note.text == BY_ARGUMENT["sla"]}
    if places := [t.code.place for t in case.dag.tasks.values() if t.code.place in with_sla]:
        yield Found(
            case.place("sla", shared=True) if shared.get("sla") else places[0],
            f"sla does nothing on {AIRFLOW_3}, so nobody is told when a task is late.",
            "Give the DAG a deadline=DeadlineAlert(...), which needs Airflow 3.1 or later.",
            None if case.dag.timetable.periodic else "note",  # only scheduled runs had SLAs
        )


@rule("upgrade-ignore-file", "warning")
def upgrade_ignore_file(file: CheckedFile) -> Iterator[Found]:
    """`.airflowignore` excludes other files on Airflow 3 than on Airflow 2.

    It holds regular expressions on Airflow 2, and globs on Airflow 3. So DAGs come or go.

    Example, with --airflow 2.11:
        dag = DAG("sales")
        # file: old_sales.py
        dag = DAG("old_sales")
        # file: .airflowignore
        old_.*
    Instead:
        dag = DAG("sales")
        # file: old_sales.py
        dag = DAG("old_sales")
        # file: .airflowignore
        old_sales.py
    """
    project = file.project
    if file is not project.files[0] or (project.named and project.named.name != AIRFLOW_2.name):
        return
    for reads, ignores in ((AIRFLOW_3, AIRFLOW_2), (AIRFLOW_2, AIRFLOW_3)):
        only = project.listed[reads.name] - project.listed[ignores.name]
        on_disk = (project.root / name for name in sorted(only) if project.root)
        if names := [p.name for p in on_disk if p.suffix == ".py" and might_hold_dags(read(p))]:
            yield Found(
                "",
                f"{reads} reads {words.some(names)}, which {ignores} ignores: .airflowignore holds "
                f"regular expressions on {AIRFLOW_2.name}, and globs on {AIRFLOW_3.name}.",
                "Set [core] dag_ignore_file_syntax, or write patterns that mean the same in both.",
            )


@rule("upgrade-task-limit", "warning")
def upgrade_task_limit(case: Case) -> Iterator[Found]:
    """A DAG limits its tasks with `max_active_tasks` or `concurrency`, and can have several runs.

    Airflow 2 counts the tasks of all runs together, and Airflow 3 those of each run. So a limit
    of 1 no longer keeps runs from overlapping. For a higher limit this is a note.

    Example, with --airflow 2.11:
        dag = DAG("sales", schedule=None, max_active_tasks=1)
    Instead:
        dag = DAG("sales", schedule=None, max_active_tasks=1, max_active_runs=1)
    """
    dag, names = case.dag, ("max_active_tasks", "concurrency")
    if (
        _is_on_2(case.file)
        and dag.written.arguments.intersection(names)
        and dag.max_active_runs > 1
    ):
        yield Found(
            case.place(*names),
            f"On {AIRFLOW_3}, max_active_tasks (once called concurrency) counts within each run. "
            f"So runs can overlap, with up to {dag.max_active_tasks} of their tasks running in "
            f"each of {dag.max_active_runs} runs.",
            "Write max_active_runs=1 as well, or give the tasks a pool.",
            None if dag.max_active_tasks == 1 else "note",
        )
