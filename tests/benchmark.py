"""Measure what docs/speed.md reports.

python tests/benchmark.py [SECTION ...] [--cpu] [--airflow ITS_PYTHON] [--old-site FOLDER]
"""

import argparse
import cProfile
import gc
import io
import itertools
import json
import subprocess
import sys
import tempfile
import time
import tracemalloc
from contextlib import ExitStack
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path
from statistics import median
from uuid import uuid4

import lab
import psutil
import pytest
import website
from helpers import CONFORMANCE, dag, running

import airtime
from airtime.course.lessons import LESSONS
from airtime.site.build import build
from airtime.timetables.ticks import Cron, _tick
from airtime.widgets.explorer.widget import SCHEDULES

START = datetime(2024, 1, 1)
VERSIONS = ("2.11", "3.3")
CLOCK = time.process_time if "--cpu" in sys.argv else time.perf_counter
STEPS = 3_000_000
SLOW_HELPER = f"""
import pendulum
from airflow.models import Variable

SCHEDULE = "@daily"
TODAY = pendulum.now()
OPTIONS = [Variable.get(f"v{{n}}", default_var="x") for n in range(3)]
TOTAL = sum(range({STEPS}))
"""
TASKFLOW = """from airflow.decorators import task, task_group
@task
def find(count): return list(range(count))
@task
def load(item): return item * 2
@task
def store(item): return item + 1
@task
def total(items): return sum(items)
@task_group
def each(item): return store(load(item))
"""
MAPPED = {
    "a task": "total(load.expand(item=find({count})))",
    "a chain": "total(store.expand(item=load.expand(item=find({count}))))",
    "a group": "total(each.expand(item=find({count})))",
}
PAINT = """async ([handle, key]) => {
  const widget = handle.closest(".airtime-widget"), start = performance.now();
  const label = () => widget.querySelector("svg[role=img]").getAttribute("aria-label");
  const old = label();
  handle.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  while (label() == old) await new Promise(requestAnimationFrame);
  await new Promise(done => setTimeout(done));
  return performance.now() - start;
}"""


def seconds(act, times=1):
    """The median. Garbage from before is not counted."""
    found = []
    for _ in range(times):
        gc.collect()
        start = CLOCK()
        act()
        found.append(CLOCK() - start)
    return median(found)


def megabytes(act):
    tracemalloc.start()
    act()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def pyplot():
    """What `interact` would call: 30 rows of the same diagram, and the PNG that Jupyter shows."""
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(figsize=(10, 6))
    days = [START + timedelta(days=n) for n in range(31)]
    for row, (start, end) in enumerate(itertools.pairwise(days)):
        axes.barh(row, end - start, left=start)
        axes.plot([start], [row], "o", [end], [row], ">")
        axes.text(days[-1], row, f"{end:%b %d %H:%M}")
    axes.set_yticks(range(30), [f"{day:%Y-%m-%d}" for day in days[:-1]])
    figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")
    plt.close(figure)


@cache
def baseline():
    usual = seconds(pyplot, 9)
    print(f"interact + pyplot, 30 runs: {usual * 1000:.0f} ms")
    return usual


def report(what, took):
    print(f"{what}: {took * 1000:.1f} ms, {baseline() / took:.1f} times faster")


def moving(explorer, name, *values):
    turns = itertools.cycle(values)
    return seconds(lambda: setattr(explorer.controls[name], "value", next(turns)), 9)


def sliders():
    explorer = airtime.explore()
    report("a slider move, both versions", moving(explorer, "now", 46, 45))
    took, place = worst_position(explorer)
    report(f"the worst position, {place}", took)


def worst_position(explorer):
    found = {}
    explorer.controls["now"].value = 64
    for place in itertools.product(SCHEDULES, ["False", "True"], [1, 63]):
        explorer.controls["schedule"].value, explorer.controls["catchup"].value, unpaused = place
        found[place] = moving(explorer, "unpaused", unpaused - 1, unpaused)
    return max((took, place) for place, took in found.items())


def reading():
    """A file that reads the clock and has defaults for ten Variables, against a plain one."""
    lookups = "".join(f'v{n} = Variable.get("v{n}", default_var="x")\n' for n in range(10))
    top = f"from airflow.utils.dates import days_ago\n{lookups}"
    plain = chain(20, 'schedule="@daily"')
    hard = chain(20, 'schedule="@daily"', start="days_ago(2)", top=top)
    easy_took, took = (seconds(partial(explain, source), 5) for source in (plain, hard))
    print(
        f"explain, with days_ago and ten Variables: {took * 1000:.0f} ms, "
        f"{took / easy_took:.1f} times a plain file"
    )
    report("a slider move for that file", moving(airtime.explore(hard), "now", 46, 45))


