"""From the text of a DAG file to the DAGs that it defines, with no Airflow installed.

Start at loader.py. It runs a file with the Python of `sandbox/`, in which `import airflow` gives
the classes of `standins/`. Those check names and arguments against `catalogue/`. Last, `freezing/`
turns what the file built into the definitions that the scheduler uses.

A file is read once. A Variable that was not supplied takes the file's own default, and a value that
only the real system knows is a stand-in (unknown.py). `flow/` works out what each such choice can
change, and assuming.py states it as an assumption, or says what stays unknown.
"""
