"""The rules of `explain`, and their findings. registry.py says how a rule is written."""

from airtime.analysis.rules import (  # noqa: F401  (importing a module registers its rules)
    files,
    links,
    schedules,
    sensors,
    tasks,
    templates,
    upgrade,
    upgrade_work,
)
from airtime.analysis.rules.applying import findings
from airtime.analysis.rules.ignoring import known_codes
from airtime.analysis.rules.registry import RULES

__all__ = ["RULES", "findings", "known_codes"]
