"""Each incident has the one cause that it claims, and the screen does not tell which."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import pytest
from controls import page

from airtime import AirtimeError, incident
from airtime.course.incidents import CAUSES, Incident
from airtime.course.pipeline import Pipeline
from airtime.exercises.dice import Dice
from airtime.exercises.handin import HandIn
from airtime.exercises.workspace import workspace

each_cause = pytest.mark.parametrize("cause", CAUSES, ids=lambda cause: cause.name)
HALF_A_DAY = timedelta(hours=11)  # and still before midnight


def pipelines(airflow, count):
    return [replace(Pipeline.drawn(Dice(seed)), airflow=airflow) for seed in range(count)]


def todays_runs(sim, shop, dag_id):
    return [run for run in sim.db.dags[dag_id].runs.values() if run.created_at >= shop.today]


def mails_after_a_rerun(sim, shop):
    """Clearing is no remedy by itself, but an edit reaches a task only when it runs again."""
    for dag_id in (shop.loader, shop.builder):
        for run in todays_runs(sim, shop, dag_id):
            for task_id, ti in run.tasks.items():
                if ti.state == "running":
                    sim.mark_task(dag_id, run.run_id, task_id, "failed")
            sim.clear(dag_id, run.run_id)
    sim.run_until(shop.now + HALF_A_DAY)
    return shop.mails_sent(sim) - 1


def signs(sim, shop):
    """The causes that the database and the files show, read without the incident's help."""
    dags, text = sim.db.dags, "".join(file.text for file in sim.files.values())
    loads, builds = (todays_runs(sim, shop, name) for name in (shop.loader, shop.builder))
    states = {name: ti.state for run in loads + builds for name, ti in run.tasks.items()}
    poking = [states.get(f"wait_for_{table}") for table in shop.tables].count("running")
    found = {
        "sensor_date": poking and [run.state for run in loads] == ["success"],
        "upstream_paused": dags[shop.loader].is_paused,
        "upstream_failed": "failed" in states.values(),
        "pool_full": poking >= sim.db.pools[shop.pool].slots,
        "missing_pool": any(
            task.pool not in sim.db.pools for task in dags[shop.loader].dag.tasks.values()
        ),
        "max_active_runs": any(
            run.state == "running" and run.created_at < shop.today for run in sim.db.all_runs()
        ),
        "join_skipped": states.get("publish") == "skipped",
        "asset_not_updated": text.count("raw.csv") == 1,
        "consumer_paused": dags[shop.reporter].is_paused,
        "triggered_paused": dags[shop.mailer].is_paused,
    }
    return [name for name, seen in found.items() if seen]


def test_without_damage_the_mail_goes_out_on_both_days(airflow):
    for shop in pipelines(airflow, 20):
        sim = shop.installed()
        sim.run_until(shop.now)
        assert (shop.mails_sent(sim), signs(sim, shop)) == (2, [])


@each_cause
def test_it_shows_only_its_own_cause_and_its_remedy_sends_the_mail(cause, airflow):
    for shop in pipelines(airflow, 10):
        sim = Incident(cause, shop).played()
        assert (shop.mails_sent(sim), signs(sim, shop)) == (1, [cause.name])
        cause.remedy(sim, shop)
        assert mails_after_a_rerun(sim, shop) >= 1


@each_cause
def test_neither_waiting_nor_all_the_other_remedies_send_the_mail(cause, airflow):
    for shop in pipelines(airflow, 3):
        sim = Incident(cause, shop).played()
        waited = sim.copy()
        waited.run_until(shop.now + HALF_A_DAY)
        assert shop.mails_sent(waited) == 1
        for other in CAUSES:
            if other is not cause:
                with suppress(AirtimeError):  # an edit that finds nothing to mend
                    other.remedy(sim, shop)
        assert mails_after_a_rerun(sim, shop) == 0


@pytest.mark.parametrize(
    ("name", "mails"),
    {
        "upstream_paused": 2,
        "pool_full": 2,
        "missing_pool": 2,
        "max_active_runs": 2,
        "triggered_paused": 2,
        "consumer_paused": 1,
    }.items(),
)
def test_what_the_story_says_of_a_remedy_with_no_clearing(name, mails, airflow):
    (cause,) = (cause for cause in CAUSES if cause.name == name)
    (shop,) = pipelines(airflow, 1)
    sim = Incident(cause, shop).played()
    cause.remedy(sim, shop)
    sim.run_until(shop.now + HALF_A_DAY)
    assert shop.mails_sent(sim) == mails


def test_a_class_gets_every_cause_on_both_versions_and_no_two_incidents_alike():
    drawn = [Incident.drawn(f"learner {number}") for number in range(200)]
    assert len(set(drawn)) == len(drawn)
    assert len({(one.cause, one.pipeline.airflow) for one in drawn}) == 2 * len(CAUSES)
    assert Incident.drawn("Learner  7") == drawn[7]


def seed_for(cause):
    return next(seed for seed in range(999) if Incident.drawn(str(seed)).cause is cause)


@each_cause
def test_no_tab_explains_anything_until_it_is_answered(cause):
    widget = incident(seed_for(cause))
    console, seen = widget.console, ""
    for dag_id in console.sim.db.dags:
        console.dag.value = dag_id
        for index in range(len(console.panels)):
            console.tabs.selected_index = index
            seen += page(console)
    assert list(console.panels) == ["dags", "grid", "graph", "browse", "pools", "assets", "code"]
    assert widget.incident.pipeline.pool in seen
    for telltale in ('class="aside"', 'class="bad"', "sim.", "behave", "no such pool"):
        assert telltale not in seen
    for tab in ("pools", "assets"):
        assert "<text" not in console.panels[tab].html.value, "Its picture has a verdict."
    assert "The cause:" not in page(widget)
    widget.inputs[0].value = cause.label
    widget.check.click()
    assert "Right." in page(widget)
    assert "The cause:" in page(widget)


def test_an_answer_is_recorded_once_and_as_a_questions_is():
    store = workspace().progress
    store.set_name("first learner")
    widget = incident()
    cause = widget.incident.cause
    wrong = next(other for other in CAUSES if other is not cause)
    widget.check.click()
    assert "Choose a cause first." in page(widget)
    widget.hint.click()
    widget.inputs[0].value = wrong.label
    widget.check.click()
    widget.check.click()
    assert "If that were the cause" in page(widget)
    (attempt,) = HandIn.loads(store.read().dumps().encode()).attempts
    assert (attempt.kind, attempt.name, attempt.seed) == (
        "question",
        cause.recorded_as,
        "first learner",
    )
    assert (attempt.answer, attempt.right, attempt.hints) == (wrong.label, False, 1)
    assert attempt.lesson in workspace().catalogue.lessons
    store.set_name("second learner")
    assert widget.incident == Incident.drawn("second learner")
    assert "The cause:" not in page(widget)


def test_another_goes_through_every_cause_before_one_comes_again():
    widget = incident()
    for _ in CAUSES:
        widget.inputs[0].value = widget.served.right
        widget.check.click()
        widget.another.click()
    attempts = workspace().progress.read().attempts
    assert len({attempt.name for attempt in attempts}) == len(CAUSES)
    assert [attempt.kind for attempt in attempts[1:]] == ["practice"] * (len(CAUSES) - 1)
    for attempt in attempts:
        assert Incident.drawn(attempt.seed).cause.recorded_as == attempt.name
