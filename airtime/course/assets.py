"""The exercises of lesson 13."""

from airtime.exercises.catalogue import Lesson

LESSON = Lesson("13_assets")
