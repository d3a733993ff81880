"""The sliders. They write a DAG file, and the diagram is a simulation of that file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

import ipywidgets as w

from airtime.analysis.subject import Subject
from airtime.common import markup
from airtime.common.errors import AirtimeError
from airtime.common.times import When, to_utc
from airtime.loading import edits
from airtime.loading.source import AnySource, DagFile, as_file
from airtime.pictures.picture import Picture, listing
from airtime.pictures.shapes import BLUE, GREY, ORANGE
from airtime.pictures.timeline import PAUSE_MARKS
from airtime.versions import VERSIONS, version_named
from airtime.widgets.base import Html, labelled
from airtime.widgets.explorer import model
from airtime.widgets.explorer.frame import Frame, choice, control_names
from airtime.widgets.explorer.model import NEW_YEAR, POSITIONS
from airtime.widgets.explorer.state import NOT_CRONS, State, check_cron, tidy_cron

CONTROLS = ("schedule", "cron", "catchup", "airflow", "start_date", "unpaused", "now")
ARGUMENTS = ("schedule", "cron", "catchup", "start_date")
SCHEDULES = (
    *('"@hourly"', '"0 */6 * * *"', '"@daily"', '"0 6 * * *"', '"0 6 * * 1-5"'),
    *("timedelta(days=1)", "timedelta(hours=36)", '"@weekly"', '"@monthly"', '"@once"', "None"),
)
CATCHUPS = ("False", "not set", "True")
HANDLES = {"start_date": BLUE, "unpaused": GREY, "now": ORANGE}
SMALL = 2  # controls, at most, in the form for a newcomer
BOTH, LABEL = "both", "70px"


class Explorer(Frame):
    def __init__(
        self,
        subject: Subject,
        controls: Sequence[str],
        airflow: str,
        times: Mapping[str, When | None],
    ) -> None:
        super().__init__()
        version = subject.newest_version(NEW_YEAR)
        sim = subject.deployed(version, NEW_YEAR)
        row = subject.row_in(sim)
        dag = row.dag
        self._original = self.subject = replace(subject, dag_id=row.dag_id)
        has_others = len(subject.loaded(version, NEW_YEAR).defined) > 1
        self._called = f"The DAG {row.dag_id}" if has_others else "It"
        self._call_number, self._zone = edits.call_number(subject.file, dag), dag.zone
        fixed = None if sim.db.start_date_moves(row) else dag.restriction.earliest
        self._first_start = fixed or NEW_YEAR
        self._scale = model.scale_for(dag.timetable, self._first_start, self._first_start)
        self._timetable, self._written_start = dag.timetable, fixed
        self._changed: dict[str, str | None] = {}  # by the controls that have been touched
        self._start, self._schedule_in_words = fixed, dag.timetable.describe()
        at = {"start_date": self._scale.position(self._first_start), "unpaused": 27, "now": 45}
        self._is_small = len(controls) <= SMALL
        about_pausing = {"unpaused", "catchup", "start_date"} & {*controls}
        if self._is_small and not about_pausing:
            at |= {} if times["unpaused"] else {"unpaused": 0, "now": 20}
        at |= {name: self._scale.position(to_utc(when)) for name, when in times.items() if when}
        never_paused = self._is_small and "unpaused" not in controls and not at["unpaused"]
        self._without = PAUSE_MARKS if never_paused else ()
        self.controls = {
            "schedule": self._choice("schedule", SCHEDULES, *edits.SCHEDULE),
            "cron": labelled(
                w.Text,
                "or a cron" if "schedule" in controls else "cron",
                "auto",
                LABEL,
                placeholder="such as 30 7 * * 1,4",
            ),
            "catchup": self._choice("catchup", CATCHUPS, "catchup"),
            "airflow": labelled(
                w.ToggleButtons,
                "Airflow",
                label_width=LABEL,
                options=[*(version.name for version in VERSIONS), BOTH],
                value=airflow,
                style={"button_width": "54px"},
            ),
            **{name: self._slider(name, position) for name, position in at.items()},
        }
        self._readouts = {name: Html().add_class("airtime-readout") for name in at}
        for name, control in self.controls.items():
            self.watch(control, partial(self._moved, name))
        self._arrange(
            [name for name in controls if self._call_number is not None or name not in ARGUMENTS]
        )
        self._paint()

    def _choice(self, label: str, options: Sequence[str], *names: str) -> Any:
        """The slider starts at what the file has, even if that is not one of its usual stops."""
        file = self.subject.file
        written = edits.argument(file, self._call_number, *names)
        code = (
            " ".join(edits.source_of(file, written.value).replace("'", '"').split())
            if written
            else "not set"
        )
        stops = [
            (stop if len(stop) < 22 else "as in the file", stop)
            for stop in dict.fromkeys([*options, code])
        ]
        return choice(label, stops, code, LABEL)

    def _slider(self, label: str, position: int) -> Any:
        slider = labelled(w.IntSlider, label, value=position, max=POSITIONS, readout=False)
        slider.style.handle_color = HANDLES[label].paper
        return slider.add_class("airtime-time")

    def _arrange(self, shown: list[str]) -> None:
        play = w.Play(self.controls["now"].value, max=POSITIONS, interval=350, show_repeat=False)
        w.jslink((play, "value"), (self.controls["now"], "value"))
        choices = [self.controls[name] for name in CONTROLS[:4] if name in shown]
        sliders = [
            w.Box([self.controls[name], readout, *[play] * (name == "now")]).add_class(
                "airtime-timed"
            )
            for name, readout in self._readouts.items()
            if name in shown
        ]
        self.arrange(choices, sliders, self._is_small)
        _set_class(self, "airtime-zoned", self._zone is not UTC)

    def _moved(self, name: str) -> None:
        value = self.controls[name].value
        if name == "cron":
            if self._cron_problem():
                self._paint()
                return
            cron = self._cron()
            code = NOT_CRONS.get(cron, json.dumps(cron))
            name, value = "schedule", code if cron else self.controls["schedule"].value
        elif name == "schedule":
            self.controls["cron"].value = ""
        elif name == "start_date":
            if self._start and value == self._scale.position(self._start):
                return  # the handle has followed its date to a new scale
            self._start = self._time(name)
        if name in ARGUMENTS:
            self._changed[name] = None if value == "not set" else str(value)
            self._rewrite(rescale=name == "schedule")
        self._paint(name)

    def state(self) -> State:
        if problem := self._cron_problem():
            raise problem
        values = {name: control.value for name, control in self.controls.items()}
        start = self._start if self._start != self._written_start else None
        return State(values, self._scale.origin, start)

    def restore(self, state: State) -> None:
        """Nothing moves unless every control can take its value."""
        state.check(self.controls)
        for name in CONTROLS[:4]:
            self.controls[name].value = state.values[name]
        self._scale = model.Scale(state.origin).suited_to(self._timetable)
        self._start = state.start or self._written_start
        if self._start and self._start not in self._scale:
            self._scale = model.scale_for(self._timetable, self._start, self._start)
        self._changed.pop("start_date", None)
        self._changed |= {"start_date": None} if state.start else {}
        self._rewrite(rescale=False)
        for name in ("unpaused", "now"):
            self.controls[name].value = state.values[name]
        self._paint()

    def _cron(self) -> str:
        return tidy_cron(self.controls["cron"].value)

    def _cron_problem(self) -> AirtimeError | None:
        try:
            check_cron(self._cron())
        except AirtimeError as error:
            return error
        return None

    def _rewrite(self, rescale: bool) -> None:
        file, call = self._original.file, self._call_number or 0
        for name, code in self._changed.items():
            if name != "start_date":
                file = model.with_code(file, call, name, code)
        if rescale:
            subject, self._schedule_in_words = replace(self.subject, file=file), ""
            if dag := subject.find(subject.newest_version(NEW_YEAR), NEW_YEAR):
                self._scale = model.scale_for(
                    dag.timetable, self._first_start, self._start or self._first_start
                )
                self._timetable, self._schedule_in_words = dag.timetable, dag.timetable.describe()
        if self._start:
            self.controls["start_date"].value = self._scale.position(self._start)
            if "start_date" in self._changed:
                file = edits.with_start_date(file, call, self._start, self._zone)
        self.subject = replace(self.subject, file=file)

    def _time(self, name: str) -> datetime:
        return self._scale.time(self.controls[name].value)

    def _paint(self, moved: str = "") -> None:
        lines = self._excerpt(self.subject.file).splitlines()
        marked = [n for n, line in enumerate(lines) if moved in ARGUMENTS and moved in line]
        self._code.show(markup.code("\n".join(lines), marked))
        axis = self._scale.axis(self._zone)
        for name, readout in self._readouts.items():
            when = self._start if name == "start_date" else self._time(name)
            text = axis.moment(when) if when else "as in the file"
            if when and not axis.is_long:
                text = f"{when:%a} {text}"
            readout.show(markup.tag("span", text))
        problem = self._cron_problem()
        _set_class(self.controls["schedule"], "airtime-overruled", bool(self._cron()))
        _set_class(self, "airtime-stale", bool(problem))
        if problem:
            self.tell(problem)
        else:
            told = self._schedule_in_words and f"{self._called} runs {self._schedule_in_words}."
            self.message.show(markup.tag("div", told, "muted"))
        self.show_diagram()

    def _excerpt(self, file: DagFile) -> str:
        """The part of the file that is shown: from the DAG, or its start_date, onwards."""
        first = 1
        if self._call_number is not None:
            file = edits.spread_out(file, self._call_number)
            first = edits.dag_calls(file)[self._call_number].lineno
        first = min([first, *(value.lineno for value in edits.shared(file, "start_date"))])
        return "\n".join(file.text.split("\n")[first - 1 :][:60])

    def diagram(self) -> Picture:
        chosen = self.controls["airflow"].value
        versions = [version for version in VERSIONS if chosen in (version.name, BOTH)]
        times = self._time("unpaused"), self._time("now")
        return model.diagram(
            self.subject, versions, self._scale, self._zone, *times, self._is_small, self._without
        )

    def still(self) -> Picture:
        return listing(self._excerpt(self.subject.file)) + self.diagram()

    def tell(self, text: object, kind: str = "aside") -> None:
        """A message takes its room from the code, so that the picture stays where it is."""
        self.message.show(markup.tag("div", text, "airtime-warning"))


def _set_class(widget: Any, name: str, wanted: bool) -> None:
    (widget.add_class if wanted else widget.remove_class)(name)


def explore(
    dag_file: AnySource = model.EXAMPLE,
    *,
    controls: Sequence[str] = CONTROLS,
    airflow: str | float = BOTH,
    unpaused: When | None = None,
    now: When | None = None,
    dag_id: str | None = None,
    config: Mapping[str, object] | None = None,
    variables: Mapping[str, Any] | None = None,
    others: Sequence[AnySource] = (),
) -> Explorer:
    """Sliders over a DAG file. `unpaused` and `now` say where those two sliders start."""
    names = control_names(controls, CONTROLS)
    version = BOTH if airflow == BOTH else version_named(airflow).name
    subject = Subject(as_file(dag_file), dag_id, config, variables, tuple(map(as_file, others)))
    return Explorer(subject, names, version, {"unpaused": unpaused, "now": now})
