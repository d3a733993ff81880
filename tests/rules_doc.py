"""docs/rules.md, made from the rules. `python tests/rules_doc.py` writes it."""

from pathlib import Path

from airtime.analysis.rules import RULES
from airtime.analysis.rules.ignoring import RETIRED

PAGE = Path(__file__).parents[1] / "docs" / "rules.md"
TOP = """\
<!-- Made from airtime/analysis/rules/ by `python tests/rules_doc.py`. -->

# The rules of `airtime explain`

An `error` or a `warning` means that some work will fail, be lost, be repeated or change, or could
not be checked. Everything else is a `note`. The table has the worst severity that each rule gives.
`airtime rule CODE` prints one rule.

The tests run each example as `dags/dag.py`, on 1 March 2024, and on Airflow 3.3 unless it says
otherwise. The examples leave out the usual imports, and `START = datetime(2024, 1, 1)`.
A line such as `# file: sales.py` starts another file.

| code | severity | what it finds |
| --- | --- | --- |
"""


def shown(title, example):
    options = f", with `{example.options}`" if example.options else ""
    return f"{title}{options}:\n\n```py\n{example.code}\n```\n"


def page():
    rules = [RULES[code] for code in sorted(RULES)]
    rows = [
        f"| [`{r.code}`](#{r.code}) | {r.severity} | {r.about.splitlines()[0]} |\n" for r in rules
    ]
    retired = ", ".join(
        f"`{old}`" + (f" (it now means `{new}`)" if new else "") for old, new in RETIRED.items()
    )
    sections = [
        f"## {r.code}\n\n{r.about}\n\n{shown('Example', r.example)}\n{shown('Instead', r.instead)}"
        for r in rules
    ]
    note = f"These codes are retired, and you may still ignore them: {retired}.\n"
    return "\n".join([TOP + "".join(rows), note, *sections])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
