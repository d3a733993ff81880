"""The lessons of the course, by the names of their notebooks."""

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
    "10_skips_and_branches",
    "11_sensors",
    "12_stuck_tasks",
    "13_assets",
    "14_changing_a_live_dag",
    "15_when_tasks_fail",
    "16_passing_data",
)
# What brings somebody here, and the lessons to take for it, on any version of Airflow.
ROUTES = {
    "I want to know when my DAG runs": (0, 1, 2, 3, 4),
    "I need to change or rerun past work": (0, 2, 5, 6),
    "My DAG is stuck, or did not start another": (0, 1, 10, 11, 12, 13),
    "I am about to edit a schedule, or to upgrade": (0, 1, 2, 3, 14),
    "My tasks fail, or pass data to each other": (0, 1, 10, 15, 16),
}
