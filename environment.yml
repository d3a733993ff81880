# binder/environment.yml is a copy of this file, and a test keeps the two equal.
name: airtime
channels:
  - conda-forge
dependencies:
  - python=3.11
  - ipywidgets>=8.1,<9
  - jinja2>=3.1.6,<4
  - jsonschema>=4.18,<5
  - jupyterlab>=4.2,<5
  - markdown-it-py>=3,<5
  - matplotlib-base>=3.8,<4
  - pandas>=2.2,<4
  - pathspec>=0.12,<2
  - python-dateutil>=2.9,<5
  - pytz>=2024.1
  - pyyaml>=6,<7
  - rich>=13.9,<16
  - pip
  - pip:
      # Older releases read some cron expressions differently from the recorded Airflow.
      - croniter>=8.0.1,<9
      - pendulum>=3.1,<4
