"""From a DAG's operators to its tasks."""

from datetime import datetime
from graphlib import CycleError, TopologicalSorter
from typing import Any

from airtime.common.errors import AirtimeError, one_of
from airtime.loading.catalogue import spellings, trigger_rules, validation
from airtime.loading.catalogue.sensors import check_sensor
from airtime.loading.freezing import calls, caveats
from airtime.loading.freezing.arguments import Arguments, Invalid, as_data, as_fields
from airtime.loading.freezing.functions import UsersDateFunction
from airtime.loading.freezing.priorities import priorities
from airtime.loading.freezing.taskcode import code_of
from airtime.loading.parse import current
from airtime.loading.standins.assets import BaseAsset, condition_of
from airtime.loading.standins.dag import DAG
from airtime.loading.standins.hitl import HITLOperator
from airtime.loading.standins.operators import BaseOperator
from airtime.loading.standins.params import params_from
from airtime.loading.standins.results import with_references
from airtime.loading.unknown import mark_in
from airtime.model.assets import Asset
from airtime.model.definitions import DEFAULT_POOL, Task

SET_BY_AIRFLOW = {  # attributes of every operator that are not its arguments
    *("upstream_task_ids", "downstream_task_ids"),
    *("is_setup", "is_teardown", "on_failure_fail_dagrun"),
}


def tasks_of(dag: DAG, start: datetime | None, end: datetime | None) -> dict[str, Task]:
    above = {name: tuple(sorted(task.upstream_task_ids)) for name, task in dag.task_dict.items()}
    try:
        order = list(TopologicalSorter({**dict.fromkeys(above, ()), **above}).static_order())
    except CycleError as error:
        raise AirtimeError(f"The tasks form a cycle: {' >> '.join(error.args[1])}.") from None
    given = {name: Arguments.of(dag.task_dict[name]) for name in order}
    priority, tasks = priorities(dag, given), {}
    for name in order:
        operator = dag.task_dict[name]
        try:
            tasks[name] = _task(operator, given[name], dag, priority[name], start, end)
        except AirtimeError as error:
            raise Invalid(str(error), operator._airtime.place) from None
    return tasks


def _task(
    operator: BaseOperator,
    given: Arguments,
    dag: DAG,
    priority: int,
    start: datetime | None,
    end: datetime | None,
) -> Task:
    version, arguments = current().version, _own_arguments(given)
    settings, rules = version.settings, trigger_rules.accepted_by(version)
    children = map(dag.get_task, operator.downstream_task_ids)
    waits = bool(given.take("wait_for_downstream"))
    backoff = given.take("retry_exponential_backoff", 0, int | float)
    fields = as_fields(params_from(dag.params, given.left.pop("params", None)))
    params = {name: field.value for name, field in fields.items()}
    mapping, groups = calls.mapping_of(operator), calls.mapped_groups_of(operator)
    expanded = [each.sources for each in (mapping, *(group.mapping for group in groups)) if each]
    _check_rule(operator, dag)
    classes, outlets = _classes(operator), _outlets(given)
    if type(operator).__name__ == operator._airtime_kind.airflow_class and not mapping:
        check_sensor(classes, arguments)
    caveat = _caveat(operator, given, classes)
    return Task(
        task_id=given.take("task_id"),
        operator=type(operator).__name__,
        classes=classes,
        arguments=arguments,
        upstream=tuple(sorted(given.take("upstream_task_ids"))),
        downstream=tuple(sorted(given.take("downstream_task_ids"))),
        trigger_rule=rules[
            one_of("trigger_rule", given.take("trigger_rule", "all_success"), rules)
        ],
        start_date=max(filter(None, [given.date("start_date"), start]), default=None),
        end_date=min(filter(None, [given.date("end_date"), end]), default=None),
        retries=_retries(given, settings.default_task_retries),
        retry_delay=given.length("retry_delay", settings.default_task_retry_delay),
        backoff=2 if backoff is True else backoff or 1,
        max_retry_delay=given.length("max_retry_delay"),
        execution_timeout=given.length("execution_timeout"),
        depends_on_past=bool(given.take("depends_on_past")) or waits,
        ignore_first_depends_on_past=given.take(
            "ignore_first_depends_on_past", settings.ignore_first_depends_on_past_by_default
        ),
        wait_for_downstream=waits,
        priority=priority,
        max_active_tis_per_dag=given.take("max_active_tis_per_dag", given.take("task_concurrency")),
        pool=str(given.take("pool") or DEFAULT_POOL),
        pool_slots=given.take("pool_slots", 1, int),
        outlets=outlets,
        is_setup=operator.is_setup,
        is_teardown=operator.is_teardown,
        on_failure_fail_dagrun=operator.is_teardown and _counts_for_the_run(operator),
        fields=fields,
        mapping=mapping,
        mapped_groups=groups,
        call=calls.call_of(operator),
        multiple_outputs=bool(given.take("multiple_outputs")),
        do_xcom_push=bool(given.take("do_xcom_push", True)),
        max_active_tis_per_dagrun=given.take("max_active_tis_per_dagrun", None, int),
        has_callback=_has_callback(given),
        decides_run=_counts_for_the_run(operator) and not any(map(_counts_for_the_run, children)),
        code=code_of(operator, dag, [*arguments.values(), params, expanded]),
        params=params,
        prompt=operator._airtime.prompt,
        details=given.rest(only=_stored_names(operator)),
        unsimulated=caveat.clause if caveat else None,
    )


