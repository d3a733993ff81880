"""Two files do the same job if, through the same awkward story, the same work is done.

- `work` reads off what was done: each try, with its command, its time and its outcome.
- `copies` gives the copies of a mapped task, whose work is the task's.
- `story` plans the late starts, outages, failures and clears that every file goes through.
- `free` is what may differ, and `differences` finds all else that does.
- `sentences` puts a difference into words, and `judging` joins these parts.
- `what_if` judges other dates, or another Airflow, for the same tasks.
"""

from airtime.judge.differences import Difference, Kind
from airtime.judge.free import Free
from airtime.judge.judging import Comparison, Judge
from airtime.judge.play import Play, Scene
from airtime.judge.work import Work, work_in

__all__ = ["Comparison", "Difference", "Free", "Judge", "Kind", "Play", "Scene", "Work", "work_in"]
