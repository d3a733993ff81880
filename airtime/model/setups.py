"""Which setups and teardowns belong to a task. That follows from the arrows alone."""

from collections.abc import Collection, Mapping

from airtime.model.definitions import Task, reachable

Tasks = Mapping[str, Task]


def teardowns_of(tasks: Tasks, setup: str) -> set[str]:
    return {name for name in tasks[setup].downstream if tasks[name].is_teardown}


def scopes(tasks: Tasks) -> dict[str, set[str]]:
    """The work of each setup: the tasks between it and its teardowns, or with none, all below."""
    up = {name: task.upstream for name, task in tasks.items()}
    down = {name: task.downstream for name, task in tasks.items()}
    found = {}
    for setup in (name for name, task in tasks.items() if task.is_setup):
        found[setup] = reachable(setup, down)
        if teardowns := teardowns_of(tasks, setup):
            found[setup] &= {name for each in teardowns for name in reachable(each, up)}
    return found


def along_with(tasks: Tasks, task_ids: Collection[str]) -> set[str]:
    """Work takes along its setups and their teardowns. A setup takes only its teardowns."""
    setups = {name for name in task_ids if tasks[name].is_setup}
    work = {name for name in task_ids if not tasks[name].is_teardown} - setups
    needed = {setup for setup, scope in scopes(tasks).items() if scope & work}
    return needed.union(*(teardowns_of(tasks, setup) for setup in needed | setups))


def indirect_upstream(tasks: Tasks) -> dict[str, tuple[str, ...]]:
    """What a task may wait for with no arrow from it: its setups, or for a teardown their work."""
    if not any(task.is_setup for task in tasks.values()):
        return {}
    work_of, found = scopes(tasks), {}
    up = {name: task.upstream for name, task in tasks.items()}
    for name, task in tasks.items():
        if task.is_teardown:
            work = {each for setup in task.upstream for each in work_of.get(setup, ())}
            awaited = work & reachable(name, up)
        else:
            awaited = {setup for setup, scope in work_of.items() if name in scope}
        if task.trigger_rule != "always" and (indirect := awaited - set(task.upstream)):
            found[name] = tuple(sorted(indirect))
    return found
