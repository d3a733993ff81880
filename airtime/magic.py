"""`%%dag name`: a cell of real Airflow code, kept as a file to deploy."""

import keyword
import sys
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.loading.source import as_file


def register() -> None:
    """Only where IPython is already running."""
    shell: Any = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()

    def dag(line: str, cell: str) -> None:
        """%%dag NAME [FILE] binds NAME to the cell's text, as NAME.py or as FILE."""
        name, _, file = line.partition("#")[0].strip().partition(" ")
        if not name.isidentifier() or keyword.iskeyword(name) or name == "airtime":
            raise AirtimeError(
                f"Give the cell a Python name of its own, as in %%dag sales, not {name!r}."
            )
        shell.user_ns[name] = as_file(cell, file.strip() or f"{name}.py")

    def misplaced(_: str) -> None:
        raise AirtimeError("%%dag must be the first line of its cell. Move what is above it.")

    if shell:
        shell.register_magic_function(dag, "cell")
        shell.register_magic_function(misplaced, "line", "%dag")  # as IPython reads it lower down
