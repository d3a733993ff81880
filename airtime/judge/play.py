"""A simulation that is being taken through a story."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from airtime.common.errors import Refused
from airtime.common.times import whole
from airtime.simulation.door import Simulation


class Scene(NamedTuple):
    """What happens next in a story. It opens the sentence on any difference that follows."""

    text: str  # such as "When load fails"
    since: datetime | None = None  # if it has already begun


class Event(NamedTuple):
    at: datetime
    act: Callable[[Simulation], object] | None = None
    scene: str | None = None  # None if the scene goes on


@dataclass
class Play:
    sim: Simulation
    scenes: list[tuple[datetime, str]] = field(default_factory=list)

    def begin(self, scene: Scene) -> None:
        self.scenes.append((whole(scene.since or self.sim.now), scene.text))

    def follow(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.at > self.sim.now:
                self.sim.run_until(event.at)
            if event.scene is not None:
                self.begin(Scene(event.scene))
            if event.act:
                event.act(self.sim)

    def scene_at(self, when: datetime) -> str:
        return next((scene for start, scene in reversed(self.scenes) if start <= when), "")


def update_asset(sim: Simulation, uri: str) -> None:
    """If no DAG names the asset, the update reaches nobody. The work that is lost shows that."""
    with suppress(Refused):
        sim.update_asset(uri)
