name: Nightly

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:
    inputs:
      time:
        description: How long each shard fuzzes
        default: 1h

permissions:
  actions: read
  contents: read

# Each night starts from the folder that the last one saved.
concurrency: nightly

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 355
    strategy:
      fail-fast: false
      matrix:
        # AddressSanitizer slows the fuzzers, and safe Rust gives it little to find.
        include:
          - { shard: 1, sanitizer: none }
          - { shard: 2, sanitizer: none }
          - { shard: 3, sanitizer: none }
          - { shard: 4, sanitizer: address }
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchain
      - uses: Swatinem/rust-cache@v2
        with:
          shared-key: campaign
          cache-on-failure: true
          save-if: ${{ matrix.shard == 1 }}
      - uses: ./.github/actions/last-night
      - run: cargo xtask campaign --sanitizer "$SANITIZER" --time "$TIME" --shard "$SHARD"
        # The merge gives the night's verdict, for this shard too.
        continue-on-error: true
        timeout-minutes: 340
        env:
          TIME: ${{ inputs.time || '1h' }}
          SANITIZER: ${{ matrix.sanitizer }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v6
        if: hashFiles('.campaign/report.json') != ''
        with:
          name: shard-${{ matrix.shard }}
          path: |
            .campaign
            !.campaign/scratch
            !.campaign/private
          include-hidden-files: true
          overwrite: true
          retention-days: 3

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchain
      - uses: Swatinem/rust-cache@v2
        with:
          shared-key: campaign
          save-if: false
      - uses: ./.github/actions/last-night
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: target/shards
      - run: cargo xtask campaign --merge target/shards
      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('.campaign/report.md') != '' }}
        run: cat .campaign/report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && hashFiles('.campaign/report.md') != '' }}
        with:
          path: .campaign
          key: campaign-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() && hashFiles('.campaign/report.md') != '' }}
        with:
          name: campaign
          path: |
            .campaign
            !.campaign/private
          include-hidden-files: true
          overwrite: true
          retention-days: 90

  # As people type it, so that it keeps working without a campaign around it.
  cargo-fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: json, toolchain: 1.95.0, sanitizer: none }
          - { target: faithful, toolchain: nightly-2026-05-20, sanitizer: address }
    env:
      TARGET: ${{ matrix.target }}
      TOOLCHAIN: ${{ matrix.toolchain }}
      SANITIZER: ${{ matrix.sanitizer }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchain
      - run: rustup toolchain install "$TOOLCHAIN" --profile minimal
      - run: cargo install cargo-fuzz --version 0.13.2 --locked --debug
      - run: cargo "+$TOOLCHAIN" fuzz run "$TARGET" --sanitizer "$SANITIZER" -- -max_total_time=900
      - uses: actions/upload-artifact@v6
        if: failure()
        with:
          name: cargo-fuzz-${{ matrix.target }}
          path: fuzz/artifacts

  known-bugs:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchain
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask bugs

  budgets:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchain
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask bench

  transparent:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchain
      - uses: Swatinem/rust-cache@v2
      - uses: actions/cache/restore@v5
        with:
          path: .transparent
          key: transparent-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: transparent-
      - run: cargo xtask transparent --time 10m --dir .transparent
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() }}
        with:
          path: .transparent
          key: transparent-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: transparent
          path: .transparent
          include-hidden-files: true
          overwrite: true
