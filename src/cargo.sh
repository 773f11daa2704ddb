#!/bin/sh
# Runs cargo for Makevars and Makevars.win. Usage: sh cargo.sh build [CARGO OPTION...] | tidy
#
# A tarball holds its crates in vendor.tar.xz, and keeps to CRAN's rules: no network, two jobs and
# nothing written outside the package. A checkout builds incrementally, as cargo is set up to.
set -e
cd rust
PATH=$PATH:$HOME/.cargo/bin
action=$1
shift

case $action in
  build)
    if [ -f vendor.tar.xz ]; then
      mkdir -p target
      tar -xf vendor.tar.xz -C target
      export CARGO_HOME="$PWD/target/home"
      set -- "$@" --offline --jobs 2 \
        --config 'source.crates-io.replace-with="vendored"' \
        --config 'source.vendored.directory="target/vendor"'
    fi
    # Always the release profile, though devtools asks for a debug build.
    set -x
    cargo build --lib --release --locked --target-dir target --features "${IRONBARK_FEATURES:-}" "$@"
    ;;
  tidy)
    [ ! -f vendor.tar.xz ] || rm -rf target
    ;;
esac
