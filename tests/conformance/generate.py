"""Write random scenarios for the recorder to play. They mix timing, edits and approvals."""

from __future__ import annotations

import argparse
from pathlib import Path

from stories.mixed import MixedStory
from stories.tasks import TasksStory
from stories.waiting import WaitingStory

STORIES = {"mixed": MixedStory, "waiting": WaitingStory, "tasks": TasksStory}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    kinds = parser.add_mutually_exclusive_group()
    for name, mixes in (
        ("waiting", "sensors, pools, assets, triggered DAGs and skips"),
        ("tasks", "retries, teardowns, conf, XCom, branches and mapping"),
    ):
        kinds.add_argument(
            f"--{name}", dest="kind", action="store_const", const=name, help=f"mix {mixes} instead"
        )
    args = parser.parse_args()
    name = args.kind or "mixed"
    story = STORIES[name]
    args.folder.mkdir(parents=True, exist_ok=True)
    for seed in range(args.first_seed, args.first_seed + args.count):
        (args.folder / f"{name}-{seed:04}.toml").write_text(story(seed).toml(), encoding="utf-8")


if __name__ == "__main__":
    main()
