"""The explorer's state, as a link carries it."""

import json
import random

import pytest
from controls import control
from helpers import dag

import airtime
from airtime.common.errors import AirtimeError
from airtime.site import sharing
from airtime.widgets.explorer.state import State


@pytest.mark.parametrize("seed", range(6))
def test_a_state_gives_the_same_code_and_picture_after_any_moves(seed):
    chance, first, second = random.Random(seed), airtime.explore(), airtime.explore()
    for _ in range(3):
        for name in chance.choices(list(first.controls), k=6):
            moved = first.controls[name]
            if name == "cron":
                moved.value = chance.choice(["", "0 5 * * 1", "*/30 * * * *"])
            elif hasattr(moved, "options"):
                moved.index = chance.randrange(len(moved.options))
            else:
                moved.value = chance.randrange(65)
        second.restore(State.from_json(json.loads(json.dumps(first.state().as_json()))))
        assert second.state() == first.state()
        assert second.diagram().svg() == first.diagram().svg()


@pytest.mark.parametrize(
    "change",
    [
        {"schedule": "print(1)"},
        {"catchup": True},
        {"cron": '0 0 * * *", x=print(1), y="'},
        {"cron": ["@daily"]},
        {"now": 65},
        {"now": "3"},
        {"airflow": {}},
        {"text": "print(1)"},
        {"origin": "9999-12-31T00:00Z"},
        {"start": "soon"},
        {"values": None},
    ],
    ids=str,
)
def test_a_value_that_no_control_has_is_rejected_and_nothing_moves(change):
    explorer = airtime.explore()
    before, data = explorer.state(), explorer.state().as_json()
    data["values"]["unpaused"] = 3
    (data if change.keys() <= data.keys() else data["values"]).update(change)
    with pytest.raises(AirtimeError):
        explorer.restore(State.from_json(data))
    assert explorer.state() == before


def test_a_shared_file_comes_with_its_chosen_dag_and_its_sliders():
    box = airtime.paste()
    box.restore(dag() + dag().replace('"sales"', '"audit"'), "2.11", "", 0)
    control(box, "Sliders for the DAG").value = "audit"
    box.sliders.children[0].controls["now"].value = 50
    shown = sharing.explain_shared(box.state(), {})
    assert "The DAG audit runs" in shown["picture"]
    assert shown["positions"]["now"] == 50
