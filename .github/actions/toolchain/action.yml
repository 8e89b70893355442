name: Toolchain
description: Installs the one version of Rust that every workflow uses

# A new compiler changes edges, instruction counts and lints, so it comes by a commit of its own.
runs:
  using: composite
  steps:
    - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt
      shell: bash
    - run: rustup default 1.95.0
      shell: bash
