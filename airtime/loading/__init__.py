"""From the text of a DAG file to the DAGs that it defines, with no Airflow installed.

Start at loader.py. It runs a file with the Python of `sandbox/`, in which `import airflow` gives
the classes of `standins/`. Those check names and arguments against `catalogue/`. Last, `freezing/`
turns what the file built into the definitions that the scheduler uses.

A value that only the real system knows is a stand-in too (unknown.py). A file that asks one a
question is read once for each answer, and comparing.py keeps what all the readings agree on.
"""
