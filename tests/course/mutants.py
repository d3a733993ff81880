"""Small changes to the text of a DAG file, of every kind that a learner might make."""

import ast
import re

CRON = r'(?<=")(@daily|@hourly|[\d*]+ [\d*]+ \S+ \S+ [^\s"]+)(?=")'
PRESETS = {"@daily": "0 0 * * *", "@hourly": "0 * * * *"}
NARROWER = [["1"], ["1-22"], ["1-30", "2-31"], ["1", "1-11", "2-12"], ["1-6", "0-5"]]
START = r"(?<=start_date=)(pendulum\.)?datetime\([^)]*\)"
ZONE = r'(?<=tz=)"[^"]+"|(?<=timezone=)"[^"]+"'
RULES = [
    "all_success",
    "all_failed",
    "all_done",
    "all_skipped",
    "always",
    "none_failed",
    "none_failed_min_one_success",
    "none_skipped",
    "one_done",
    "one_failed",
    "one_success",
]
CLOCKS = ["macros.datetime.now()", "dag_run.start_date"]
SETTINGS = [
    ("True", "False"),
    ("False", "True"),
    (ZONE, '"Europe/London"'),
    (ZONE, '"Africa/Lagos"'),
    (START, "pendulum.now()"),
    (START, "pendulum.datetime(pendulum.now().year, 1, 1)"),
    (r"(?<=start_date=)datetime\(([^)]*)\)", r'pendulum.datetime(\1, tz="Europe/London")'),
    ("start_date=", "end_date=pendulum.datetime(2024, 1, 11), start_date="),
    ("start_date=", "end_date=pendulum.datetime(2026, 1, 1), start_date="),
    ("start_date=", "dagrun_timeout=pendulum.duration(seconds=5), start_date="),
    ("task_id=", "end_date=pendulum.datetime(2024, 6, 1), task_id="),
    ("bash_command=", "start_date=pendulum.datetime(2024, 6, 1), bash_command="),
    ("bash_command=", 'pool="small", bash_command='),
    ("bash_command=", "execution_timeout=pendulum.duration(seconds=5), bash_command="),
    ("bash_command=", 'retries=999, env={"DAY": "{{ dss }}"}, bash_command='),
    (r"\b(ds|ts|ds_add|data_interval_end)\b", r"\g<0>x"),
    (r"hours=\d", r"\g<0>, minutes=20"),
    (r"hours=\d", r"\g<0>, seconds=5"),
    (r"hours=\d", r"\g<0>, seconds=-5"),
    ("external_dag_id=", "poke_interval=360, external_dag_id="),
    ("external_dag_id=", "poke_interval=610, external_dag_id="),
    ("external_dag_id=", "soft_fail=True, external_dag_id="),
    ('"Reject"', '"Approve"'),
    ('"reschedule"', '"poke"'),
    (r" \| prices", ""),
    (r" \| (?=prices)", " or "),
    (r" \| (?=prices)", " & "),
    (r">= 7", "== 6"),
]


def mutants(text):
    """Each text once, with its kind and a name that says what was changed."""
    seen = {text}
    module = "providers.standard.operators" if "airflow.sdk" in text else "operators"
    imports = (
        f"import pendulum\nfrom airflow.{module}.empty import EmptyOperator\n"
        f"from airflow.{module}.python import PythonOperator\n"
    )
    for kind in (setting, command, clock, operator, ids, arrow, rule, extra):
        for name, changed in kind(text):
            if changed not in seen:
                seen.add(changed)
                yield f"{kind.__name__}: {name}", imports + changed


def _swaps(text, pattern, new):
    for found in re.finditer(pattern, text):
        start = text[: found.start()] + (new(found) if callable(new) else found.expand(new))
        argument = re.search(r"(\w+=[^=\n]*)?\Z", text[: found.start()])[0]
        yield argument + start[found.start() :], start + text[found.end() :]


def setting(text):
    for step in (-1, 1):
        yield from _swaps(
            text, r"(?<![\w.])\d+", lambda found, step=step: str(int(found[0]) + step)
        )
    for place, values in enumerate(NARROWER):
        for value in values:

            def narrower(cron, place=place, value=value):
                fields = PRESETS.get(cron[0], cron[0]).split()
                return " ".join([*fields[:place], value, *fields[place + 1 :]])

            yield from _swaps(text, CRON, narrower)
    for pattern, new in SETTINGS:
        yield from _swaps(text, pattern, new)


