"""The DAG files that the tests keep."""

from pathlib import Path

TESTS = Path(__file__).parent
NOW = "2024-06-03 09:00"
FOLDERS = ("dag_files", "conformance/edits/dags", "conformance/loading/dags")
SALES = '\nfrom airflow import DAG\nwith DAG("sales", schedule=None): pass\n'


def differences():
    """Files that Pythons read differently, each with words that its report must have."""
    lines = (TESTS / "loading" / "pythons.txt").read_text(encoding="utf-8").splitlines()
    pairs = (line.split("\t") for line in lines)
    return {top: (top.replace(r"\n", "\n") + SALES, said) for top, said in pairs}


def texts():
    files = sorted(file for folder in FOLDERS for file in (TESTS / folder).rglob("*.py"))
    kept = {file.relative_to(TESTS).as_posix(): file.read_text(encoding="utf-8") for file in files}
    pairs = differences().items()  # newer syntax is read only by a Python that has it
    return kept | {top: text for top, (text, said) in pairs if not said.endswith(" or later")}
