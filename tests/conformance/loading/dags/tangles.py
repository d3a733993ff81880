"""Seeded tangles of groups, labels, results, setups and teardowns."""

from datetime import datetime
from itertools import count

from airflow import DAG
from airflow.decorators import task, task_group
from airflow.models.baseoperator import chain
from airflow.operators.empty import EmptyOperator
from airflow.utils.edgemodifier import Label
from airflow.utils.task_group import TaskGroup


@task
def use(value=None): ...


class Tangle:
    def __init__(self, seed):
        self.seed, self.numbers = seed, count()

    def pick(self, *choices):
        self.seed = (self.seed * 1103515245 + 12345) % 2**31
        return choices[(self.seed >> 16) % len(choices)]

    def name(self):
        return f"n{next(self.numbers)}"

    def plain(self):
        return EmptyOperator(task_id=self.name())

    def result(self, value=None):
        return use.override(task_id=self.name())(value)

    def node(self, depth):
        kind = self.pick("plain", "plain", "result", "teardown", "group", "group", "empty")
        if kind == "result":
            return self.result()
        if kind == "teardown":
            return self.plain().as_teardown()
        if kind == "plain" or not depth:
            return self.plain()
        with TaskGroup(self.name()) as group:
            if kind == "group":
                self.row(depth - 1)
        if kind == "empty":
            self.plain() >> group
        return group

    def row(self, depth):
        nodes = [self.node(depth) for _ in range(self.pick(2, 3, 4))]
        for position, above in enumerate(nodes[:-1]):
            below = self.pick(*nodes[position + 1 :])
            way = self.pick(">>", "<<", "label", "label back", "list", "chain", "member")
            if way == "member" and isinstance(above, TaskGroup) and list(above):
                self.pick(*above) >> Label("a") >> below
            elif way == "label":
                above >> Label("a") >> below
            elif way == "label back":
                below << Label("a") << above
            elif way == "<<":
                below << above
            elif way == "list":
                [above] >> below
            elif way == "chain":
                chain([above], below)
            else:
                above >> below

    def block(self, depth):
        first, last = self.plain().as_setup(), self.plain().as_teardown()
        way = self.pick("setup", "teardown", "teardown", "alone")
        if way != "alone":
            first >> last
        with last if way == "teardown" else first:
            for _ in range(self.pick(1, 2, 3)):
                kind = self.pick("one", "two", "result", "mapped", "block", "block")
                if kind == "block" and depth:
                    self.block(depth - 1)
                elif kind == "two":
                    self.plain() >> self.plain()
                elif kind == "mapped":
                    use.override(task_id=self.name()).expand(value=[1])
                elif kind == "result":
                    self.result(self.result())
                else:
                    self.plain()

    def mapped(self):
        @task_group(group_id=self.name())
        def each(value):
            self.plain() >> self.result(self.pick(value, None))
            return self.pick(None, self.result(self.pick(value, None)))

        one, other = self.result(), self.result()
        values = self.pick(one, one.zip(other), one.concat(other), [1, one], [1])
        self.pick(self.plain(), one) >> each.expand(value=values) >> self.plain()


for seed in range(60):
    with DAG(f"tangle_{seed}", start_date=datetime(2024, 1, 1), schedule=None):
        tangle = Tangle(seed)
        if seed < 30:
            tangle.row(2)
        elif seed < 50:
            tangle.block(2)
        else:
            tangle.mapped()
