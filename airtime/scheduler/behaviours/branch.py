"""A branch: its code would choose a path, so `behave(follows=...)` says which."""

from airtime.common.errors import AirtimeError
from airtime.model.outcomes import Outcome, Result
from airtime.scheduler.behaviours.protocol import Behaviour, Context
from airtime.scheduler.behaviours.work import work


class Branch(Behaviour):
    operators = ("BaseBranchOperator",)

    def start(self, context: Context) -> Outcome:
        """Until it is told what to follow, every path runs."""
        if context.script.follows is None:
            return work(context)
        paths = [context.render(path).strip() for path in context.script.follows]
        return work(context, follow(context, [path for path in paths if path]))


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
