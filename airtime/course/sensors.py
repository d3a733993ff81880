"""The exercises of lesson 11."""

from airtime.exercises.catalogue import Lesson

LESSON = Lesson("11_sensors")
