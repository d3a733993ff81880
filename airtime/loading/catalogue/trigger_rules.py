"""The names of the trigger rules that each version of Airflow accepts."""

from airtime.versions import Version

IN_EVERY_VERSION = (
    *("all_success", "all_failed", "all_done", "all_done_setup_success", "all_skipped", "always"),
    *("none_failed", "none_failed_min_one_success", "none_skipped"),
    *("one_done", "one_failed", "one_success"),
)
OLD_NAMES = {"dummy": "always", "none_failed_or_skipped": "none_failed_min_one_success"}
NEWER = "all_done_min_one_success"
ALL = (*IN_EVERY_VERSION, *OLD_NAMES, NEWER)


def accepted_by(version: Version) -> dict[str, str]:
    """Each name that a DAG file may give, with the rule that it means."""
    rules = {rule: rule for rule in IN_EVERY_VERSION}
    if version.has_old_trigger_rule_names:
        rules |= OLD_NAMES
    if version.has_all_done_min_one_success:
        rules[NEWER] = NEWER
    return rules
