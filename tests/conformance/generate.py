"""Write random scenarios for the recorder to play. They mix timing, edits and approvals."""

from __future__ import annotations

import argparse
from pathlib import Path

from stories.mixed import MixedStory
from stories.waiting import WaitingStory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument(
        "--waiting",
        action="store_true",
        help="mix sensors, pools, assets, triggered DAGs and skips instead",
    )
    args = parser.parse_args()
    name, story = ("waiting", WaitingStory) if args.waiting else ("mixed", MixedStory)
    args.folder.mkdir(parents=True, exist_ok=True)
    for seed in range(args.first_seed, args.first_seed + args.count):
        (args.folder / f"{name}-{seed:04}.toml").write_text(story(seed).toml(), encoding="utf-8")


if __name__ == "__main__":
    main()
