"""A mutant of a solution passes only if it does the same work, or for a reason that is listed."""

import re
from contextlib import suppress

import pytest
from mutants import mutants

from airtime import Simulation
from airtime.common.errors import Refused
from airtime.common.times import DAY
from airtime.course.contents import new_catalogue
from airtime.loading.source import as_file

REPAIRS = new_catalogue().challenges
HARMLESS = r"command: .*cd /data|extra: an (echo|empty task) alone"

# What a brief leaves free, and the mutants that make use of it
DAG_ID = r'ids: \s*"new_'
TASK_ID = r'ids: task_id=f?"new_'
RETRIES = r"rule: .* retries=2"
FIRST_DAY = r"setting: start_date=(pendulum\.)?datetime\((2023|2024, 2|2024, 1, 2)$"
CATCHUP = r"setting: catchup=True"
HOUR = r'setting: schedule="1 0 \* \* \*'
ORDER = r"rule: '(load|review|notify)' has depends_on_past"  # it waits for a failure's clear
NOTIFY = r"arrow: .*(<<|;) notify|rule: 'notify' has trigger_rule"  # it need not wait
QUEUEING = r"setting: max_active_runs=1|extra: an echo"  # the next load starts later
ANY = [DAG_ID, TASK_ID, RETRIES]
REASONS = {
    "half_past_six": [*ANY, FIRST_DAY, CATCHUP],
    "every_day_once": [*ANY, r"clock: .*--from \{\{ logical_date \| ts"],  # that day's midnight
    "gentle_catchup": [*ANY, HOUR, ORDER, QUEUEING],
    "same_on_both": [TASK_ID, RETRIES, ORDER],
    "berlin_report": [*ANY, FIRST_DAY],
    "rename_without_a_flood": [*ANY, ORDER, QUEUEING],
    "safe_to_rerun": [*ANY, FIRST_DAY, ORDER],
    "silence_means_no": [DAG_ID, RETRIES, FIRST_DAY, HOUR, NOTIFY, ORDER],
    "after_the_upload": [],
    "fridays_report": [*ANY, FIRST_DAY],
    "first_monday": [*ANY, FIRST_DAY, CATCHUP],
    "green_and_empty": [*ANY, HOUR, ORDER],
    "every_report_one_mail": [RETRIES, r"rule: 'choose' has depends_on_past"],  # it only queues
    "report_after_the_load": [*ANY, FIRST_DAY],
    "room_for_the_load": [*ANY, FIRST_DAY, r"setting: poke_interval=360"],  # within ten minutes
    "always_a_fresh_report": [RETRIES, r"extra: a purge"],  # the brief allows new tasks
    "through_both_changes": [TASK_ID, RETRIES, ORDER],
    "red_when_it_fails": [],
    "one_copy_for_each_shop": [],
}


def commands_run(repair, text):
    """From the task instances' own rows, and through other troubles than the judge's."""
    found = []
    for version in repair.airflow:
        sim = Simulation(version, repair.now, say=lambda _: None)
        list(repair.story(sim, as_file(text, repair.starter.name)) or ())
        sim.stop_scheduler()
        sim.run_until(sim.now + 2.9 * DAY)
        sim.start_scheduler()
        found += rows(sim)
        for task in sorted({row[:2] for row in found}):
            script = sim.scripts[task]._asdict() if task in sim.scripts else {}
            sim.behave(*task, **script | {"fails": 100})
            sim.run_until(sim.now + 3 * DAY)
            sim.behave(*task, **script)
        sim.run_until(sim.now + 35 * DAY)
        found += rows(sim)
        for dag_id in sim.db.dags:
            with suppress(Refused):
                sim.clear(dag_id, -2)
        sim.run_until(sim.now + DAY)
        found += rows(sim)
    return found


def rows(sim):
    return sorted(
        (dag_id, task_id, ti.rendered.removeprefix("cd /data && "), ti.state, f"{ti.start_date:%c}")
        for ti in sim.db.all_tasks()
        for dag_id, _, task_id in [ti.key()]
        if ti.rendered not in (None, "echo done", "true")
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", REPAIRS)
def test_a_mutant_passes_only_if_it_does_the_same_work(name):
    repair, changed = REPAIRS[name], list(mutants(REPAIRS[name].solution.text))
    verdicts = [(mutant, text, repair.check(text)) for mutant, text in changed]
    passed = [(mutant, text) for mutant, text, verdict in verdicts if verdict]
    wanted = commands_run(repair, repair.solution)
    assert wanted
    unexplained = [
        mutant
        for mutant, text in passed
        if not any(re.match(reason, mutant) for reason in REASONS[name])
        and commands_run(repair, text) != wanted
    ]
    unused = [it for it in REASONS[name] if not any(re.match(it, mutant) for mutant, _ in passed)]
    refused = [mutant for mutant, _, it in verdicts if re.match(HARMLESS, mutant) and not it]
    assert (unexplained, unused, refused) == ([], [], [])
    assert len(passed) < len(changed) / 2
