# shellcheck shell=bash
# Sourced by the other scripts: name what is needed, then call `install_missing`.

missing=()

# need PACKAGE PROGRAM-OR-FILE: the Debian package, and the sign that it or an equal is present.
need() {
    if ! command -v "$2" > /dev/null && [[ ! -e $2 ]]; then
        missing+=("$1")
    fi
}

install_missing() {
    if ! command -v cargo > /dev/null; then
        echo "Pharos is built with Rust: install it from https://rustup.rs and try again." >&2
        exit 1
    fi
    if ((${#missing[@]} == 0)); then
        return
    fi
    if ! command -v apt-get > /dev/null; then
        echo "Install your system's equivalents of these Debian packages: ${missing[*]}" >&2
        exit 1
    fi

    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get)
    if ((EUID != 0)); then
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing with apt: ${missing[*]}" >&2
    # Standard output is kept for the solver.
    "${apt[@]}" update >&2
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
    missing=()
}

# Puts the pinned Python packages first on the PATH. Call it from the project's root.
enter_python_environment() {
    need python3-venv /usr/lib/python3.*/ensurepip
    install_missing
    python3 -m venv target/python
    PATH=$PWD/target/python/bin:$PATH
    pip install --quiet --disable-pip-version-check --requirement tests/python/requirements.txt
}
