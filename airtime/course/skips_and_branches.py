"""The exercises of lesson 10."""

from airtime.exercises.catalogue import Lesson

LESSON = Lesson("10_skips_and_branches")
