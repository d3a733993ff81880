# A change to one file, or its removal, can break a DAG in another, so the whole folder is checked.
- id: airtime
  name: airtime
  description: Check a folder of Airflow DAGs. To name another folder, set `args`.
  language: python
  entry: airtime explain --fail-on error
  args: [dags]
  pass_filenames: false
  always_run: true
