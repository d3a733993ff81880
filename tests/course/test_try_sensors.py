"""Each step that lesson 11 says to try."""

import re

from controls import control, page
from lessons import widget

LESSON = "11_sensors"


def successes(explorer):
    """For each version, in how many runs the sensor succeeded."""
    return list(map(int, re.findall(r"succeeded in (\d+) of", str(explorer.diagram()))))


def test_only_a_delta_of_one_hour_finds_the_load():
    explorer = widget(LESSON, "airtime.explore_sensor(")
    assert successes(explorer) == [0]
    control(explorer, "execution_delta").label = "1 hour"
    assert successes(explorer) == [3]
    control(explorer, "execution_delta").label = "-1 hour"
    assert successes(explorer) == [0]
    assert "looks for load dated Jan 4 04:00" in page(explorer)


def test_a_delta_fits_one_pair_of_schedules():
    explorer = widget(LESSON, "airtime.explore_sensor(", nth=1)
    assert successes(explorer) == [2, 3]
    control(explorer, "load's schedule").label = "0 0 * * *"
    assert successes(explorer) == [0, 0]
    control(explorer, "execution_delta").label = "3 hours"
    assert successes(explorer) == [2, 3]
    control(explorer, "load's schedule").label = "0 */6 * * *"
    assert successes(explorer) == [2, 3]
    # Both sensors ran on 4 January. On 2.11, this load ran on 3 January at 06:00.
    found = re.findall(r"load dated ([^,]+), and finds it", str(explorer.diagram()))
    assert found == ["Jan 3 00:00", "Jan 4 00:00"]
