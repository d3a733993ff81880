"""The exercises of lesson 12."""

from airtime.exercises.catalogue import Lesson

LESSON = Lesson("12_stuck_tasks")
