"""The `airtime` command."""

import io
import json
import os
import re
import sys
from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NoReturn

from airtime import launcher, options, terminal
from airtime.analysis import github, rules
from airtime.analysis.compare.report import compare
from airtime.analysis.explaining import explain
from airtime.analysis.findings import SEVERITIES
from airtime.analysis.report import Report
from airtime.analysis.upgrade.patch import RENAMES
from airtime.common import words
from airtime.common.errors import AirtimeError, one_of, suggest
from airtime.common.files import write_whole
from airtime.course.lessons import LESSONS
from airtime.exercises.including import include
from airtime.exercises.worksheet import worksheet
from airtime.exercises.workspace import workspace

IN_QUOTES = 'Write NAME=value as one word, in quotes if it has a space: --var "name=two words".'
CLOSED_PIPE = 141  # the exit code that a shell gives to any program whose reader has gone


class SecretsParser(ArgumentParser):
    """For a command that is given passwords. It does not repeat a word that it cannot place."""

    def error(self, message: str) -> NoReturn:
        kind, _, rest = message.partition(": ")
        if kind in ("unrecognized arguments", "ambiguous option"):
            named = [word for word in re.split("[ =]", rest) if re.fullmatch("--[a-z-]+", word)]
            message = f"{kind}: {' '.join(named) or 'a word too many'}. {IN_QUOTES}"
        super().error(message)

    def reject_split_values(self, argv: Sequence[str]) -> None:
        """In `--var password=two words`, the last word would be taken for a file, and named."""
        for option, following in zip(argv, argv[2:], strict=False):
            is_placed = following.startswith("-") or following.endswith(".py")
            if option in ("--var", "--config") and not is_placed and not options.exists(following):
                self.error(f"the word after the value of {option} is not a file. {IN_QUOTES}")


def open_lessons(argv: Sequence[str]) -> int:
    parser = ArgumentParser(
        prog="airtime",
        description="Open the lessons in JupyterLab. Any other option is passed on to it.",
        epilog="See also: airtime explain, rule, compare, worksheet and site, each with --help.",
        allow_abbrev=False,
    )
    parser.add_argument("--folder", help=f"where to keep your copy ({launcher.USUAL_FOLDER})")
    if argv and not argv[0].startswith("-"):
        parser.error(f"there is no command {argv[0]!r}. {suggest(argv[0], COMMANDS)}")
    ours, for_jupyter = parser.parse_known_args(argv)
    launcher.launch(launcher.lessons_in(ours.folder), for_jupyter)
    return 0


