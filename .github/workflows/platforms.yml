# The README's two commands on each platform, and the wheel. Every other check is in .ci/run.
name: Platforms

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  readme:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: The README's example and test commands
        shell: bash
        run: |
          unset CI # or the tests on public collections, which are not here, would fail, not skip
          for ending in quickstart.py pytest; do
            command=$(grep -m1 -E "^python3 -m venv .*$ending\s*\$" README.md | tr -d '\r')
            if [ "$RUNNER_OS" = Windows ]; then
              command=${command//.venv\/bin/.venv/Scripts}
            fi
            bash -ec "$command"
          done

  wheel:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - run: pip install build && python -m build
      - uses: actions/upload-artifact@v4
        with:
          name: distributions
          path: dist
          if-no-files-found: error
