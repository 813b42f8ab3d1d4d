name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, .ci/run --long]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # The public API is compared with that of a released commit.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup update stable && rustup default stable && rustup component add clippy rustfmt
      - run: ${{ matrix.command }}

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      # Snapshots are compared byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: cargo test --locked --workspace --no-fail-fast
