"""The names that Airflow 3 took from templates, each with what has the same value there."""

DAYS = ("ds", "ds_nodash")
OLD_NAMES: dict[str, str | None] = {  # None where it depends on the schedule
    "execution_date": "logical_date",
    "dag_run.execution_date": "logical_date",
    **{
        f"{owner}.{name}": "logical_date"
        for owner in ("ti", "task_instance")
        for name in ("execution_date", "logical_date")
    },
    "dag_run.external_trigger": "(dag_run.run_type in ('manual', 'operator_triggered'))",
    "next_execution_date": "data_interval_end",
    "next_ds": "(data_interval_end | ds)",
    "next_ds_nodash": "(data_interval_end | ds_nodash)",
    "prev_execution_date_success": "prev_data_interval_start_success",
    "yesterday_ds": "macros.ds_add(ds, -1)",
    "tomorrow_ds": "macros.ds_add(ds, 1)",
    "yesterday_ds_nodash": "((logical_date - macros.timedelta(days=1)) | ds_nodash)",
    "tomorrow_ds_nodash": "((logical_date + macros.timedelta(days=1)) | ds_nodash)",
    "prev_execution_date": None,
    "prev_ds": None,
    "prev_ds_nodash": None,
}
NEIGHBOURS = {  # the dates of the runs before and after, by the filter that each has
    f"{side}_{form or 'execution_date'}": form
    for side in ("prev", "next")
    for form in (None, *DAYS)
}