def _check_rule(operator: BaseOperator, dag: DAG) -> None:
    if current().version.checks_fail_fast_again:
        validation.check_fail_fast(vars(dag), vars(operator))
    rule = vars(operator).get("trigger_rule")
    if rule is None or operator.is_teardown or mark_in(rule) or rule == "all_success":
        return
    for setup in (task for task in operator.upstream_list if task.is_setup):
        raise AirtimeError(
            f"{operator.task_id} follows the setup {setup.task_id}, so its trigger rule must be "
            f"all_success, not {rule}."
        )


def _has_callback(given: Arguments) -> bool:
    names = ["on_execute_callback", "on_success_callback"]
    names += ["inlets"] if current().version.inlets_need_a_worker else []
    return any(mark_in(value) or value for value in map(given.left.get, names))


def _own_arguments(given: Arguments) -> dict[str, Any]:
    """Those that this operator adds to what every operator has."""
    common = spellings.arguments_of(["BaseOperator"]) | SET_BY_AIRFLOW
    own = {name: value for name, value in given.left.items() if name not in common}
    arguments = dict(as_data(with_references(own)))
    if callable(function := own.get("execution_date_fn")) and not mark_in(function):
        arguments["execution_date_fn"] = UsersDateFunction.wrap(function)
    return arguments


def _classes(operator: BaseOperator) -> tuple[str, ...]:
    """A subclass with code of its own need not do what Airflow's class does."""
    classes = operator._airtime_kind.classes
    if _is_mapped_prompt(operator):
        return ()
    if caveats.SIMULATED_WHOLE.isdisjoint(classes):
        return classes
    if hasattr(type(operator), "execute"):
        return ()
    return ("BaseSensorOperator",) if hasattr(type(operator), "poke") else classes


def _is_mapped_prompt(operator: BaseOperator) -> bool:
    return bool(operator._airtime.mapping) and isinstance(operator, HITLOperator)


def _outlets(given: Arguments) -> tuple[Asset, ...]:
    """Those that are not assets, such as lineage's own classes, start nothing."""
    outlets = given.left.pop("outlets", None)
    listed = outlets if isinstance(outlets, list | tuple | set) else [outlets]
    if any(mark_in(each) or (isinstance(each, BaseAsset) and not each._airtime) for each in listed):
        current().note(str(caveats.UNKNOWN_ASSETS), given.place)
    return tuple(asset for asset in map(condition_of, listed) if isinstance(asset, Asset))


def _caveat(
    operator: BaseOperator, given: Arguments, classes: tuple[str, ...]
) -> caveats.Caveat | None:
    """Why the task's outcome is not known. It is noted too."""
    found = [caveat for name, caveat in caveats.BY_SENSOR_ARGUMENT.items() if given.left.get(name)]
    if "SubDagOperator" in classes:
        found = [caveats.SUBDAG]
    elif operator._airtime.has_condition:
        found = [caveats.CONDITION]
    elif _is_mapped_prompt(operator):
        found = [caveats.MAPPED_PROMPT]
    elif operator._airtime_kind.classes and not classes:
        found = [caveats.OWN_CODE]
    elif mark_in(given.left.get("pool")):
        found.append(
            caveats.Caveat(
                "its pool comes from a value that airtime does not know", "default_pool is assumed"
            )
        )
    for note in filter(None, [*found, caveats.untold(classes)]):
        current().note(str(note), given.place)
    return next(iter(found), None)


def _stored_names(operator: BaseOperator) -> frozenset[str] | None:
    """The arguments that reach Airflow's serialized DAG. None if that is not known."""
    airflow_class = operator._airtime_kind.airflow_class
    if not airflow_class:
        return None
    return spellings.stored_arguments(airflow_class).union(map(str, type(operator).template_fields))


def _retries(given: Arguments, default: int) -> int:
    """Airflow takes whatever int() does."""
    retries = given.left.get("retries")
    is_number = isinstance(retries, str) and str.strip(retries).isdecimal()
    return int(given.take("retries", default, str if is_number else int | float))


def _counts_for_the_run(operator: BaseOperator) -> bool:
    return not operator.is_teardown or bool(vars(operator).get("on_failure_fail_dagrun"))
