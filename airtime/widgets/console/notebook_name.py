"""The name by which a notebook's cells can reach a simulation."""

from itertools import count

from IPython.core.getipython import get_ipython

from airtime.simulation.door import Simulation


def name_in_notebook(sim: Simulation) -> str:
    """A simulation that has no name is given one that is not in use.

    Names such as `_` do not count: IPython binds them to other things as cells are run.
    """
    shell = get_ipython()
    if shell is None:
        return "sim"
    variables: dict[str, object] = shell.user_ns
    for name, value in list(variables.items()):
        if value is sim and not name.startswith("_"):
            return name
    candidates = ("console_sim" + (f"_{number}" if number > 1 else "") for number in count(1))
    unused = next(name for name in candidates if name not in variables)
    variables[unused] = sim
    return unused
