"""Each incident has the one cause that it claims, and the screen does not tell which."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from html import unescape

import pytest
from controls import control, page

from airtime import AirtimeError, incident
from airtime.course.incidents import CAUSES, Incident
from airtime.course.pipeline import Pipeline
from airtime.exercises.dice import Dice
from airtime.exercises.handin import HandIn
from airtime.exercises.workspace import workspace
from airtime.widgets.incident_console import IncidentConsole

each_cause = pytest.mark.parametrize("cause", CAUSES, ids=lambda cause: cause.name)
HALF_A_DAY = timedelta(hours=11)  # and still before midnight


def pipelines(airflow, count):
    return [replace(Pipeline.drawn(Dice(seed)), airflow=airflow) for seed in range(count)]


def todays_runs(sim, shop, dag_id):
    return [run for run in sim.db.dags[dag_id].runs.values() if run.created_at >= shop.today]


class Learner:
    """Follows the written steps of a fix, with nothing but the controls on the screen."""

    def __init__(self, console):
        self.console = console
        self.moves = {
            r"Choose the DAG (\w+)": lambda name: self.choose("DAG", name),
            r"In the (\w+) tab": self.open_tab,
            r"the run dated ([\d-]+)": self.choose_run,
            r"the task (\w+)": lambda name: self.choose("Task", name),
            r"change ([\w=.-]+) to ([\w=.]+), and press Save": self.edit,
            r"press the paused switch of (\w+)": self.unpause,
            r'choose "(.+?)" in the Pool menu': lambda name: self.choose("Pool", name),
            r"tab, choose (\w+),": lambda name: self.choose("Pool", name),
            r"change Slots to (\d)": lambda slots: self.choose("Slots", int(slots)),
            r"Type (\w+) as its Name": lambda name: self.choose("Name", name),
            r"Choose (\w+) beside Mark task as, and press": self.mark,
            r"[Pp]ress ([A-Z][\w ]+)\.": self.press,
        }

    def follow(self, step):
        found = [
            (match.end(), move, match.groups())
            for pattern, move in self.moves.items()
            for match in re.finditer(pattern, step)
        ]
        assert found, step
        for _, move, arguments in sorted(found, key=lambda each: each[0]):
            move(*arguments)

    def on_screen(self, part=None):
        part = part or self.console
        if part.layout.display != "none":
            yield part
            children = getattr(part, "children", ())
            for child in [children[part.selected_index]] if part is self.console.tabs else children:
                yield from self.on_screen(child)

    def find(self, trait, value):
        (found,) = (part for part in self.on_screen() if getattr(part, trait, None) == value)
        return found

    def choose(self, label, value):
        self.find("description", label).value = value

    def press(self, label):
        self.find("description", label).click()

    def open_tab(self, title):
        self.console.tabs.selected_index = self.console.tabs.titles.index(title)

    def choose_run(self, date):
        (run_id,) = (name for name in self.find("description", "Run").options if date in name)
        self.choose("Run", run_id)

    def edit(self, old, new):
        box = self.find("tooltip", "The text of the file")
        assert box.value.count(old) == 1
        box.value = box.value.replace(old, new)

    def unpause(self, dag_id):
        self.find("tooltip", f"Pause or unpause {dag_id}").value = True

    def mark(self, state):
        self.find("tooltip", "The task's new state").value = state
        self.press("Mark task as")


def signs(sim, shop):
    """The causes that the database and the files show, read without the incident's help."""
    dags, text = sim.db.dags, "".join(file.text for file in sim.files.values())
    loads, builds = (todays_runs(sim, shop, name) for name in (shop.loader, shop.builder))
    green = [run for run in todays_runs(sim, shop, shop.reporter) if run.state == "success"]
    in_green = [(ti.task_id, ti.state) for run in green for ti in run.tasks.values()]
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
        "failure_hidden": ("draw", "failed") in in_green,
        "empty_list": ("attach", "skipped") in in_green,
    }
    return [name for name, seen in found.items() if seen]


def test_without_damage_the_mail_goes_out_on_both_days(airflow):
    for shop in pipelines(airflow, 20):
        sim = shop.installed()
        sim.run_until(shop.now)
        assert (len(shop.mail_times(sim)), signs(sim, shop)) == (1, [])


