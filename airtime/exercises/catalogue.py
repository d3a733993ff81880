"""The lessons of a course, and every exercise that can be asked for by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from airtime.common.errors import one_of
from airtime.exercises.challenges import Challenge
from airtime.exercises.misconceptions import Misconception
from airtime.exercises.questions import Question


@dataclass
class Lesson:
    """The exercises that come with one notebook."""

    name: str  # the notebook's, which begins with two digits
    questions: list[Question] = field(default_factory=list)
    challenges: list[Challenge] = field(default_factory=list)

    def add_question(self, question: Question) -> Question:
        self.questions.append(question)
        return question

    def add_challenge(self, challenge: Challenge) -> Challenge:
        self.challenges.append(challenge)
        return challenge


class Catalogue:
    """It starts with the course's exercises. One that is added replaces any of the same name."""

    def __init__(
        self, lessons: Sequence[Lesson], misconceptions: Mapping[str, Misconception]
    ) -> None:
        self.lessons = tuple(lesson.name for lesson in lessons)
        self.misconceptions = dict(misconceptions)
        self.questions: dict[str, Question] = {}
        self.challenges: dict[str, Challenge] = {}
        for lesson in lessons:
            for question in lesson.questions:
                self.add_question(replace(question, built_in=True))
            for challenge in lesson.challenges:
                self.add_challenge(challenge)

    def add_question(self, question: Question) -> Question:
        """Returns it as it is kept: able to look up the course's misconceptions by name."""
        self.questions[question.name] = replace(question, known=self.misconceptions)
        return self.questions[question.name]

    def add_challenge(self, challenge: Challenge) -> Challenge:
        self.challenges[challenge.name] = challenge
        return challenge

    def question_named(self, name: str) -> Question:
        return self.questions[one_of("question", name, self.questions)]

    def challenge_named(self, name: str) -> Challenge:
        return self.challenges[one_of("challenge", name, self.challenges)]

    def lesson_named(self, name: object) -> str:
        """From a lesson's number, with or without a leading zero, or its notebook's name."""
        text = str(name).strip().removesuffix(".ipynb")
        numbered = {lesson[:2]: lesson for lesson in self.lessons}
        return numbered.get(text.zfill(2)) or one_of("lesson", text, self.lessons)

    def questions_of(self, lesson: str) -> list[Question]:
        return [question for question in self.questions.values() if question.lesson == lesson]

    def challenges_of(self, lesson: str) -> list[Challenge]:
        return [challenge for challenge in self.challenges.values() if challenge.lesson == lesson]
