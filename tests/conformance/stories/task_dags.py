"""Random DAGs whose tasks fail, pass data and multiply."""

from __future__ import annotations

from textwrap import indent
from typing import Any

from .story import Story, keywords

HEAD = """from datetime import datetime, timedelta
from airflow import DAG, __version__
from airflow.decorators import task, task_group
from airflow.exceptions import AirflowFailException, AirflowSkipException
from airflow.models.param import Param
from airflow.operators.bash import BashOperator
from airflow.utils.task_group import TaskGroup

FAIL_FAST = {"fail_stop" if __version__.startswith("2") else "fail_fast": True}

"""
RULES = ["all_done", "none_failed", "one_success", "one_failed", "none_failed_min_one_success"]
ERRORS = ["ValueError", "ValueError", "AirflowFailException", "AirflowSkipException"]


class TaskDags(Story):
    """One DAG of two parts, one after the other or side by side, and a last task.

    The method that writes a part returns the names of its first and its last task.
    """

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        dice = self.dice
        self.run_tasks = dice.random() < 0.75
        self.fail_fast = dice.random() < 0.2
        self.has_params = dice.random() < 0.35
        self.schedule = dice.choice(["@daily"] * 4 + [None, "@continuous"])
        self.is_mapped: dict[str, bool] = {}  # by task id
        self.lines: list[str] = []
        kinds = [self.chain, self.teardown, self.teardown, self.mapped_operator]
        if self.run_tasks:
            kinds += [self.xcom, self.branch, self.branch, self.mapped, self.mapped, self.group]
            kinds += [self.group]
        (_, middle), (other, end) = (dice.choice(kinds)(name) for name in "ab")
        last = self.bash("last", rule=0.5)
        if dice.random() < 0.5:
            self.lines += [f"{middle} >> {other}", f"{end} >> {last}"]
        else:
            self.lines += [f"{middle} >> {last}", f"{end} >> {last}"]

    def options(self, rule: float, mapped: bool) -> dict[str, Any]:
        dice = self.dice
        found: dict[str, Any] = {}
        if dice.random() < 0.25:
            found = {"retries": dice.choice([1, 2]), "retry_delay": dice.choice([45, 200])}
            found["retry_delay"] = f"timedelta(seconds={found['retry_delay']})"
        if not self.fail_fast:  # it allows no other rule
            found |= self.some(rule, trigger_rule=repr(dice.choice(RULES)))
        if mapped:
            limit = dice.choice(["max_active_tis_per_dag", "max_active_tis_per_dagrun"])
            found |= self.some(0.3, **{limit: dice.choice([1, 2])})
        return found

    def bash(self, name: str, command: str = "", rule: float = 0.1, group: str = "") -> str:
        self.is_mapped[group + name] = False
        if not command:
            command = name + " {{ params.size }}" * self.has_params
        options = {"task_id": repr(name), "bash_command": repr(command)}
        options |= self.options(rule, mapped=False)
        self.lines.append(f"{'    ' * bool(group)}{name} = BashOperator({keywords(options)})")
        return name

    def function(
        self, task_id: str, result: str, takes: str = "", mapped: bool = False, kind: str = "task"
    ) -> str:
        """Define a TaskFlow task, which may raise for one item or on its first try."""
        dice, name = self.dice, task_id.rpartition(".")[2]
        self.is_mapped[task_id] = mapped
        self.lines += [
            f"@{kind}({keywords(self.options(0.1, mapped))})",
            f"def {name}({takes}{', ' * bool(takes)}ti=None, params=None):",
        ]
        if dice.random() < (0.45 if mapped else 0.12):
            when = [f"ti.map_index == {dice.choice([0, 1])}"] * mapped
            when += ["ti.try_number == 1"] * (dice.random() < 0.6)
            self.lines += [f"    if {' and '.join(when) or True}:"]
            self.lines += [f"        raise {dice.choice(ERRORS)}('no')"]
        self.lines.append(f"    return {result}")
        return name

    def items(self, name: str) -> str:
        """A list in the file, or a task's result, which may change from try to try."""
        size, later = (self.dice.choice([0, 1, 2, 2, 3, 3]) for _ in range(2))
        if self.dice.random() < 0.3:
            return str(list(range(size)))
        sizes = [size, size, f"{size} if ti.try_number == 1 else {later}"]
        sizes += ['params["size"]'] * 2 * self.has_params
        find = self.function(f"{name}_find", f"list(range({self.dice.choice(sizes)}))")
        self.lines.append(f"{name}_items = {find}()")
        return f"{name}_items"

    def chain(self, name: str) -> tuple[str, str]:
        one, two = self.bash(f"{name}_one"), self.bash(f"{name}_two", rule=0.3)
        self.lines.append(f"{one} >> {two}")
        return one, two

    def teardown(self, name: str) -> tuple[str, str]:
        dice = self.dice
        group = f"{name}_group." * (dice.random() < 0.35)
        self.lines += [f'with TaskGroup("{name}_group") as {name}_group:'] * bool(group)
        create, work, delete = (
            self.bash(f"{name}_{job}", rule=0, group=group) for job in ("create", "work", "delete")
        )
        options = self.some(0.85, setups=create) | self.some(0.3, on_failure_fail_dagrun=True)
        arrows = f"{create} >> {work} >> {delete}.as_teardown({keywords(options)})"
        self.lines.append("    " * bool(group) + arrows)
        if group:
            return f"{name}_group", f"{name}_group"
        return create, dice.choice([work, work, delete])

    def mapped_operator(self, name: str) -> tuple[str, str]:
        dice, each = self.dice, f"{name}_each"
        self.is_mapped[each] = True
        commands = [f"load {n}" for n in range(dice.choice([0, 1, 2, 3, 3]))]
        expand = f"expand(bash_command={commands})"
        if dice.random() < 0.3:
            expand = f"expand_kwargs({[{'bash_command': command} for command in commands]})"
        options = {"task_id": repr(each)} | self.options(0.15, mapped=True)
        self.lines.append(f"{each} = BashOperator.partial({keywords(options)}).{expand}")
        return each, each

    def xcom(self, name: str) -> tuple[str, str]:
        dice = self.dice
        results = ["ti.try_number", "None", '{"rows": ti.try_number}', 'ti.xcom_push("rows", 7)']
        give = self.function(f"{name}_give", dice.choice(results))
        key = dice.choice(["", ", key='rows'"])
        pull = f"ti.xcom_pull(task_ids='{give}'{key})"
        self.lines.append(f"{name}_given = {give}()")
        match dice.choice(["argument", "pull", "template"]):
            case "argument":
                take = self.function(f"{name}_take", "[value]", "value")
                self.lines.append(f"{name}_taken = {take}({name}_given)")
            case "pull":
                take = self.function(f"{name}_take", f"[{pull}]")
                self.lines.append(f"{name}_taken = {name}_given >> {take}()")
            case _:
                self.bash(f"{name}_taken", f"use {{{{ {pull} }}}}")
                self.lines.append(f"{name}_given >> {name}_taken")
        return f"{name}_given", f"{name}_taken"

    def branch(self, name: str) -> tuple[str, str]:
        dice = self.dice
        left, right = self.bash(f"{name}_left"), self.bash(f"{name}_right")
        kind, answers = "task.branch", [left, right, [left, right], None]
        if dice.random() < 0.35:
            kind, answers = "task.short_circuit", [True, False, [], "yes"]
        first, later = dice.choice(answers), dice.choice(answers)
        result = f"{first!r} if ti.try_number == 1 else {later!r}"
        pick = self.function(f"{name}_pick", result, kind=kind)
        join = self.bash(f"{name}_join", rule=0.7)
        self.lines += [f"{name}_picked = {pick}()"]
        self.lines += [f"{name}_picked >> [{left}, {right}] >> {join}"]
        return f"{name}_picked", join

    def mapped(self, name: str) -> tuple[str, str]:
        dice, items = self.dice, self.items(name)
        load = self.function(f"{name}_load", "[item, more]", "item, more=0", mapped=True)
        ways = [f"expand(item={items})", f"partial(more=5).expand(item={items})"]
        ways += [f"expand(item={items}, more=[1, 2])"]
        if is_result := items.isidentifier():
            ways += [
                f"expand(item={items}.map(lambda n: n * 10))",
                f"expand(item={items}.zip({items}).map(list))",
                f'expand_kwargs({items}.map(lambda n: {{"item": n}}))',
            ]
        self.lines.append(f"{name}_loaded = {load}.{dice.choice(ways)}")
        first, last = items if is_result else f"{name}_loaded", f"{name}_loaded"
        if dice.random() < 0.4:
            store = self.function(f"{name}_store", "item", "item", mapped=True)
            self.lines.append(f"{name}_stored = {store}.expand(item={last})")
            last = f"{name}_stored"
        if dice.random() < 0.5:
            total = self.function(f"{name}_total", "list(items or [])", "items")
            self.lines.append(f"{name}_all = {total}({last})")
            last = f"{name}_all"
        return first, last

    def group(self, name: str) -> tuple[str, str]:
        items, each = self.items(name), f"{name}_each"
        fetch, store = (
            self.function(f"{each}.{name}_{job}", "[item]", "item", mapped=True)
            for job in ("fetch", "store")
        )
        self.lines += ["@task_group", f"def {each}(item):", f"    return {store}({fetch}(item))"]
        self.lines.append(f"{name}_stored = {each}.expand(item={items})")
        return items if items.isidentifier() else f"{name}_stored", f"{name}_stored"

    def source(self) -> str:
        options = {"start_date": "datetime(2024, 1, 1)", "schedule": repr(self.schedule)}
        options |= {"catchup": "False"} | self.some(0.15, max_active_tasks=2)
        options |= self.some(0.1, dagrun_timeout="timedelta(seconds=250)")
        if self.schedule == "@continuous":
            options["max_active_runs"] = "1"
        if self.has_params:
            options["params"] = '{"size": Param(2, type="integer", minimum=0)}'
        arguments = keywords(options) + ", **FAIL_FAST" * self.fail_fast
        body = indent("\n".join(self.lines), "    ")
        return f'{HEAD}with DAG("etl", {arguments}):\n{body}\n'