@each_cause
def test_it_shows_only_its_own_cause_and_waiting_does_not_help(cause, airflow):
    for shop in pipelines(airflow, 5):
        sim = Incident(cause, shop).played()
        assert signs(sim, shop) == [cause.name]
        assert next(iter(sim.db.dags[shop.mailer].runs.values())).state == "success"
        assert not shop.sends_the_next_mail(sim)
        sim.run_until(shop.now + HALF_A_DAY)
        assert not shop.mail_times(sim)


@each_cause
@pytest.mark.parametrize("seed", range(2))
def test_the_steps_on_the_screen_send_the_mail_on_the_same_day(cause, airflow, seed):
    shop = pipelines(airflow, 2)[seed]
    console = IncidentConsole(Incident(cause, shop))
    console.explain()
    learner = Learner(console)
    *steps, last = map(unescape, re.findall("<li.*?>(.*?)</li>", page(console)))
    for step in steps:
        assert "The mail has not gone out." in page(console)
        learner.follow(step)
        assert 'class="bad"' not in console.message.value
    assert last == "Press +1 hour until the mail goes out."
    for _ in range(4):
        learner.press("+1 hour")
    assert f"✓ The mail went out at {shop.today:%a %Y-%m-%d}" in page(console)
    learner.press("Reset")
    assert "The mail has not gone out." in page(console)


@pytest.mark.slow
@each_cause
def test_the_fixes_of_the_other_causes_do_not_fix_it(cause, airflow):
    (shop,) = pipelines(airflow, 1)
    console = IncidentConsole(drawn := Incident(cause, shop))
    learner = Learner(console)
    for other in (other for other in CAUSES if other is not cause):
        with suppress(AssertionError, ValueError):  # a step that finds nothing to fix
            for step in other.fix:
                learner.follow(drawn.worded(step))
        console.sim.run_until(shop.now + timedelta(hours=4))
        assert "✓" not in console.mail.value, other.name
        learner.press("Reset")
        console.open_tab("code")
        for dag_id in console.sim.db.dags:
            learner.choose("DAG", dag_id)
            learner.press("Discard changes")


def test_a_mail_that_is_triggered_by_hand_is_not_called_a_fix(airflow):
    console = IncidentConsole(Incident(CAUSES[0], *pipelines(airflow, 1)))
    for label in ("Trigger", "+1 hour"):
        control(console, label).click()
    assert "The mail went out" in page(console)
    assert "something still needs a fix" in page(console)


@pytest.mark.parametrize("lessons", [12, "10", ["11_sensors", 13]])
def test_what_is_drawn_and_recorded_belongs_to_the_lessons_named(lessons, airflow):
    numbers = {str(each)[:2] for each in (lessons if isinstance(lessons, list) else [lessons])}
    wanted = {cause.recorded_as for cause in CAUSES if cause.lesson[:2] in numbers}
    widget = incident(lessons=lessons, airflow=airflow)
    for _ in wanted:
        assert widget.console.sim.version.name == airflow
        widget.inputs[0].value = widget.served.right
        widget.check.click()
        widget.another.click()
    attempts = workspace().progress.read().attempts
    assert {attempt.name for attempt in attempts} == wanted
    assert {attempt.lesson[:2] for attempt in attempts} == numbers


def test_a_lesson_without_incidents_is_an_error():
    with pytest.raises(AirtimeError, match="Only lessons 10, 11, 12, 13, 15 and 16"):
        incident(lessons=3)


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
    seen = seen.replace(console.mail.value, "")
    for telltale in ('class="aside"', 'class="bad"', "sim.", "behave", "no such pool"):
        assert telltale not in seen
    for tab in ("pools", "assets"):
        assert "<text" not in console.panels[tab].html.value, "Its picture has a verdict."
    assert "The cause:" not in page(widget)
    widget.inputs[0].value = cause.label
    widget.check.click()
    assert "Right." in page(widget)
    assert "The cause:" in page(widget)
    assert widget.console is console
    assert "Log" in console.tabs.titles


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