def explain(source, airflow=None):
    return str(airtime.explain(source, airflow))


def assumptions():
    """As `reading`, with `pendulum.now()`. Each text is new, so that nothing is remembered."""
    lookups = "".join(f'v{n} = Variable.get("v{n}", default_var="x")\n' for n in range(10))
    top = f"import pendulum\n{lookups}"
    plain = chain(15, 'schedule="@daily"')
    hard = chain(15, 'schedule="@daily"', start="pendulum.now().subtract(days=2)", top=top)

    def explain_anew(source):
        return explain(source.replace("sales", f"sales_{uuid4().hex}"), "2.11")

    easy_took, took = (seconds(partial(explain_anew, source), 7) for source in (plain, hard))
    print(
        f"explain on 2.11, with pendulum.now() and ten Variables: {took * 1000:.0f} ms, "
        f"{took / easy_took:.1f} times a plain file; the limit is 3"
    )


def console():
    sim = hourly(1000, 30)
    console = airtime.console(sim)
    for number, name in enumerate(console.panels):
        console.tabs.selected_index = number
        report(
            f"+1 hour in the console's {name} tab, 30 tasks and 1,000 runs",
            seconds(lambda: sim.run_until(sim.now + timedelta(hours=1)), 5),
        )
    report("Undo there", seconds(sim.undo, 3))


def bash_tasks(count):
    task = 'BashOperator(task_id=f"t{n}", bash_command="load {{ ds }}")'
    return f"t = [{task} for n in range({count})]"


def chain(tasks, arguments='schedule="@hourly", catchup=True', **options):
    arrows = "for a, b in zip(t, t[1:]):\n    a >> b"
    return dag(arguments, f"{bash_tasks(tasks)}\n{arrows}", **options)


def fan_in(tasks, arguments):
    return dag(arguments, f"{bash_tasks(tasks)}\nt[1:] >> t[0]")


def one_run(shape, airflow, tasks):
    source = shape(tasks, 'schedule="@once"')
    sim = running(airflow, source, START, START + timedelta(days=3), say=lambda _: None)
    (run,) = sim.db.dags["sales"].runs.values()
    assert (run.state, len(run.tasks)) == ("success", tasks)


def deploy_one_by_one(airflow, files):
    sim = airtime.Simulation(airflow, say=lambda _: None)
    for _ in range(files):
        name = f"sales_{uuid4().hex}"  # a text that was compiled before would be read sooner
        sim.deploy(dag().replace("sales", name), f"{name}.py")
    assert len(sim.db.dags) == files


def ten_times(act, size):
    """How many times longer it takes, by the best of five."""
    pairs = [[seconds(partial(act, n)) for n in (size, 10 * size)] for _ in range(5)]
    small, large = map(min, zip(*pairs, strict=True))
    return f"{size:,} to {10 * size:,}: {large / small:.1f} times the time ({large:.2f} s)"


def tasks():
    for shape, airflow in itertools.product((chain, fan_in), VERSIONS):
        found = ten_times(partial(one_run, shape, airflow), 300)
        print(f"tasks in a {shape.__name__.replace('_', '-')} on {airflow}, {found}")


def files():
    for size, airflow in itertools.product((10, 30), VERSIONS):
        found = ten_times(partial(deploy_one_by_one, airflow), size)
        print(f"files deployed on {airflow}, {found}")


def explain_folder(files):
    """Each DAG waits for the one before it, and all import one module."""
    top = "from airflow.sensors.external_task import ExternalTaskSensor\nimport shared"
    name = f"sales_{uuid4().hex}"
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "shared.py").write_text('SCHEDULE = "@daily"')
        for n in range(files):
            sensor = f'ExternalTaskSensor(task_id="wait", external_dag_id="sales_{max(n - 1, 0)}")'
            source = dag("schedule=shared.SCHEDULE", sensor, top=top).replace(
                '"sales"', f'"sales_{n}"'
            )
            Path(scratch, f"dag_{n}.py").write_text(source.replace("sales", name))
        explain_all(scratch, files)


def explain_all(folder, files):
    report = airtime.explain(folder, "2.11")
    assert len(report.project.files) == files
    assert not report.problem
    str(report)


