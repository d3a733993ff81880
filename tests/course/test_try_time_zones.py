"""Each step that lesson 04 says to try."""

import re

from controls import inside
from ipywidgets import Text
from lessons import widget


def test_half_past_two_becomes_half_past_three_only_on_the_short_sunday():
    explorer = widget("04_time_zones", "airtime.explore(")
    (box,) = [part for part in inside(explorer) if isinstance(part, Text)]
    box.value = "30 2 * * *"
    starts = re.findall(r"✓ [^(]+\((\w+ \d\d:\d\d)", str(explorer.diagram()))
    assert starts == ["Thu 02:30", "Fri 02:30", "Sat 02:30", "Sun 03:30", "Mon 02:30"]
