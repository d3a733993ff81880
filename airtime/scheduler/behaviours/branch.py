"""A branch: its code would choose a path, so `behave(follows=...)` says which."""

from airtime.common.errors import AirtimeError
from airtime.model.outcomes import Outcome, Result, Succeeded
from airtime.scheduler.behaviours.protocol import Behaviour, Context
from airtime.scheduler.behaviours.work import work


class Branch(Behaviour):
    operators = ("BaseBranchOperator",)

    def start(self, context: Context) -> Outcome:
        """Until it is told what to follow, every path runs."""
        if context.script.follows is None:
            return work(context)
        paths = [context.render(path).strip() for path in context.script.follows]
        working = work(context)
        if not isinstance(working.then(), Succeeded):
            return working
        return working._replace(then=lambda: Succeeded(follow(context, list(filter(None, paths)))))


def follow(context: Context, paths: list[str]) -> Result:
    """Children that are neither chosen nor downstream of a chosen task are skipped."""
    dag, children = context.dag, frozenset(context.task.downstream)
    chosen: set[str] = set()
    for path in paths:
        members = [name for name in dag.tasks if name == path or name.startswith(f"{path}.")]
        if not members:
            raise AirtimeError(f"it chose {path!r}, which is not a task of this DAG")
        chosen.update(members, *map(dag.below, members))
    return Result(paths, followed=children & chosen, skipped=children - chosen)
