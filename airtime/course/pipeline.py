"""The shop's nightly mail: four DAGs, joined by sensors, assets and a trigger.

Every incident happens to this pipeline, so its shape says nothing about the cause.
"""

from dataclasses import dataclass
from datetime import datetime

from airtime.common.times import DAY
from airtime.course import shop
from airtime.course.shop import HOUR, MINUTE
from airtime.exercises.dice import Dice
from airtime.loading.source import DagFile
from airtime.model.states import State
from airtime.simulation.door import Simulation

JOIN_RULE = 'trigger_rule="none_failed_min_one_success"'
DRAW_LIMIT = "execution_timeout=timedelta(minutes=30)"
CHART_TEST = 'endswith(".png")'
TABLES = ("orders", "refunds", "stock", "prices", "visits", "reviews", "vouchers", "parcels")
IMPORTS = {  # for each name, its module on Airflow 2.11 and on 3.3
    "DAG": ("airflow", "airflow.sdk"),
    "Dataset": ("airflow.datasets", ""),
    "Asset": ("", "airflow.sdk"),
    "BashOperator": ("airflow.operators.bash", "airflow.providers.standard.operators.bash"),
    "BranchPythonOperator": (
        "airflow.operators.python",
        "airflow.providers.standard.operators.python",
    ),
    "ExternalTaskSensor": (
        "airflow.sensors.external_task",
        "airflow.providers.standard.sensors.external_task",
    ),
    "TriggerDagRunOperator": (
        "airflow.operators.trigger_dagrun",
        "airflow.providers.standard.operators.trigger_dagrun",
    ),
}


