FROM gcr.io/oss-fuzz-base/base-builder-rust
COPY . $SRC/toolsieve
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/toolsieve
