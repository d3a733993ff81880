"""The chart of a class's first answers."""

from collections.abc import Mapping

from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from airtime.exercises.misconceptions import Misconception
from airtime.pictures.canvas import Sheet
from airtime.pictures.shapes import GREEN, GREY, RED, fit

MOST = 12  # misconceptions


def chart(
    answers: DataFrame, misconceptions: DataFrame, known: Mapping[str, Misconception]
) -> Sheet:
    named = answers.misconception != ""
    kinds = {"right": answers.right, "a known misconception": named}
    kinds["another answer, or none"] = ~answers.right & ~named
    counts = DataFrame(kinds).groupby(answers.lesson.str[:2] + " " + answers.question).sum()
    top = misconceptions.head(MOST)
    heights = [len(counts) + 3, len(top) + 2]
    figure = Sheet((9, 0.24 * sum(heights) + 0.6), layout="constrained")
    above, below = figure.subplots(2, height_ratios=heights)
    for kind, ink, hatch in zip(kinds, (GREEN, RED, GREY), ("", "///", ".."), strict=True):
        left = counts.cumsum(axis=1)[kind] - counts[kind]
        style = {"color": ink.paper, "hatch": hatch, "edgecolor": "white", "label": kind}
        above.barh(range(len(counts)), counts[kind], left=left, **style)
    below.barh(range(len(top)), top.learners, color=RED.paper)
    beliefs = [known[name].belief if name in known else name for name in top.misconception]
    for axes, labels, title in (
        (above, counts.index, "First answers, by question"),
        (below, beliefs, "Learners, by misconception"),
    ):
        axes.set_yticks(
            range(len(labels)), [fit(label, 470) for label in labels], parse_math=False, size=9
        )
        axes.set_ylim(len(labels) - 0.4, -0.6)
        axes.set_title(title, loc="left", weight="bold", size=11)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=3, frameon=False, fontsize=9)
    return figure
