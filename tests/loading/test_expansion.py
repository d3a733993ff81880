"""What the definitions say of mapping, results and callables."""

from datetime import UTC, datetime

import pytest

import airtime
from airtime.analysis.subject import Subject
from airtime.loading.source import DagFile
from airtime.model.expansion import GroupArgument, Joined, Mapped, Result, RunParam, Zipped
from airtime.versions import AIRFLOW_3

HEAD = """
import typing
from airflow.sdk import Variable, dag, task, task_group
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.hitl import ApprovalOperator
RATE = 3
class Shop: ...
@task
def find(): ...
@task
def use(a, b=None): return a * RATE
@dag(schedule=None)
def sales(day=1):
"""


def read(*lines):
    source = HEAD + "".join(f"    {line}\n" for line in lines) + "sales()\n"
    loaded = Subject(DagFile(source)).loaded(AIRFLOW_3, datetime(2024, 1, 1, tzinfo=UTC))
    assert loaded.problem is None
    return loaded.dags[0]


def test_results_become_references_wherever_they_stand():
    tasks = read(
        "found = find()",
        "use([found['k'], {'day': day}], b=found.zip(found).concat(found).map(str).map(len))",
        "BashOperator(task_id='say', bash_command=f'echo {found}')",
    ).tasks
    call, found = tasks["use"].call, Result("find")
    assert call.args == ([Result("find", "k"), {"day": RunParam("day")}],)
    assert isinstance(mapped := call.kwargs["b"], Mapped)
    assert mapped.source == Joined((Zipped((found, found)), found))
    assert [each.name for each in mapped.functions] == ["str", "len"]
    assert call.function.function(2) == 6
    assert (tasks["use"].upstream, tasks["say"].upstream) == (("find",), ())
    assert tasks["say"].code.command == (
        "echo {{ task_instance.xcom_pull(task_ids='find', dag_id='sales', key='return_value') }}"
    )


@pytest.mark.parametrize(
    ("how", "length"),
    [
        ("expand(a=[1, 2], b={'x': 1, 'y': 2, 'z': 3})", 6),
        ("expand_kwargs([{'a': 1}, find()])", 2),
        ("partial(b=[1, 2]).expand(a=[])", 0),
        ("expand(a=find())", None),
        ("expand(a=Variable.get('shops', deserialize_json=True))", None),
        ("expand(a=[shop for shop in Variable.get('shops', deserialize_json=True)])", None),
        ("expand(a=[1] if Variable.get('env') == 'test' else [1, 2])", None),
        ("expand(a=[Variable.get('shop'), 2])", 2),
    ],
)
def test_the_file_settles_the_number_of_copies_only_with_its_own_lists(how, length):
    assert read(f"use.{how}").tasks["use"].mapping.length == length


def test_a_task_knows_the_mapped_group_around_it():
    task = read("task_group(group_id='each')(lambda a: use(a)).expand(a=find())").tasks["each.use"]
    assert task.call.args == (GroupArgument("each", "a"),)
    assert [group.mapping.sources for group in task.mapped_groups] == [[Result("find")]]


@pytest.mark.parametrize(
    ("hint", "several"),
    [("dict", True), ("typing.Dict[str, int]", True), ("list", False), ("dict | None", False)],
)
@pytest.mark.parametrize("quote", ["", "'"])
def test_multiple_outputs_follows_the_annotation(hint, several, quote):
    tasks = read(f"def split() -> {quote}{hint}{quote}: ...", "task(split)()").tasks
    assert tasks["split"].multiple_outputs is several


def test_a_file_that_is_read_again_gives_an_equal_dag():
    lines = ("use.expand(a=[Shop()], b=find().map(lambda x: x).zip(find(), fillvalue=Shop()))",)
    assert read(*lines) == read(*lines)
    assert read("use.expand(a=[1])") != read("use.expand(a=[2])")


def test_a_result_can_be_what_a_human_is_asked():
    tasks = read("ApprovalOperator(task_id='ask', subject=find())").tasks
    assert tasks["ask"].upstream == ("find",)
    assert "xcom_pull(task_ids='find'" in tasks["ask"].prompt.subject


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ApprovalOperator.partial(task_id='use').expand(subject=['a'])", "human-in-the-loop"),
        ("task.skip_if(lambda context: True)(use)(1)", "condition"),
    ],
)
def test_what_is_not_simulated_is_unknown(line, cause):
    assert cause in read(line).tasks["use"].unsimulated


@pytest.mark.parametrize(
    "how",
    [
        "BashOperator.partial(task_id='b').expand(bash_command={})",
        "task_group()(each).expand(a={})",
    ],
)
def test_a_secret_in_an_expanded_list_is_known_to_the_task(how):
    lines = [
        "def each(a): BashOperator(task_id='b', bash_command=a)",
        how.format("['login ' + Variable.get('password').upper()]"),
    ]
    sim = airtime.Simulation("3.3", "2024-01-01", variables={"password": "hunter2-secret"})
    sim.deploy(HEAD + "".join(f"    {line}\n" for line in lines) + "sales()\n")
    (task,) = sim.db.dags["sales"].dag.tasks.values()
    assert task.code.secrets
