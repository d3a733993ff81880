"""What a built site needs for learners who come back, with an old link or a page in their cache."""

import hashlib
import json
import re
from pathlib import Path
from urllib.parse import quote

WEB = Path(__file__).with_name("web")
FORWARDING_PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>airtime</title>
<body style="font-family: system-ui, sans-serif; margin: 2em">
<noscript><p>This page has moved. <a href="../index.html">Go to the list of lessons</a></noscript>
<script>{script}</script>
"""
# A JupyterLite page that is still in a cache asks for these.
OLD_SCRIPTS = ("config-utils.js", "airtime/lesson.js")
# A teacher's pages whose names were free in JupyterLite, and are now taken by the site's own.
RENAMED = ("index-2", "404-2", "practice-2", "incidents-2", "explorer-2")


def provide_for(site: Path) -> None:
    """Call it once every page is in the folder."""
    pages = {file: file.read_text(encoding="utf-8") for file in sorted(site.glob("*.html"))}
    build = hashlib.sha256("".join(pages.values()).encode()).hexdigest()[:12]
    script = _script("private.js") + _script("stale.js")
    tags = f'<meta name="airtime-build" content="{build}"><script>{script}</script>'
    for file, html in pages.items():
        start, charset, rest = re.split(r"(?i)(<meta charset[^>]*>)", html, maxsplit=1)
        file.write_text(start + charset + tags + rest, encoding="utf-8")

    addresses = {file.stem: quote(file.name) for file in pages}
    for file in pages:
        if file.stem.casefold() in RENAMED:
            addresses[file.stem.removesuffix("-2")] = quote(file.name)
    names = json.dumps([*addresses.items()]).replace("<", r"\u003c")
    forward = _script("forward.js").replace("new Map()", f"new Map({names})")
    files = dict.fromkeys(OLD_SCRIPTS, forward)
    files["notebooks/index.html"] = FORWARDING_PAGE.format(script=forward)
    for name, text in files.items():
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_text(text, encoding="utf-8")


def _script(name: str) -> str:
    return (WEB / name).read_text(encoding="utf-8")
