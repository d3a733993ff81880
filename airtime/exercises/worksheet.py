"""Questions on paper: a sheet for each seed, and a key with the reasons and the diagrams."""

import inspect
from collections.abc import Sequence

from airtime.common import markup
from airtime.common.errors import AirtimeError
from airtime.common.markup import escape
from airtime.exercises.including import failure
from airtime.exercises.questions import BOXES, Question, Served, shown
from airtime.exercises.workspace import workspace

PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>{style}
<style>
body {{ font: 14px system-ui, sans-serif; max-width: 960px; margin: 1em auto; }}
article {{ display: table; table-layout: fixed; width: 100%; }}
header {{ display: table-header-group; break-inside: avoid; }} /* so it is on every page */
header div {{ display: flex; gap: 2em; justify-content: space-between; padding: 0.5em 0;
  margin-bottom: 0.8em; border-bottom: 1px solid; overflow-wrap: anywhere; }}
.airtime p.good {{ border: 2px solid #000; background: none; }}
.airtime p.bad {{ border-left: 2px dashed #000; background: none; }}
article + article {{ break-before: page; }}
section {{ break-inside: avoid; margin-bottom: 1.4em; }}
.airtime pre {{ font-size: 11.5px; }}
ul {{ list-style: none; padding-left: 0.5em; margin: 0; }}
* {{ print-color-adjust: exact; }}
</style>
<body class="airtime">{body}</body></html>
"""


def worksheet(lessons: Sequence[str], seeds: Sequence[str], key: bool) -> str:
    title = "Airflow worksheet" + ": the key" * key
    catalogue = workspace().catalogue
    questions = [question for lesson in lessons for question in catalogue.questions_of(lesson)]
    name = "" if key else markup.tag("span", f"Name: {'_' * 36}")
    sheets = []
    for seed in seeds:
        head = f"<header><div>{markup.tag('b', f'{title}, for {seed}')}{name}</div></header>"
        sections = (_made(n, question, seed, key) for n, question in enumerate(questions, 1))
        sheets.append(f"<article>{head}{''.join(sections)}</article>")
    return PAGE.format(title=escape(title), style=markup.STYLE, body="".join(sheets))


def _made(number: int, question: Question, seed: str, key: bool) -> str:
    """A teacher's question can fail in any way, and for only some seeds."""
    try:
        return _section(number, question.serve(seed), key)
    except (Exception, SystemExit) as error:
        cause = failure(error, inspect.getfile(question.make))
        raise AirtimeError(
            f"Cannot make the question {question.name} for the seed {seed!r}: {cause}"
        ) from None


def _section(number: int, served: Served, key: bool) -> str:
    variant = served.variant
    name = f", {served.question.name}" if key else ""  # a name can give the answer away
    head = markup.tag("h4", f"{number}. From lesson {served.question.lesson[:2]}{name}")
    question = head + markup.para(variant.text) + markup.code(served.code)
    return f"<section>{question}{_answer(served) if key else _blanks(served)}</section>"


def _blanks(served: Served) -> str:
    sketch = blank.html() if (blank := served.variant.picture.blank) else ""
    if served.form in BOXES:
        return sketch + markup.para(f"{BOXES[served.form][0]}: {'_' * 30}")
    options = [shown(option) for option in served.variant.among] or served.options
    sign, how = ("☐", "Tick all that apply:") if served.form == "pick" else ("○", "Tick one:")
    items = "".join(markup.tag("li", f"{sign} {option}") for option in options)
    return f"{sketch}{markup.para(how, 'muted')}<ul>{items}</ul>"


def _answer(served: Served) -> str:
    wrong = (
        markup.para(f"✗ Wrong: {answer}. “{mistake.belief}” {mistake.truth}", "bad")
        for answer, mistake in served.wrong.items()
    )
    right = markup.para(
        f"✓ Right: {served.right.removesuffix('.')}. {served.variant.reason}", "good"
    )
    return right + served.variant.picture.html() + "".join(wrong)