def explain_with_slow_helper(files):
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "shared.py").write_text(SLOW_HELPER)
        for n in range(files):
            source = dag("schedule=shared.SCHEDULE", bash_tasks(3), top="import shared")
            Path(scratch, f"dag_{n}.py").write_text(source.replace("sales", f"sales_{n}"))
        explain_all(scratch, files)


def helper():
    once = seconds(lambda: sum(range(STEPS)), 5)
    took = seconds(partial(explain_with_slow_helper, 30))
    print(
        f"30 files that share a helper of {once * 1000:.0f} ms, explained: {took:.1f} s, "
        f"or {took / 30 / once:.1f} times the helper for each file"
    )


def folder():
    print(f"files in a folder, explained, {ten_times(explain_folder, 30)}; the limit is 12")


def hourly(runs, tasks=3, late=False, airflow="3.3"):
    end = START + timedelta(hours=runs)
    for remembering in (_tick, Cron.after, Cron.before):  # a short story would fit in them
        remembering.cache_clear()
    until = end + timedelta(minutes=runs / 4 * late + 30)
    return running(airflow, chain(tasks), end if late else START, until, say=lambda _: None)


def year():
    for airflow in VERSIONS:
        took = seconds(lambda: hourly(8760, airflow=airflow), 3)  # noqa: B023
        size = megabytes(lambda: hourly(8760, airflow=airflow))  # noqa: B023
        print(f"a year on {airflow}: {took:.2f} s, {took / 8.76:.3f} ms a run, {size:.0f} MB")


def scaling():
    cases = {"runs": lambda n: hourly(1000 * n), "tasks": lambda n: hourly(100, 5 * n)}
    for what, act in (cases | {"catchup": lambda n: hourly(1000 * n, late=True)}).items():
        small, large = (min(seconds(lambda: act(n)) for _ in range(5)) for n in (1, 10))  # noqa: B023
        little, much = (megabytes(lambda: act(n)) for n in (1, 10))  # noqa: B023
        print(
            f"ten times the {what}: {large / small:.1f} times the time, "
            f"{much / little:.1f} the memory"
        )


def refusals():
    def refuse(what, source):
        sim = airtime.Simulation(now=START, say=lambda _: None)
        sim.deploy(source)
        start = CLOCK()
        with pytest.raises(airtime.AirtimeError, match="simulation holds up to"):
            sim.unpause("sales")
        print(f"refusing {what}: {CLOCK() - start:.2f} s")

    minutely = dag('schedule="* * * * *", catchup=True', start="datetime(2020, 1, 1)")
    refuse("every minute since 2020", minutely)
    task = 'BashOperator(task_id="t", bash_command="{{ a.b }}", retries=10**9, retry_delay=0)'
    refuse("endless retries", dag(tasks=task))


def slowest(explorer):
    """Of all the positions of its sliders. The last slider is the one that moves."""
    *others, last = explorer.controls
    stops = {
        name: [stop[1] if isinstance(stop, tuple) else stop for stop in control.options]
        for name, control in explorer.controls.items()
    }

    def move_to(place):
        for name, value in zip(others, place, strict=False):
            explorer.controls[name].value = value
        explorer.controls[last].value = next(stop for stop in stops[last] if stop != place[-1])
        start = CLOCK()
        explorer.controls[last].value = place[-1]
        return CLOCK() - start

    suspects = sorted(itertools.product(*stops.values()), key=move_to)[-10:]
    return max((median(move_to(place) for _ in range(9)), place) for place in suspects)


def sensing_for_a_year(airflow, how, hours):
    """A daily sensor pokes each minute until a load ends. With no hours, there is no sensor."""
    sensor = f'ExternalTaskSensor(task_id="wait", external_dag_id="load", poke_interval=60, {how})'
    top = "from airflow.sensors.external_task import ExternalTaskSensor"
    sim = airtime.Simulation(airflow, START, say=lambda _: None)
    sim.deploy(dag(tasks=bash_tasks(1)).replace("sales", "load"), "load.py")
    first = sensor if hours else 'BashOperator(task_id="wait", bash_command="true")'
    sim.deploy(dag(tasks=f"{bash_tasks(1)}\n{first} >> t", top=top), "sales.py")
    sim.behave("load", "t0", takes=timedelta(hours=hours, seconds=1))
    sim.unpause("load")
    sim.unpause("sales")
    sim.run_until(START + timedelta(days=365, hours=12))
    runs = sim.db.dags["sales"].runs.values()
    assert len(runs) >= 365
    assert all(run.state == "success" for run in runs)
    assert all(run.end_date - run.start_date > timedelta(hours=hours) for run in runs)


