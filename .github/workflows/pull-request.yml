name: Pull request

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchain
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask ci

  instructions:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      # What is checked out is the merge, so its first parent is the base branch. On main, it is the commit before.
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: ./.github/actions/toolchain
      - uses: Swatinem/rust-cache@v2
      - run: sudo apt-get update && sudo apt-get install --yes valgrind
      - uses: actions/cache/restore@v5
        with:
          path: .comparisons.jsonl
          key: comparisons-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: comparisons-
      - run: cargo xtask bench --against HEAD^1 --history .comparisons.jsonl --summary "$GITHUB_STEP_SUMMARY"
      # Only what has landed teaches the thresholds.
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && github.event_name == 'push' && hashFiles('.comparisons.jsonl') != '' }}
        with:
          path: .comparisons.jsonl
          key: comparisons-${{ github.run_id }}-${{ github.run_attempt }}
