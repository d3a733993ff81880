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
)
# What brings somebody here, and the lessons to take for it, by number.
ROUTES = {
    "I work with Airflow 2, or am moving from it": (0, 1, 2, 3),
    "I only know Airflow 3": (0, 4, 6, 7, 9),
    "My DAG is stuck, or did not start another": (1, 10, 11, 12, 13),
    "I am about to edit a schedule, or to upgrade": (1, 2, 3, 14),
}
