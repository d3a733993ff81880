"""Each step that lesson 10 says to try."""

import re

from controls import control, page
from lessons import widget


def choose_run(console, day):
    control(console, "Run").value = f"scheduled__{day}T00:00:00+00:00"


def click_last_square(console, task_id):
    """In a browser, a click types the square's name into a hidden box."""
    squares = re.findall(rf'data-pick="(\d+:{task_id})"', page(console))
    console.panels["grid"].pick.value = squares[-1]


def test_only_the_newest_run_and_a_manual_one_mail_again():
    console = widget("10_skips_and_branches", "airtime.console(")
    choose_run(console, "2024-01-01")
    control(console, "Clear run").click()
    assert "load: 5 success" not in page(console)
    control(console, "+1 hour").click()
    assert "load: 5 success" in page(console)
    assert "mail: 4 skipped, 1 success" in page(console)

    choose_run(console, "2024-01-05")
    control(console, "Clear run").click()
    control(console, "+1 hour").click()
    click_last_square(console, "mail")
    assert "mail: 4 skipped, 1 success" in page(console)
    assert "try 2 of mail" in page(console)

    control(console, "Trigger").click()
    control(console, "+1 hour").click()
    assert "6 runs" in page(console)
    assert "mail: 4 skipped, 2 success" in page(console)
    assert "code is not run" not in page(console)
