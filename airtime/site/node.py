"""The tools of a build that come from npm, at the versions in web/package-lock.json."""

import shutil
import subprocess
from pathlib import Path

from airtime.common.errors import AirtimeError

WEB = Path(__file__).with_name("web")


def run(*command: str | Path, cwd: Path) -> None:
    """A tool's output is shown only if it fails."""
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace")
    if done.returncode:
        said = "\n".join((done.stdout + done.stderr).splitlines()[-15:])
        raise AirtimeError(f"The site was not built. {Path(command[0]).stem} said:\n{said}")


def program(name: str) -> str:
    if not (found := shutil.which(name)):
        raise AirtimeError(f"A site needs {name}, which is not on PATH. Install Node.js.")
    return found


def install(scratch: Path) -> Path:
    """Returns a copy of web/ with its packages. The kit's own folder may be read-only."""
    web = scratch / "web"
    shutil.copytree(WEB, web, ignore=shutil.ignore_patterns("node_modules"))
    quiet = ("--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
    run(program("npm"), "ci", "--omit=dev", *quiet, cwd=web)
    return web


def esbuild(web: Path, *arguments: str) -> None:
    script = web / "node_modules" / "esbuild" / "bin" / "esbuild"
    run(program("node"), script, "--bundle", "--minify", "--log-level=error", *arguments, cwd=web)