def refuse_a_loop(airflow):
    top = "from airflow.operators.trigger_dagrun import TriggerDagRunOperator"
    sim = airtime.Simulation(airflow, START, say=lambda _: None)
    for name, other in itertools.permutations(["ping", "pong"]):
        task = f'TriggerDagRunOperator(task_id="go", trigger_dag_id="{other}")'
        sim.deploy(dag("schedule=None", task, top=top).replace("sales", name), f"{name}.py")
        sim.unpause(name)
    with pytest.raises(airtime.AirtimeError, match=r"without end: p.ng → p.ng → p.ng"):
        sim.trigger("ping")


def waiting():
    for explore, name, values in (
        (airtime.explore_sensor, "execution_delta", (1, 0)),
        (airtime.explore_pool, "slots", (3, 4)),
    ):
        report(f"a slider move in {explore.__name__}", moving(explore(), name, *values))
        took, place = slowest(explore())
        report(f"the worst position, {place}", took)
    for airflow in VERSIONS:
        for how in ('mode="poke"', 'mode="reschedule"', "deferrable=True"):
            plain, took = (
                seconds(partial(sensing_for_a_year, airflow, how, hours), 3) for hours in (0, 6)
            )
            print(
                f"a year of six-hour waits on {airflow}, {how}: {took:.2f} s, "
                f"{took / plain:.1f} times as long as with no wait (the limit is 3)"
            )
        took = seconds(partial(refuse_a_loop, airflow))
        print(f"refusing DAGs that trigger each other on {airflow}: {took:.2f} s")


def one_mapped_run(airflow, shape, count):
    source = dag('schedule="@once"', MAPPED[shape].format(count=count), top=TASKFLOW)
    end = START + timedelta(days=3)
    sim = running(airflow, source, START, end, run_tasks=True, say=lambda _: None)
    (run,) = sim.db.dags["sales"].runs.values()
    assert run.state == "success"
    assert max(ti.map_index for ti in run.instances()) == count - 1


def copies():
    for shape, airflow in itertools.product(MAPPED, VERSIONS):
        act = partial(one_mapped_run, airflow, shape)
        pairs = [[seconds(partial(act, count)) for count in (102, 1024)] for _ in range(3)]
        small, large = map(min, zip(*pairs, strict=True))
        print(
            f"102 to 1,024 copies of {shape} on {airflow}: {large / small:.1f} times the time "
            f"({large:.2f} s); the limit is 12"
        )


def task_sliders():
    limit = worst_position(airtime.explore())[0]
    for explore in (airtime.explore_retries, airtime.explore_mapping):
        took, place = slowest(explore())
        report(f"the worst position in {explore.__name__}, {place}", took)
        print(f"that is {took / limit:.2f} times the worst position in explore; the limit is 1")


def calls():
    """A count that a busy machine does not change. PYTHONPATH can name another checkout."""
    for airflow in VERSIONS:
        hourly(1, airflow=airflow)  # so that imports are not counted
        with cProfile.Profile() as profile:
            hourly(500, airflow=airflow)
        count = sum(function.callcount for function in profile.getstats())
        print(f"function calls for a run of three plain tasks on {airflow}: {count / 500:,.0f}")


def real_airflow(python, folder):
    """Two lengths of the same story, so that starting up cancels out."""

    def record(hours):
        steps = [
            {"do": "deploy", "file": "a.py", "source": chain(3)},
            {"do": "unpause", "dag": "sales"},
        ]
        text = "".join(
            "[[steps]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in it.items())
            for it in steps
        )
        end = f'[[steps]]\ndo = "advance"\nto = {START + timedelta(hours=hours, minutes=30)}Z\n'
        (folder / "a.toml").write_text(f'airflow = ["2.11", "3.3"]\nnow = {START}Z\n{text}{end}')
        command = [python, CONFORMANCE / "recorder" / "record.py", folder / "a.toml"]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - start

    theirs = (record(49) - record(1)) / 48
    ours = seconds(lambda: hourly(8760)) / 8760
    print(f"real Airflow: {theirs:.2f} s a run, {theirs / ours:,.0f} times more")


