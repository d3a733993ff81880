"""A complaint and a console. The learner names the cause."""

from collections import Counter

from airtime.common import markup
from airtime.course.incidents import CAUSES, HINTS, Incident
from airtime.exercises.handin import HandIn
from airtime.exercises.questions import Question, Served, Variant
from airtime.exercises.workspace import workspace
from airtime.pictures.picture import Picture, heading, paragraph
from airtime.widgets.base import Html
from airtime.widgets.console.widget import TABS
from airtime.widgets.incident_console import IncidentConsole, LooseConsole
from airtime.widgets.question import Quiz, fresh_seeds

ASKED = "What is the root cause? Look around, and try what you like: Reset takes it back."
EXPLAINED = "Here is the same console with its explanations, and the log of what happened."


class Diagnosis(Quiz):
    check_label = "Check my diagnosis"
    unanswered = "Choose a cause first."

    def _present(self, learner: HandIn, seed: str) -> Served:
        incident = self.incident = Incident.drawn(seed)
        self._text.show(markup.tag("h4", "Incident") + markup.para(incident.complaint))
        self.console = IncidentConsole(incident.played())
        self.console.dag.value = incident.pipeline.mailer
        asked = Html()
        asked.show(markup.para(ASKED))
        self._exhibit.children = [self.console, asked]
        self._sequel.children = []
        cause = incident.cause
        variant = Variant(incident.complaint, "", cause.label, {}, incident.story, paragraph(""))
        question = Question(cause.recorded_as, cause.lesson, HINTS, lambda _: variant)
        return Served(question, variant, cause.label, {}, [other.label for other in CAUSES])

    def _practice_seed(self, learner: HandIn) -> str:
        """One whose cause this learner has met least often."""
        met = Counter(attempt.name for attempt in learner.attempts)
        fewest = min(met[cause.recorded_as] for cause in CAUSES)
        causes = ((seed, Incident.drawn(seed).cause) for seed in fresh_seeds(learner))
        return next(seed for seed, cause in causes if met[cause.recorded_as] == fewest)

    def _explain(self, answer: str) -> None:
        cause = self.incident.cause
        said = [
            markup.para(f"If that were the cause, you would see that {other.sign}.")
            for other in CAUSES
            if other.label == answer and other is not cause
        ]
        said += [
            markup.para(f"The cause: {cause.label} {self.incident.story}", "aside"),
            markup.para(f"Lesson {cause.lesson[:2]} is about this. {EXPLAINED}", "muted"),
        ]
        self._reveal.show("".join(said))
        tabs = [tab for tab in TABS if tab not in ("dags", "required_actions")]
        explained = LooseConsole(self.incident.played(), tabs)
        explained.dag.value = self.incident.pipeline.builder
        self._sequel.children = [explained]

    def still(self) -> Picture:
        options = "\n".join(f"○ {option}" for option in self.served.options)
        return (
            heading("Incident", self.incident.complaint)
            + self.console.still()
            + paragraph(f"{ASKED}\n{options}")
        )


def incident(seed: object = None) -> Diagnosis:
    """The cause, names and times come from `seed`, or else from the name in airtime.progress()."""
    return Diagnosis(workspace().progress, "question", None if seed is None else str(seed))