def command(text):
    pattern = r'(?<=bash_command=)(f?)"([^"]*)"'
    others = [found[2] for found in re.finditer(pattern, text)]
    for new in (
        *others,
        "true",
        "purge",
        r"echo \2",
        r"# \2",
        r"\2 --dry-run",
        r"\2; \2",
        r"\2 && purge",
        r"exit 0; \2",
        r"\2; exit 1",
        r"false && \2",
        r"true || \2",
        r"echo $(\2); \2",
        r"sleep 7200; \2",
        r"cd /data && \2",
    ):
        yield from _swaps(text, pattern, rf'\1"{new}"')


def clock(text):
    templates = r"\{\{.*?\}\}"
    yield from _swaps(text, templates, "2024-01-11")
    for now in CLOCKS:
        for days in (0, 1):
            for form in ("ds", "ts"):
                date = f"({now} - macros.timedelta(days={days})) | {form}"
                yield from _swaps(text, templates, f"{{{{ {date} }}}}")
    for date in ("ds", "data_interval_start | ds", "data_interval_end | ds", "logical_date | ts"):
        yield from _swaps(text, templates, f"{{{{ {date} }}}}")
    yield from _swaps(text, templates, "$(date +%F)")


def _edits(text, change):
    """Applies the change to one node of the file's tree at a time. It returns a name, or None."""
    for place in range(len(list(ast.walk(ast.parse(text))))):
        tree = ast.parse(text)
        if name := change(list(ast.walk(tree))[place]):
            yield name, ast.unparse(tree)


def _task(node):
    """The id and the arguments of the task that this node makes."""
    given = {word.arg: word for word in node.keywords} if isinstance(node, ast.Call) else {}
    return ast.unparse(given["task_id"].value) if "task_id" in given else None, given


def _keyword(name, code):
    return ast.keyword(name, ast.parse(code, mode="eval").body)


def operator(text):
    for name, more in (
        ("EmptyOperator", []),
        ("PythonOperator", [_keyword("python_callable", "lambda: None")]),
        ("BashOperator", [_keyword("bash_command", "'true'")]),
    ):

        def change(node, name=name, more=more):
            task_id, given = _task(node)
            if task_id:
                kept = ("task_id", "trigger_rule", "outlets", "pool")
                node.func = ast.Name(name)
                node.keywords = [given[word] for word in kept if word in given] + more
                return f"{task_id} is a {name}"
            return None

        yield from _edits(text, change)


def ids(text):
    yield from _swaps(text, r'(?<=DAG\()(\s*)"', r'\1"new_')
    yield from _swaps(text, r'(?<=_id=)(f?)"', r'\1"new_')
    yield from _swaps(text, r'(?<=Asset\(")[^"]+', r"\g<0>_new")


def arrow(text):
    for line in re.findall(r"(?m)^.* >> .*$", text):
        for place in range(line.count(" >> ")):
            parts = line.split(" >> ")
            left, right = " >> ".join(parts[: place + 1]), " >> ".join(parts[place + 1 :])
            for new in (" << ", "; "):
                yield (left + new + right).strip(), text.replace(line, left + new + right)


def rule(text):
    settings = [("trigger_rule", repr(name)) for name in RULES] if " >> " in text else []
    for word, value in [*settings, ("depends_on_past", "True"), ("retries", "2")]:

        def change(node, word=word, value=value):
            task_id, given = _task(node)
            if task_id:
                node.keywords = [*(given | {word: _keyword(word, value)}).values()]
                return f"{task_id} has {word}={value}"
            return None

        yield from _edits(text, change)


def extra(text):
    """A task that is added to the last DAG: alone, or after one of its tasks."""
    if "with DAG(" not in text:
        return
    last = text[text.rindex("with DAG(") :]
    script = re.findall(r'bash_command=f?"([^"]*)"', last)[0].replace("{branch}", "north")
    head, _, body = last.partition("):\n")
    opened = f"{text.removesuffix(last)}{head}) as dag:\n{body}"
    for name, task in (
        ("an empty task", 'EmptyOperator(task_id="more"'),
        ("an echo", 'BashOperator(task_id="more", bash_command="echo done"'),
        ("a purge", 'BashOperator(task_id="more", bash_command="purge"'),
        ("a copy", f'BashOperator(task_id="more", bash_command="{script}"'),
        ("a function", 'PythonOperator(task_id="more", python_callable=lambda: purge()'),
    ):
        yield f"{name} alone", f"{opened}    {task})\n"
        for rule in ("all_success", "all_skipped", "one_failed"):
            for place in range(len(re.findall(r"(?<!_)task_id=", last))):
                line = f'    dag.tasks[{place}] >> {task}, trigger_rule="{rule}")\n'
                yield f"{name} after task {place}, with {rule}", opened + line
