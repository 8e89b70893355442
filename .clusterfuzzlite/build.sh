#!/bin/bash
# Builds the fuzzers into $OUT, each with its dictionary, options and seeds.
set -euo pipefail

cargo fuzz build --sanitizer "$SANITIZER" --codegen-units 16

# The builder's flags are meant for the fuzzers. xtask is an ordinary program.
built="${CARGO_TARGET_DIR:-target}/$(rustc --print host-tuple)/release"
env -u RUSTFLAGS cargo xtask fuzz --prebuilt "$built" --export "$OUT"

for seeds in "$OUT"/*_seed_corpus; do
  if [ -n "$(ls "$seeds")" ]; then zip -qjr "$seeds.zip" "$seeds"; fi
  rm -r "$seeds"
done
