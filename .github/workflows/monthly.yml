# GitHub disables a scheduled workflow in an idle repository, so this one does nothing else.
name: monthly

on:
  schedule:
    - cron: "17 5 1 * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # a test builds the site of an earlier commit
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - name: Lift the upper bounds, to take the newest release of every Python package
        run: sed -i -E 's/,<[0-9.]+//' pyproject.toml environment.yml binder/environment.yml
      - run: bash .ci/run
