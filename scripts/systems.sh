# shellcheck shell=bash
# Sourced after packages.sh, from the project's root: builds for another system on x86-64 Linux.

PORTS=$PWD/target/ports

# enter_system windows|arm: installs its compilers, and points Cargo at it.
# Sets `triple`, and `cc` and `cxx` to the C and C++ compilers.
enter_system() {
    local gnu
    case $1 in
        windows)
            triple=x86_64-pc-windows-gnu gnu=x86_64-w64-mingw32
            cc=$gnu-gcc-posix cxx=$gnu-g++-posix
            need g++-mingw-w64-x86-64-posix "$cxx"
            ;;
        arm)
            triple=aarch64-unknown-linux-gnu gnu=aarch64-linux-gnu
            cc=$gnu-gcc cxx=$gnu-g++
            need g++-aarch64-linux-gnu "$cxx"
            ;;
        *)
            echo "The systems are windows and arm, not $1." >&2
            exit 2
            ;;
    esac
    install_missing
    if [[ ! -d $(rustc --print target-libdir --target "$triple") ]]; then
        rustup target add "$triple"
    fi

    local name=${triple//-/_}
    export CARGO_TARGET_DIR=$PORTS/build CARGO_BUILD_TARGET=$triple COMPILER_PATH=$PORTS/linker
    export "CC_$name=$cc" "CXX_$name=$cxx" "CARGO_TARGET_${name^^}_LINKER=$cc"
    export "BINDGEN_EXTRA_CLANG_ARGS_$name=-isystem /usr/$gnu/include"
    if [[ $1 == windows ]]; then
        # Windows has no C++ library of GCC's, so the linker must find the static one first.
        mkdir -p "$PORTS/static"
        ln -sf "$("$cxx" -print-file-name=libstdc++.a)" "$PORTS/static"
        export "CARGO_TARGET_${name^^}_RUSTFLAGS=-L $PORTS/static"
        # MinGW's linker takes minutes over the sections of HiGHS, and Debian's build of this GCC
        # ignores -fuse-ld. So Rust's LLD takes the place of the step that calls it.
        local steps
        steps=$PORTS/linker/$gnu/$("$cc" -dumpversion)
        mkdir -p "$steps"
        printf '#!/bin/sh\nexec "%s" -flavor gnu "$@"\n' \
            "$(rustc --print target-libdir)/../bin/rust-lld" > "$steps/collect2"
        chmod +x "$steps/collect2"
    fi
}
