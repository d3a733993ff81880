"""The console of an incident. It explains nothing until the learner has named a cause."""

from airtime.common import markup, words
from airtime.course.incidents import Incident
from airtime.widgets.base import Html
from airtime.widgets.console.base import Code
from airtime.widgets.console.widget import Console

PANELS = ("dags", "grid", "graph", "browse", "pools", "assets", "code", "gantt", "log")
CONTROLS = ("clear", "mark", "trigger")
EXPLAINING_TABS = ("gantt", "log")  # they tell who did what, and why each task waits
LAST_STEP = "Press +1 hour until the mail goes out."


class IncidentConsole(Console):
    explains = False

    def __init__(self, incident: Incident) -> None:
        self._incident, self._steps, self.mail = incident, Html(), Html()
        super().__init__(incident.played(), [*PANELS, *CONTROLS], above=[self._steps, self.mail])
        self.dag.value = incident.pipeline.mailer
        self.message.remove_class("airtime-last-step")
        self.message.show("")
        self.sim.watchers.append(self.guarded(self._report_mail))
        self._report_mail()

    def explain(self) -> None:
        """Show the steps of the fix, and the explanations. What the learner has done stays."""
        self.explains, incident = True, self._incident
        steps = [*map(incident.worded, incident.cause.fix), LAST_STEP]
        self._steps.show(
            markup.para("To fix it, press Reset if you have changed anything. Then:")
            + f"<ol>{''.join(markup.tag('li', step) for step in steps)}</ol>"
        )
        self.paint()

    def _shows(self, name: str) -> bool:
        return self.explains or name not in EXPLAINING_TABS

    def _receipt(self, steps_before: int, code: Code | None) -> str:
        """No cell can reach this simulation, so there is no line of Python."""
        calls = self.sim.calls[steps_before:]
        acted = any(call.method != "run_until" for call in calls)
        return markup.para("Done. Let time pass to see what happens next." * acted, "muted")

    def _report_mail(self) -> None:
        """A mail that was forced out by hand is not a fix, so the next day is played too."""
        shop = self._incident.pipeline
        times = shop.mail_times(self.sim)
        if not times:
            self.mail.show(markup.para("The mail has not gone out.", "bad"))
            return
        sent = f"The mail went out at {words.stamp(times[0])}."
        if shop.sends_the_next_mail(self.sim):
            self.mail.show(markup.para(f"✓ {sent} The next day's mail will go out too.", "good"))
        else:
            still = "But the next day's mail will not, so something still needs a fix."
            self.mail.show(markup.para(f"{sent} {still}", "bad"))
