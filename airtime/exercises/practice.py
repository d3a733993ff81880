"""Which question a learner should practise next."""

from collections.abc import Sequence

from airtime.exercises.dice import Dice
from airtime.exercises.handin import Attempt
from airtime.exercises.questions import Question

WRONG, RELATED, UNSEEN = 16, 6, 2  # how much more often such a question comes than one done right


def to_practise(questions: Sequence[Question], attempts: Sequence[Attempt]) -> Question:
    """Most often one that tests a misconception which the learner has shown, and not yet undone."""
    asked = [attempt for attempt in attempts if attempt.kind != "challenge"]
    latest = {attempt.name: attempt for attempt in asked}
    held = {attempt.misconception for attempt in latest.values() if attempt.misconception}

    def weight(question: Question) -> int:
        last = latest.get(question.name)
        if last and not last.right:
            return WRONG
        return RELATED if held and held & question.misconceptions else 1 if last else UNSEEN

    others = [
        other for other in questions if not asked or other.name != asked[-1].name
    ] or questions
    dice = Dice(*(attempt.id for attempt in asked[-1:]))
    return dice.pick([question for question in others for _ in range(weight(question))])
