name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    env:
      # The committed component is compared byte for byte, so the compiler is pinned.
      RUSTUP_TOOLCHAIN: 1.95.0
      PYTHON: python
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: '3.11'
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt --target wasm32-wasip2
      - if: runner.os == 'Linux'
        # The client tests need namespaces.
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 && .ci/run
      # The tests need Linux's namespaces, /proc and strace.
      - if: runner.os != 'Linux'
        run: cargo clippy --locked -- -D warnings