def explain_files(argv: Sequence[str]) -> int:
    parser = SecretsParser(
        prog="airtime explain",
        description="Say when DAGs will run, and what Airflow 3 changes. Several files, or a "
        "folder, are also checked against each other. "
        "Reading a file changes nothing: what it would write, run or send is left out.",
    )
    add = parser.add_argument
    add("files", type=Path, nargs="+", metavar="FILE_OR_FOLDER")
    add("--airflow", metavar="VERSION", help="2.11 or 3.3 (chosen by what each file imports)")
    add("--now", metavar="TIME", help="in UTC, unless it has an offset (this computer's clock)")
    add("--unpaused", metavar="TIME", help="when the DAG is unpaused (now)")
    add("--at", metavar="TIME", help="say why a run would or would not start then")
    add("--dag-id", help="only this DAG")
    add(
        "--var",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a Variable, or an environment variable",
    )
    add("--variables", type=Path, metavar="FILE", help="as `airflow variables export` writes it")
    add(
        "--config",
        action="append",
        default=[],
        metavar="FILE_OR_VALUE",
        help="an airflow.cfg, or one value as SECTION.KEY=VALUE",
    )
    add(
        "--path",
        action="append",
        default=[],
        metavar="FOLDER",
        help="a folder that your own packages are imported from",
    )
    add(
        "--new",
        action=BooleanOptionalAction,
        help="whether the DAGs have no runs yet (one file is new, a folder has been running)",
    )
    add("--ignore", action="append", default=[], metavar="CODE", help="leave out such findings")
    add("--fail-on", choices=SEVERITIES[:2], help="exit with 1 on a finding this bad, or worse")
    add("--notes", action="store_true", help="show every note, DAG and assumption")
    output = parser.add_mutually_exclusive_group().add_argument
    output("--output-format", choices=("text", "json", "github"), help="what to print (text)")
    output("--json", action="store_true", help="short for --output-format json")
    output("--patch", action="store_true", help="print the upgrade's edits, for git apply")
    parser.reject_split_values(argv)
    arguments = parser.parse_intermixed_args(argv)
    files = arguments.files
    exported = options.exported_variables(arguments.variables) if arguments.variables else {}
    report = explain(
        files if len(files) > 1 else files[0],
        arguments.airflow,
        arguments.now,
        arguments.unpaused,
        arguments.at,
        dag_id=arguments.dag_id,
        config=options.config(arguments.config),
        variables=exported | options.pairs(arguments.var),
        path=arguments.path,
        new=arguments.new,
        ignore=[code.strip() for codes in arguments.ignore for code in codes.split(",")],
        progress=terminal.progress,
    )
    if arguments.notes:
        report = report.with_notes()
    if arguments.patch:
        _print_patch(report)
    elif arguments.json or arguments.output_format == "json":
        print(json.dumps(report.data(), indent=2))
    elif arguments.output_format == "github":
        print(*github.annotations(report), sep="\n")
    else:
        terminal.show(report)
    if arguments.fail_on:
        failing = SEVERITIES[: SEVERITIES.index(arguments.fail_on) + 1]
        return 1 if any(found.severity in failing for found in report.findings) else 0
    return 1 if report.problem else 0


def _print_patch(report: Report) -> None:
    """As bytes, since a patch has to match each file's own encoding and line endings."""
    diff = report.patch()
    sys.stdout.buffer.write(diff)
    said = [report.problem, None if diff else "There is no edit to offer.", RENAMES]
    print(*map(words.printable, filter(None, said)), sep="\n", file=sys.stderr)


def describe_rule(argv: Sequence[str]) -> int:
    parser = ArgumentParser(
        prog="airtime rule", description="Say what a finding means, and what to write instead."
    )
    parser.add_argument("code", nargs="?", metavar="CODE", help="without it, list them all")
    if code := parser.parse_args(argv).code:
        rule = rules.RULES[one_of("code", code, rules.RULES)]
        print(f"{rule.code} [{rule.severity}] {rule.doc}")
    else:
        width = max(map(len, rules.RULES))
        for code, rule in sorted(rules.RULES.items()):
            print(f"{code:{width}}  {rule.severity:7}  {rule.about.splitlines()[0]}")
    return 0


def compare_files(argv: Sequence[str]) -> int:
    parser = SecretsParser(
        prog="airtime compare",
        description="Try a change to a running DAG: what is never covered, what is covered "
        "twice, and the fix. The exit code is 0 only if the change is known to be clean.",
    )
    add = parser.add_argument
    add("old", type=Path, metavar="OLD")
    add("new", type=Path, metavar="NEW")
    add("--at", required=True, metavar="TIME", help="of the change, in UTC unless it has an offset")
    add("--airflow", default="3.3", metavar="VERSION", help="2.11, 3.3 or upgrade (3.3)")
    add("--dag-id", help="which DAG, if OLD has several")
    add("--var", action="append", default=[], metavar="NAME=VALUE", help="as for explain")
    add("--config", action="append", default=[], metavar="FILE_OR_VALUE", help="as for explain")
    add("--json", action="store_true", help="print JSON")
    arguments = parser.parse_args(argv)
    found = compare(
        arguments.old,
        arguments.new,
        arguments.at,
        arguments.airflow,
        dag_id=arguments.dag_id,
        config=options.config(arguments.config),
        variables=options.pairs(arguments.var),
    )
    if arguments.json:
        print(json.dumps(found.data(), indent=2))
    else:
        terminal.show(found)
    return 0 if found.verdict == "clean" else 1