def key_to_paint(where, page):
    handle = page.get_by_role("slider", name="now").first
    handle.scroll_into_view_if_needed()
    keys = ["ArrowLeft", "ArrowRight"] * 20
    times = [page.evaluate(PAINT, [handle.element_handle(), key]) for key in keys]
    print(f"key press to paint, {where}: median {median(times):.0f} ms, worst {max(times):.0f} ms")
    return median(times)


def open_old(context, host, name):
    """A build with JupyterLite, where each lesson starts a Python of its own."""
    page = context.new_page()
    page.goto(f"{host.url}notebooks/index.html?path={name}.ipynb")
    page.locator("#airtime-bar[data-state=ready]").wait_for()
    return page


def visit(chromium, profile, host, is_old):
    """With a new profile: the seconds and the bytes to a live lesson 00, and then to lesson 01."""
    open_page = open_old if is_old else website.open_page
    with website.returning_visitor(chromium, profile) as context:
        start, sent = time.perf_counter(), host.sent
        page = open_page(context, host, "00_start")
        cold, sent = time.perf_counter() - start, host.sent - sent
        start = time.perf_counter()
        if is_old:
            page.close()
            open_old(context, host, "01_data_intervals")
        else:
            website.go_to(page, "01_data_intervals")
        return sent / 1e6, cold, time.perf_counter() - start


def time_of(act, *arguments):
    start = time.perf_counter()
    act(*arguments)
    return time.perf_counter() - start


def site(old=None):
    with tempfile.TemporaryDirectory() as folder, lab.browser() as chromium, ExitStack() as stack:
        home = Path(folder)
        print(f"building the site: {time_of(build, home / 'site'):.0f} s")
        folders = {"this site": home / "site"} | ({"the old site": old} if old else {})
        hosts = {name: stack.enter_context(website.hosting(it)) for name, it in folders.items()}
        visits = {name: [] for name in hosts}
        for number, name in itertools.product(range(4), hosts):  # in turns, under the same load
            profile = home / f"{name} {number}"
            visits[name].append(visit(chromium, profile, hosts[name], name != "this site"))
        colds = []
        for name, (_, *costs) in visits.items():  # the first waits for the host to compress
            sent, cold, second = map(median, zip(*costs, strict=True))
            colds.append(cold)
            print(f"{name}: {sent:.1f} MB and {cold:.1f} s to a live lesson, {second:.2f} s to 01")
        print("the limits are 12 MB, and 1 s for the next lesson")
        if old:
            print(f"the cold start is {colds[0] / colds[1]:.0%} of the old one; the limit is 60%")
        context = website.visitor(chromium, height=1000)
        page = website.open_page(context, hosts["this site"], "explorer")
        key_to_paint("the site", page)
        later = [time_of(website.go_to, page, name) for name in LESSONS]
        print(f"to any lesson: median {median(later):.2f} s, worst {max(later):.2f} s")
        context.close()
        with lab.server(home) as info:
            page = lab.open_lesson(chromium, info)
            key_to_paint("JupyterLab", page)
            lab.close(page)


def browser():
    if not lab.CHROMIUM:
        print("the kernel: not measured, as there is no Chromium")
        return
    with (
        tempfile.TemporaryDirectory() as folder,
        lab.server(Path(folder)) as info,
        lab.browser() as chromium,
    ):
        page = lab.open_lesson(chromium, info)
        sizes = []
        for path in sorted(Path(info["root_dir"]).glob("*.ipynb")):
            lab.close(page)
            page = lab.open_lesson(chromium, info, path.stem)
            sizes += [it.memory_info().rss / 1e6 for it in psutil.Process(info["pid"]).children()]
        print(f"the largest kernel, after a whole lesson: {max(sizes):.0f} MB")


if __name__ == "__main__":
    every = (sliders, reading, assumptions, console, year, scaling, tasks, files, folder, helper)
    every += (refusals, waiting, copies, task_sliders, calls, browser, site)
    sections = {section.__name__: section for section in every}
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(sections)}; by default, all")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    parser.add_argument("--airflow", help="the Python of an environment made for the recorder")
    parser.add_argument("--old-site", type=Path, help="a build with JupyterLite, to compare with")
    options = parser.parse_args()
    sections["site"] = partial(site, options.old_site)
    if unknown := [name for name in options.sections if name not in sections]:
        parser.error(f"there is no section {unknown[0]!r}: choose from {', '.join(sections)}")
    for name in options.sections or sections:
        sections[name]()
    if options.airflow:
        with tempfile.TemporaryDirectory() as scratch:
            real_airflow(options.airflow, Path(scratch))
