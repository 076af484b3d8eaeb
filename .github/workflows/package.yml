name: Package

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    name: Build and smoke-test on ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # The builder's glibc bounds where the packages run, so it is not left to the runner.
          - { system: linux, runner: ubuntu-latest, container: "python:3.11-bookworm" }
          - { system: windows, runner: windows-latest, container: "" }
          - { system: macos, runner: macos-latest, container: "" }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 40
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v5
      - if: matrix.container == ''
        uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: matrix.system == 'windows'
        run: choco install nsis --yes --no-progress
      - run: python packaging/build.py
      - uses: actions/upload-artifact@v5
        with:
          name: reviewer-${{ matrix.system }}
          path: dist/
          if-no-files-found: error