def write_worksheet(argv: Sequence[str]) -> int:
    parser = ArgumentParser(
        prog="airtime worksheet", description="Write a printable worksheet, and its key."
    )
    add = parser.add_argument
    add("--lessons", nargs="+", default=LESSONS, metavar="LESSON", help="such as 1 2 (all)")
    add(
        "--seeds",
        nargs="+",
        default=["A"],
        metavar="SEED",
        help="a sheet for each name or word (A)",
    )
    add(
        "--out",
        type=Path,
        default=Path("worksheet.html"),
        help="the key goes beside it (worksheet.html)",
    )
    add(
        "--include",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a file of your own questions",
    )
    add("--force", action="store_true", help="replace files that are there")
    arguments = parser.parse_args(argv)
    arguments.out = arguments.out.expanduser()
    if arguments.out.suffix.lower() not in (".html", ".htm"):
        raise AirtimeError(
            f"A worksheet is a web page, so --out must end in .html, and {arguments.out} does not. "
            "For a PDF, open the page in a browser and print it."
        )
    lessons = list(dict.fromkeys(map(workspace().catalogue.lesson_named, arguments.lessons)))
    paths = {False: arguments.out, True: arguments.out.with_stem(f"{arguments.out.stem}-key")}
    if existing := [path for path in paths.values() if path.exists() and not arguments.force]:
        raise AirtimeError(f"{existing[0]} exists. Choose another --out, or add --force.")
    if folders := [path for path in paths.values() if path.is_dir()]:
        raise AirtimeError(f"{folders[0]} is a folder. Choose another --out.")
    for file in arguments.include:
        for remark in _include_questions(file.expanduser(), lessons):
            print(words.printable(f"airtime: {remark}"), file=sys.stderr)
    # Both are made before either is written, so a sheet never stands beside the wrong key.
    made = {path: worksheet(lessons, arguments.seeds, key).encode() for key, path in paths.items()}
    for path, page in made.items():
        write_whole(path, page)
        print(words.printable(f"Wrote {path}"))
    return 0


def _include_questions(file: Path, lessons: Sequence[str]) -> Iterator[str]:
    """Yields a remark for each exercise that the worksheet will not have because of this file."""
    before, added = dict(workspace().catalogue.questions), include(file)
    if not added.questions:
        yield f"{file} adds no question to the worksheet."
    for question in added.questions:
        if question.name in before:
            yield f"{question.name}, in {file}, replaces an earlier question with that name."
        if question.lesson not in lessons:
            number = question.lesson[:2]
            yield f"{question.name} is left out. To include it, add {number} to --lessons."
    for repair in added.challenges:
        yield f"{repair.name} is left out, because a worksheet has no repairs."


def build_site(argv: Sequence[str]) -> int:
    parser = ArgumentParser(
        prog="airtime site",
        description="Build the course as a static website, where Python runs in the browser. "
        "It needs npm, and the kit's `site` extra.",
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="new, empty, or an older build")
    parser.add_argument(
        "--include",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a .py file of your own exercises, or a notebook of your own",
    )
    arguments = parser.parse_args(argv)
    try:
        from airtime.site.build import build
    except ModuleNotFoundError as error:
        raise AirtimeError(
            f"Building a site needs {error.name}, from the kit's `site` extra. In a clone, run: "
            "uv run --extra site airtime site FOLDER"
        ) from None
    folder = arguments.folder.expanduser()
    build(folder, [file.expanduser() for file in arguments.include])
    print(f"The site is in {folder}. Put that folder on any static host.")
    print(f'To look at it here: python -m http.server --bind 127.0.0.1 --directory "{folder}"')
    return 0


COMMANDS = {
    "explain": explain_files,
    "rule": describe_rule,
    "compare": compare_files,
    "worksheet": write_worksheet,
    "site": build_site,
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        code = COMMANDS[argv[0]](argv[1:]) if argv and argv[0] in COMMANDS else open_lessons(argv)
        sys.stdout.flush()
        return code
    except BrokenPipeError:  # as with `| head`. Python would try once more to flush at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except (AirtimeError, OSError) as error:
        print(words.printable(f"airtime: {error}"), file=sys.stderr)
        return 2
