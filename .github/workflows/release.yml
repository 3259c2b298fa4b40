name: Release

# Builds every platform's files and attaches them to a draft release. Publishing them is done by hand.
on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  pack:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
      PYTHON: python
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - uses: actions/setup-python@v7
        with:
          python-version: '3.11'
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: runner.os == 'Windows'
        run: choco install make --no-progress
      # Every platform ships the committed components, which CI has checked.
      - run: mkdir -p dist && make --assume-old=component dist packages
      - run: |
          python -m pip install dist/agent_rooms_cli-*.whl
          export AGENT_COMM_DATA_DIR="$RUNNER_TEMP/rooms"
          agent-rooms create dev
          agent-rooms --agent ann send dev "@bob hello"
          agent-rooms --agent bob wait dev | grep hello
          # A clear replaces the room's log, which Windows refuses while another process has it open.
          agent-rooms tail dev > "$RUNNER_TEMP/tail" &
          trap 'kill $!' EXIT
          for _ in $(seq 30); do grep -q hello "$RUNNER_TEMP/tail" || sleep 1; done
          grep hello "$RUNNER_TEMP/tail"
          agent-rooms clear dev --confirm
          agent-rooms --agent ann send dev "@bob again"
          agent-rooms --agent bob wait dev | grep again
          agent-rooms read dev > "$RUNNER_TEMP/history"
          if grep hello "$RUNNER_TEMP/history"; then exit 1; fi
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.os }}
          path: dist/

  # It is the same on every platform, and is not committed.
  plugin:
    runs-on: ubuntu-24.04
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-wasip2
      - run: make plugin
      - uses: actions/upload-artifact@v4
        with:
          name: dist-plugin
          path: dist/

  draft:
    if: github.ref_type == 'tag'
    needs: [pack, plugin]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: platforms
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          mkdir dist && find platforms -type f -exec cp {} dist \;
          (cd dist && sha256sum -- * > ../SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes dist/* SHA256SUMS
