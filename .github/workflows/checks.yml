name: checks

on:
  push:
  pull_request:
  schedule:
    - cron: "17 5 1 * *"

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ github.event_name == 'schedule' && '3.x' || '3.11' }}
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # No lock file is kept, so every run takes the newest releases within the bounds.
      - name: Monthly, lift the upper bounds too
        if: github.event_name == 'schedule'
        run: sed -i -E 's/,<[0-9.]+//' pyproject.toml environment.yml binder/environment.yml
      - run: bash .ci/run

  # The README's test command, on the systems that many learners have.
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install uv
      - run: uv run pytest
