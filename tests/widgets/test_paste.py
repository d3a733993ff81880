"""The box that a DAG file is pasted into."""

import pytest
from controls import control, inside, page
from helpers import MARKUP, dag

import airtime


def explained(text, **fields):
    box = airtime.paste()
    box.text.value = text
    for name, value in fields.items():
        getattr(box, name).value = value
    control(box, "Explain").click()
    return box


def test_it_gives_the_report_of_explain_for_the_version_and_time_chosen():
    box = explained(dag(), airflow="2.11", at="2024-01-03 00:00")
    assert "on Airflow 2.11" in page(box)
    assert "its logical date is Tue 2024-01-02" in page(box)
    control(box, "Try changes with sliders").click()
    assert "Explorer" in [type(part).__name__ for part in inside(box)]


@pytest.mark.parametrize(
    ("field", "value"),
    [("text", "x = 1"), ("airflow", "2.11"), ("at", "2024-01-03"), ("variables", "a=b")],
)
def test_a_report_goes_when_what_it_was_about_changes(field, value):
    box = explained(dag())
    assert "When sales runs" in page(box)
    getattr(box, field).value = value
    assert "When sales runs" not in page(box)


@pytest.mark.parametrize(
    ("text", "fields", "said"),
    [
        (" \n", {}, "The box is empty"),
        (dag(), {"at": "01/02/2024"}, "01/02/2024"),
        (dag(), {"variables": "cron"}, "Write each value as NAME=value"),
        (dag(), {"variables": "variables={'cron': '@daily'}"}, "write only NAME=value"),
        (f"{dag()}{MARKUP}\n", {}, "SyntaxError"),
    ],
)
def test_bad_input_is_named_and_the_text_is_kept(text, fields, said):
    box = explained(text, **fields)
    assert said in page(box)
    assert MARKUP not in page(box)
    assert box.text.value == text


def test_the_example_does_not_replace_pasted_text():
    box = explained(dag())
    control(box, "Use an example").click()
    assert box.text.value == dag()
    box.text.value = ""
    control(box, "Use an example").click()
    assert "When daily_sales runs" in page(box)


@pytest.mark.parametrize("typed", ["cron=0 9 * * *", ' cron = "0 9 * * *" \n\n'])
def test_a_variable_is_read_as_people_type_it(typed):
    box = explained(dag('schedule=Variable.get("cron")'), variables=typed)
    assert "at 09:00 every day" in page(box)


def test_of_several_dags_the_sliders_name_theirs_and_another_can_be_chosen():
    box = explained(dag() + dag('schedule="0 7 * * *"').replace('"sales"', '"audit"'))
    control(box, "Try changes with sliders").click()
    assert "The DAG sales runs" in page(box)
    control(box, "Sliders for the DAG").value = "audit"
    assert "The DAG audit runs at 07:00" in page(box)
    assert "The DAG sales runs" not in page(box)
