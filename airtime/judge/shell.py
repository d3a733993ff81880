"""The commands that a shell script would run, each in one spelling."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|\$\([^()]*\)|`[^`]*`"""
PIECE = re.compile(rf"(?<!\S)#[^\n]*|&&|\|\||[;|&\n]|(?:{QUOTED}|[<>]&|[^\s;|&])+", re.DOTALL)
SEPARATORS = ("&&", "||", ";", "|", "&", "\n")
INNER = re.compile(r"\$\(([^()]*)\)|`([^`]*)`")
HARMLESS = re.compile(
    r"(echo|printf|date|pwd|ls|cd|set|true|:)( [^>]*)?(>&2|> ?/dev/null)?"
    r"|sleep [1-5]?\d|exit( 0)?|export( \w+=\S*)+"
)


class Call(NamedTuple):
    program: str
    text: str  # without quotes
    spelling: str  # the same for `--to=b --from a` as for `--from a --to b`
    is_harmless: bool  # it only prints, or sets the shell up


def calls(script: str) -> list[Call]:
    """Each program is taken to succeed, so in `load || alert` only load is run."""
    found, succeeded, separator = list[Call](), True, ";"
    for command, following in _commands(script):
        if separator != ("||" if succeeded else "&&"):
            call = _call(command)
            succeeded = call.program != "false"
            if succeeded or following not in ("&&", "||"):
                found.append(call)
            if call.program == "exit":
                break
        separator = following
    return found


def _commands(script: str) -> Iterator[tuple[str, str]]:
    """Each, with the separator that follows it."""
    pieces: list[str] = []
    for piece in PIECE.findall(script.replace("\\\n", "") + "\n"):
        if piece in SEPARATORS:
            if pieces:
                yield " ".join(pieces), piece
            pieces = []
        elif not piece.startswith("#"):
            pieces.append(piece)


def _call(command: str) -> Call:
    try:
        words = shlex.split(command) if re.search(r"""['"\\]""", command) else command.split()
    except ValueError:  # a quote that is never closed, which no shell would run
        return Call(command, command, command, is_harmless=False)
    text = " ".join(words)
    inner = (call for parts in INNER.findall(command) for call in calls("".join(parts)))
    unquoted = re.sub(QUOTED, "x", command)
    is_harmless = bool(HARMLESS.fullmatch(unquoted)) and all(call.is_harmless for call in inner)
    return Call(words[0], text, spelling_of(text), is_harmless)


def spelling_of(text: str) -> str:
    first, *options = re.sub(r" (--[\w-]+)=", r" \1 ", text).split(" --")
    return " --".join([first, *sorted(options)])
