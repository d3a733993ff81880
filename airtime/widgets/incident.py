"""A complaint and a console. The learner names the cause, and then fixes it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from airtime.common import markup, words
from airtime.common.errors import AirtimeError
from airtime.course.incidents import CAUSES, HINTS, Cause, Incident
from airtime.exercises.handin import HandIn
from airtime.exercises.questions import Question, Served, Variant
from airtime.exercises.workspace import workspace
from airtime.pictures.picture import Picture, heading, paragraph
from airtime.versions import version_named
from airtime.widgets.base import Html
from airtime.widgets.incident_console import IncidentConsole
from airtime.widgets.question import Quiz, fresh_seeds

ASKED = "What is the root cause? You can try anything in the console: Reset undoes it all."
FIX_IT = "Now fix it in the console above. The steps are at its top."


class Diagnosis(Quiz):
    check_label = "Check my diagnosis"
    unanswered = "Choose a cause first."

    def __init__(self, causes: Sequence[Cause], airflow: str | None, seed: str | None) -> None:
        """Each incident has one of `causes`. The learner still chooses among all the causes."""
        self._causes, self._airflow = causes, airflow
        super().__init__(workspace().progress, "question", seed)

    def _present(self, learner: HandIn, seed: str) -> Served:
        incident = self.incident = Incident.drawn(seed, self._causes, self._airflow)
        self._text.show(markup.tag("h4", "Incident") + markup.para(incident.complaint))
        self.console = IncidentConsole(incident)
        asked = Html()
        asked.show(markup.para(ASKED))
        self._exhibit.children = [self.console, asked]
        cause, story = incident.cause, incident.worded(incident.cause.story)
        variant = Variant(incident.complaint, "", cause.label, {}, story, paragraph(""))
        question = Question(cause.recorded_as, cause.lesson, HINTS, lambda _: variant)
        return Served(question, variant, cause.label, {}, [other.label for other in CAUSES])

    def _practice_seed(self, learner: HandIn) -> str:
        """One whose cause this learner has met least often."""
        met = Counter(attempt.name for attempt in learner.attempts)
        fewest = min(met[cause.recorded_as] for cause in self._causes)
        causes = ((seed, Incident.drawn(seed, self._causes).cause) for seed in fresh_seeds(learner))
        return next(seed for seed, cause in causes if met[cause.recorded_as] == fewest)

    def _explain(self, answer: str) -> None:
        cause, worded = self.incident.cause, self.incident.worded
        said = [
            markup.para(f"If that were the cause, {worded(other.sign)}.")
            for other in CAUSES
            if other.label == answer and other is not cause
        ]
        said += [
            markup.para(f"The cause: {cause.label} {worded(cause.story)}", "aside"),
            markup.para(f"Lesson {cause.lesson[:2]} is about this. {FIX_IT}"),
        ]
        self._reveal.show("".join(said))
        self.console.explain()

    def still(self) -> Picture:
        options = "\n".join(f"○ {option}" for option in self.served.options)
        return (
            heading("Incident", self.incident.complaint)
            + self.console.still()
            + paragraph(f"{ASKED}\n{options}")
        )


def incident(
    seed: object = None,
    lessons: Iterable[str | int] | str | int | None = None,
    airflow: str | float | None = None,
) -> Diagnosis:
    """The cause, names and times come from `seed`, or else from the name in airtime.progress().

    `lessons` keeps to the causes that those lessons teach, and `airflow` sets the version.
    """
    given = [lessons] if isinstance(lessons, str | int) else lessons or ()
    named = set(map(workspace().catalogue.lesson_named, given))
    causes = [cause for cause in CAUSES if cause.lesson in named or not named]
    if not causes:
        numbers = words.listing(sorted({cause.lesson[:2] for cause in CAUSES}))
        raise AirtimeError(f"Only lessons {numbers} have incidents.")
    version = None if airflow is None else version_named(airflow).name
    return Diagnosis(causes, version, None if seed is None else str(seed))