@dataclass(frozen=True)
class Pipeline:
    airflow: str
    today: datetime  # at midnight
    hour: int  # at which `loader` starts
    gap: int  # how many hours later `builder` starts
    now: datetime
    loader: str  # the DAG that the sensors wait for
    builder: str  # the DAG with the sensors and the branch
    reporter: str  # the DAG that assets start
    mailer: str  # the DAG that is triggered
    retired: str  # a DAG that is paused, and has no part in the mail
    tables: tuple[str, str]
    pool: str
    spare_pool: str  # a name that no pool has
    slots: int
    path: str  # the one that the branch takes

    @classmethod
    def drawn(cls, dice: Dice) -> "Pipeline":
        today, hour = dice.day(), dice.between(1, 4)
        first, second, *_ = dice.shuffled(TABLES)
        pool, spare_pool, *_ = dice.shuffled(["warehouse", "database", "postgres", "reporting"])
        team = dice.pick(["shop", "sales", "store", "trade", "market", "retail"])
        return cls(
            airflow=dice.pick(["2.11", "3.3"]),
            today=today,
            hour=hour,
            gap=dice.between(1, 2),
            now=today + (hour + 6) * HOUR + dice.between(0, 24) * 5 * MINUTE,
            loader=f"{team}_{dice.pick(['import', 'ingest', 'intake'])}",
            builder=f"{team}_{dice.pick(['totals', 'figures', 'summary'])}",
            reporter=f"{team}_{dice.pick(['report', 'charts', 'digest'])}",
            mailer=f"{team}_{dice.pick(['mail', 'newsletter', 'bulletin'])}",
            retired=f"{team}_{dice.pick(['export', 'forecast', 'audit'])}",
            tables=(first, second),
            pool=pool,
            spare_pool=spare_pool,
            slots=dice.between(3, 6),
            path=dice.pick(["quick", "full"]),
        )

    @property
    def yesterday(self) -> datetime:
        return self.today - DAY

    @property
    def logical_day(self) -> datetime:
        """The day of the logical date of the runs that are scheduled to start today."""
        return self.yesterday if self.airflow == "2.11" else self.today

    @property
    def asset(self) -> str:
        """This version's word for one."""
        return "dataset" if self.airflow == "2.11" else "asset"

    @property
    def delta(self) -> str:
        return f"execution_delta=timedelta(hours={self.gap})"

    def installed(self) -> Simulation:
        """In working order, at the start of yesterday."""
        sim = shop.deployed(self.airflow, self.yesterday)
        sim.set_pool(self.pool, self.slots)
        for file in sorted(self._files(), key=lambda file: file.name):
            sim.deploy(file)
        sim.behave(self.loader, "fetch", takes=self.gap * HOUR + 30 * MINUTE)
        sim.behave(self.builder, "choose", follows=self.path)
        sim.behave(self.reporter, "draw", takes=10 * MINUTE)
        for dag_id in (self.loader, self.builder, self.reporter, self.mailer):
            sim.unpause(dag_id)
        return sim

    def mail_times(self, sim: Simulation) -> list[datetime]:
        """When each mail went out, from today on."""
        sends = (run.tasks.get("send") for run in sim.db.dags[self.mailer].runs.values())
        ends = (ti.end_date for ti in sends if ti and ti.state is State.SUCCESS)
        return sorted(end for end in ends if end and end >= self.today)

    def sends_the_next_mail(self, sim: Simulation) -> bool:
        """Whether a mail goes out on the next day, if nobody does anything more."""
        midnight = self.today + DAY * ((sim.now - self.today) // DAY + 1)
        future = sim.copy()
        future.run_until(midnight + (self.now - self.today))
        return any(time >= midnight for time in self.mail_times(future))

    def _files(self) -> list[DagFile]:
        asset = self.asset.title()
        raw, totals = f'{asset}("s3://shop/raw.csv")', f'{asset}("s3://shop/totals.csv")'
        load = f"""\
    fetch = BashOperator(task_id="fetch", bash_command="fetch", outlets=[{raw}])
    for table in {list(self.tables)}:
        fetch >> BashOperator(task_id=f"load_{{table}}", bash_command="load", pool="{self.pool}")
"""
        build = f"""\
    choose = BranchPythonOperator(task_id="choose", python_callable=lambda: "{self.path}")
    for table in {list(self.tables)}:
        ExternalTaskSensor(
            task_id=f"wait_for_{{table}}",
            external_dag_id="{self.loader}",
            external_task_id=f"load_{{table}}",
            {self.delta},
            pool="{self.pool}",
        ) >> choose
    quick = BashOperator(task_id="quick", bash_command="add_up --quick")
    full = BashOperator(task_id="full", bash_command="add_up --full")
    publish = BashOperator(
        task_id="publish",
        bash_command="publish",
        outlets=[{totals}],
        {JOIN_RULE},
    )
    choose >> [quick, full] >> publish
    BashOperator(task_id="archive", bash_command="archive")
"""
        report = f"""\
    draw = BashOperator(task_id="draw", bash_command="draw", {DRAW_LIMIT})
    charts = [name for name in ["week.png", "year.png", "notes.txt"] if name.{CHART_TEST}]
    attach = BashOperator.partial(task_id="attach").expand(
        bash_command=[f"attach {{name}}" for name in charts]
    )
    hand_over = TriggerDagRunOperator(task_id="hand_over", trigger_dag_id="{self.mailer}")
    tidy = BashOperator(task_id="tidy", bash_command="tidy", trigger_rule="all_done")
    draw >> attach >> hand_over >> tidy
"""
        send = '    BashOperator(task_id="send", bash_command="send")\n'
        copy = '    BashOperator(task_id="copy", bash_command="copy")\n'
        return [
            self._file(self.loader, f'"0 {self.hour} * * *"', load),
            self._file(self.builder, f'"0 {self.hour + self.gap} * * *"', build),
            self._file(self.reporter, f"[{raw}, {totals}]", report),
            self._file(self.mailer, "None", send),
            self._file(self.retired, f'"30 {self.hour} * * *"', copy),
        ]

    def _file(self, dag_id: str, schedule: str, tasks: str) -> DagFile:
        """On either version, the first run starts yesterday."""
        old = self.airflow == "2.11"
        start = self.logical_day - DAY
        body = f"""\
with DAG(
    "{dag_id}",
    start_date={shop.spelt(start)},
    schedule={schedule},
    catchup=False,
    max_active_runs=1,
):
{tasks}""".replace("'", '"')
        imports = "".join(
            f"from {on_2 if old else on_3} import {name}\n"
            for name, (on_2, on_3) in IMPORTS.items()
            if f"{name}(" in body
        )
        times = "datetime, timedelta" if "timedelta(" in body else "datetime"
        return DagFile(f"from datetime import {times}\n{imports}\n{body}", f"{dag_id}.py")
