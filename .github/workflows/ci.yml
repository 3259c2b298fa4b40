name: CI

# The Linux jobs run the same make targets as `.ci/run`, side by side. Add a new target to both files.
on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

# A push to a pull request cancels the run of the push before it. Every commit on main is checked.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  # The committed component is compared byte for byte, so the compiler is pinned.
  RUSTUP_TOOLCHAIN: 1.95.0
  PYTHON: python

jobs:
  linux:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        # `npm` and `pip` list what a job installs from, and give its caches their keys. A job that installs
        # nothing must not ask for a cache, because the setup actions then have no directory to save.
        include:
          - name: lint
            # `check-component` comes first, because `lint` replaces a stale component.
            make: check-component check-generated check-page check-protocol lint lint-windows
            npm: |
              bindings/javascript/package-lock.json
              host/page/package-lock.json
              tests/package-lock.json
            pip: tests/requirements.txt
          - name: tests
            make: test test-old-git
            npm: |
              bindings/javascript/package-lock.json
              tests/package-lock.json
            pip: tests/requirements.txt
          - name: clients
            make: test-clients ARGS=--faults
            npm: tests/live/package-lock.json
            pip: tests/requirements.txt
          # Only here and not in `.ci/run`, because it compiles wasmtime a second time.
          - name: hosts
            make: test-hosts
          - name: package
            make: check-package
          - name: conformance
            make: conformance
            npm: tests/conformance/package-lock.json
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 22
          cache: ${{ matrix.npm && 'npm' || '' }}
          cache-dependency-path: ${{ matrix.npm }}
      - uses: actions/setup-python@v7
        with:
          python-version: '3.11'
          cache: ${{ matrix.pip && 'pip' || '' }}
          cache-dependency-path: ${{ matrix.pip }}
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt --target wasm32-wasip2
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.name }}
          # Pull requests read the caches of main. Saving their own would push those out.
          save-if: ${{ github.ref == 'refs/heads/main' }}
      - name: Allow the namespaces that isolate the real clients
        if: matrix.name == 'tests' || matrix.name == 'clients'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Use the runner's Firefox, because Ubuntu has no firefox-esr package
        if: matrix.name == 'tests'
        run: sudo ln -s "$(command -v firefox)" /usr/local/bin/firefox-esr
      - name: Install micromamba, which fetches an old git
        if: matrix.name == 'tests'
        run: |
          conda create -q -y -p "$RUNNER_TEMP/mamba" --override-channels -c conda-forge micromamba
          sudo ln -s "$RUNNER_TEMP/mamba/bin/micromamba" /usr/local/bin/micromamba
      - run: make ${{ matrix.make }}

  # `tests/left-out.txt` has the tests that each of these systems cannot run, with the reasons.
  elsewhere:
    name: tests on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - uses: actions/setup-python@v7
        with:
          python-version: '3.11'
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy
      - uses: Swatinem/rust-cache@v2
        with:
          save-if: ${{ github.ref == 'refs/heads/main' }}
      - if: runner.os == 'Windows'
        run: choco install make --no-progress
      - name: Use a temporary directory whose path has no link and no short name, because tests compare paths
        run: for name in TMPDIR TMP TEMP; do echo "$name=$RUNNER_TEMP"; done >> "$GITHUB_ENV"
      # These systems test the committed components, which the lint job checks.
      - run: mkdir -p dist && cp host/agent-rooms.wasm dist/ && make --assume-old=component test-elsewhere
      - if: ${{ !cancelled() }}
        run: cargo clippy --locked --release --workspace --all-targets -- -D warnings
