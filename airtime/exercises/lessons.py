"""The lessons of the course, by the names of their notebooks."""

from airtime.common.errors import one_of

LESSONS = (
    "00_start",
    "01_data_intervals",
    "02_catchup",
    "03_airflow_2_and_3",
    "04_time_zones",
    "05_renames",
    "06_rerunning_history",
    "07_human_in_the_loop",
    "08_custom_timetables",
    "09_your_own_dag",
)


def lesson_named(name: object) -> str:
    """From 2, "02" or "02_catchup"."""
    text = str(name).strip().removesuffix(".ipynb")
    numbered = {lesson[:2]: lesson for lesson in LESSONS}
    return numbered.get(text.zfill(2)) or one_of("lesson", text, LESSONS)
