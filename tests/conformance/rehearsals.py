"""Write the scenarios of changes/: an edit to a running DAG, and the same with compare's remedy.

python rehearsals.py
"""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import airtime

FOLDER = Path(__file__).with_name("changes")
CONFIG = {"scheduler.create_cron_data_intervals": True}
AT = datetime(2024, 1, 10, 8, 30, tzinfo=UTC)
CHANGES = {  # version, old schedule, new schedule, catchup, days to play on each side
    "later-in-the-day": ("2.11", "0 2 * * *", "0 6 * * *", False, 3),
    "earlier-in-the-day": ("2.11", "0 6 * * *", "0 2 * * *", True, 3),
    "daily-to-six-hourly": ("2.11", "0 0 * * *", "0 */6 * * *", False, 2),
    "six-hourly-to-daily": ("2.11", "0 */6 * * *", "0 0 * * *", True, 2),
    "daily-to-weekly": ("2.11", "0 0 * * *", "0 0 * * 1", False, 15),
    "weekly-to-daily": ("2.11", "0 0 * * 0", "0 0 * * *", False, 11),
    "morning-to-evening": ("3.3", "0 2 * * *", "0 18 * * *", True, 3),
    "evening-to-morning": ("3.3", "0 18 * * *", "0 2 * * *", False, 3),
    "daily-to-three-hourly": ("3.3", "0 0 * * *", "0 */3 * * *", False, 2),
    "eight-hourly-to-daily": ("3.3", "0 */8 * * *", "0 0 * * *", False, 3),
    "daily-to-mondays": ("3.3", "0 0 * * *", "0 0 * * 1", True, 15),
    "sundays-to-daily": ("3.3", "0 0 * * 0", "0 0 * * *", False, 11),
}


def source(name, schedule):
    *_, catchup, days = CHANGES[name]
    start = AT - timedelta(days=days + 1)
    return (
        "from datetime import datetime\nfrom airflow import DAG\n"
        "from airflow.operators.empty import EmptyOperator\n\n"
        f'with DAG("orders", start_date=datetime({start.year}, {start.month}, {start.day}), '
        f'schedule="{schedule}", catchup={catchup}):\n    EmptyOperator(task_id="load")\n'
    )


def compared(name):
    version, old, new, *_ = CHANGES[name]
    return airtime.compare(source(name, old), source(name, new), AT, version, config=CONFIG).data()


def remedies(name):
    """By the name of the scenario that plays each."""
    said = compared(name)
    offered = filter(None, [said["remedy"], *said["other_remedies"]])
    return {f"{name}-{remedy['kind']}": remedy for remedy in offered}


def scenario(name, remedy=None):
    version, old, new, _, days = CHANGES[name]
    kind = remedy and remedy["kind"]
    at = remedy["at"] if kind == "deploy_at" else AT.isoformat()
    steps = [
        f"do = \"deploy\"\nfile = \"orders.py\"\nsource = '''\n{source(name, old)}'''",
        'do = "unpause"\ndag = "orders"',
        f'do = "advance"\nto = {at}',
        f"do = \"deploy\"\nfile = \"orders.py\"\nsource = '''\n{source(name, new)}'''",
    ]
    if kind == "backfill":
        dates = f"from = {remedy['start']}\nto = {remedy['end']}"
        steps += [f'do = "advance"\nto = {remedy["at"]}'] * (remedy["at"] != at)
        steps += [f'do = "backfill"\ndag = "orders"\n{dates}']
    steps.append(f'do = "advance"\nto = {(AT + timedelta(days=days)).isoformat()}')
    about = f"The schedule goes from {old} to {new}{', with the remedy' * bool(remedy)}."
    head = (
        f"about = {json.dumps(about)}\nairflow = [{json.dumps(version)}]\n"
        f"now = {(AT - timedelta(days=days)).isoformat()}\n\n"
        '[config]\n"scheduler.create_cron_data_intervals" = true'
    )
    return "\n\n[[steps]]\n".join([head, *steps]) + "\n"


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in CHANGES:
        (FOLDER / f"{name}.toml").write_text(scenario(name), encoding="utf-8")
        for title, remedy in remedies(name).items():
            (FOLDER / f"{title}.toml").write_text(scenario(name, remedy), encoding="utf-8")
