"""What the rules looked at, and what they could not."""

from airtime.analysis.names import callables
from airtime.analysis.project import Case
from airtime.analysis.rules.templates import first_run
from airtime.common import words
from airtime.judge.copies import working_tasks
from airtime.model.rows import RunType
from airtime.simulation.templates import includes_a_file


def checked(case: Case) -> list[str]:
    """Phrases that can follow "Checked:"."""
    codes = [task.code for task in working_tasks(case.dag)]
    templates = [template for code in codes if code.jinja.complete for template in code.templates]
    functions = {function for code in codes for function in code.functions}
    counts = {
        "template": sum(not template.file for template in templates),
        "template file": len({template.file for template in templates if template.file}),
    }
    run = (
        "the first scheduled run"
        if first_run(case).run_type is RunType.SCHEDULED
        else "a triggered run"
    )
    found = ["the schedule and its dates"]
    if rendered := [words.count(count, noun) for noun, count in counts.items() if count]:
        found.append(f"{' and '.join(rendered)} rendered for {run}")
    read = {(each.file, each.line) for each in functions if callables.readings(each) is not None}
    if read:
        found.append(f"{words.count(len(read), 'callable')} read for the context's names (not run)")
    return found


def unchecked(case: Case) -> list[str]:
    """Phrases that can follow "Not checked:"."""
    found = [
        f"the tasks, which may not be the real ones ({note.place})"
        for note in case.dag.unknown_tasks
    ]
    for task in working_tasks(case.dag):
        code = task.code
        if task.is_mapped:
            found.append(f"the values that {task.task_id} is mapped over ({code.place})")
        if code.templates and not code.jinja.complete:
            found.append("the templates, since a part of the DAG's Jinja set-up is not known")
        found += [
            f"the template file {template.text}, which was not found here ({code.place})"
            for template in code.missing_files
            if not template.is_no_file_name
        ]
        found += [
            f"{argument}, whose code could not be read ({code.place})"
            for argument in code.unread_functions
        ]
        found += [
            f"{function.name}(), whose code could not be read ({code.place})"
            for function in code.functions
            if callables.readings(function) is None
        ]
        found += [
            f"any file that a template includes and that is not here ({code.place})"
            for template in code.templates
            if includes_a_file(template.text, code.jinja)
        ]
    return list(dict.fromkeys(found))
