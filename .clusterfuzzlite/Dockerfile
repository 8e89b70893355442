FROM gcr.io/oss-fuzz-base/base-builder-rust
# The image's own nightly changes without notice. The sanitizer needs a flag that stable hides.
ENV RUSTUP_TOOLCHAIN=1.95.0 RUSTC_BOOTSTRAP=1
RUN rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component rust-src
COPY . $SRC/toolsieve
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/toolsieve
