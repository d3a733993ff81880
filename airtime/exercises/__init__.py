"""Questions, challenges and what learners made of them. These names are for writing your own."""

from airtime.exercises.decorators import question, repair
from airtime.exercises.dice import Dice
from airtime.exercises.misconceptions import Misconception
from airtime.exercises.questions import Variant

__all__ = ["Dice", "Misconception", "Variant", "question", "repair"]
