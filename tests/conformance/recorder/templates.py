"""Record what this Airflow gives a template, and what it makes of each of a list of templates.

Run with the Python of an environment that has apache-airflow:

    python templates.py airtime/loading/context tests/templates

The first folder gets the context's names, the attributes of its objects, the Jinja set-up and
the templated arguments of Airflow's own operators. The second holds cases.txt, and gets the
text of each case in each of three real runs, or null where rendering failed. A case is a
template, and after " <- " any arguments for its DAG.
"""

from __future__ import annotations

import importlib
import json
import pkgutil
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path
from unittest import mock

import airflow3_home as home
import jinja2

SERIES = ".".join(version("apache-airflow").split(".")[:2])
IS_2 = SERIES.startswith("2.")
OBJECTS = ("dag", "dag_run", "task", "ti", "task_instance")
OPERATORS = "airflow" if IS_2 else "airflow.providers.standard"
DAY = timedelta(days=1)
FIRST = datetime(2024, 1, 1, 6, tzinfo=UTC)
TRIGGERED = datetime(2024, 1, 3, 12, tzinfo=UTC)
SOURCE = """\
import jinja2, pendulum
from airflow import DAG
from airflow.operators.python import PythonOperator
from airflow.timetables.interval import CronDataIntervalTimetable

with DAG(
    "sales",
    start_date=pendulum.datetime(2024, 1, 1, tz="Europe/Berlin"),
    schedule=CronDataIntervalTimetable("0 6 * * *", "UTC"),
    catchup=True,
    description="Sales",
    params={"region": "eu"},
    # more
) as dag:
    PythonOperator(task_id="load", python_callable=print)
"""


def rendered(case: str, context) -> str | None:
    template, _, arguments = case.partition(" <- ")
    made: dict = {}
    exec(SOURCE.replace("# more", arguments), made)
    try:
        return str(
            context["task"].render_template(template, context, made["dag"].get_template_env())
        )
    except Exception:
        return None


def public(thing: object) -> str:
    return " ".join(name for name in dir(thing) if not name.startswith("_"))


def operators(base: type) -> dict[str, dict[str, list[str]]]:
    found = {}
    for package in (f"{OPERATORS}.operators", f"{OPERATORS}.sensors"):
        for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
            with suppress(ImportError):
                for name, kind in vars(importlib.import_module(f"{package}.{module.name}")).items():
                    if isinstance(kind, type) and issubclass(kind, base):
                        fields, endings = sorted(kind.template_fields), sorted(kind.template_ext)
                        found[name] = {"fields": fields, "endings": endings}
    return dict(sorted(found.items()))


def facts(context) -> dict:
    environment = context["dag"].get_template_env()
    base = next(kind for kind in type(context["task"]).__mro__ if kind.__name__ == "BaseOperator")
    return {
        "names": " ".join(sorted(context.keys())),
        "attributes": {name: public(context[name]) for name in OBJECTS},
        "lazy": " ".join(
            sorted(name for name in context if type(context[name]).__name__ == "Proxy")
        ),
        "run_type_is_an_enum": type(context["dag_run"].run_type) is not str,
        "extensions": sorted(environment.extensions),
        "filters": sorted(environment.filters.keys() - jinja2.Environment().filters.keys()),
        "operators": operators(base),
    }


def play(dag, kind: str, date: datetime, look) -> None:
    """One real run, whose task hands its context to `look`. dag.test() alone makes manual ones."""
    from airflow.utils.types import DagRunType

    if IS_2:
        maker = type(dag)
    else:
        from airflow.serialization.definitions.dag import SerializedDAG as maker
    create, scheduled = maker.create_dagrun, kind == "scheduled"
    due = date + DAY if scheduled else date
    changes = {
        "run_type": DagRunType(kind),
        "run_id": f"{kind}__{(date if IS_2 else due).isoformat()}",
    }
    if scheduled:
        changes["data_interval"] = (date, due)
    if IS_2:
        changes["external_trigger"] = not scheduled
    else:
        changes["run_after"] = due
        if not scheduled:
            changes |= {"logical_date": None, "data_interval": None}

    def execute(_, context, **__) -> None:
        look(context)

    with (
        mock.patch.object(
            maker, "create_dagrun", lambda self, **given: create(self, **given | changes)
        ),
        mock.patch.object(type(dag.get_task("load")), "execute", execute),
    ):
        dag.test(**{"execution_date" if IS_2 else "logical_date": date})


def main() -> None:
    package, tests = map(Path, sys.argv[1:])
    cases = (tests / "cases.txt").read_text(encoding="utf-8").splitlines()
    home.DAGS.mkdir()
    (home.DAGS / "sales.py").write_text(SOURCE, encoding="utf-8")
    subprocess.run([sys.executable, "-m", "airflow", "db", "migrate"], check=True)
    sys.path.append(str(home.DAGS))
    dag = importlib.import_module("sales").dag
    seen, texts = [], []

    def look(context) -> None:
        seen.append(facts(context))
        texts.append([rendered(case, context) for case in cases])

    play(dag, "scheduled", FIRST, look)
    play(dag, "scheduled", FIRST + DAY, look)
    play(dag, "manual", TRIGGERED, look)
    first, _, triggered = seen
    dated = set(first["names"].split()) - set(triggered["names"].split())
    write(package, first | {"only_with_a_date": " ".join(sorted(dated))})
    write(
        tests, {"source": SOURCE, "cases": dict(zip(cases, zip(*texts, strict=True), strict=True))}
    )


def write(folder: Path, recording: dict) -> None:
    text = json.dumps(recording, indent=0, ensure_ascii=False)
    (folder / f"{SERIES}.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
