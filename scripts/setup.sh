# Sourced by ./dev: system packages, the virtual environment and build folders.
# shellcheck shell=bash

# Debian's names. Each has a probe in have_package.
BUILD_PACKAGES=(build-essential meson ninja-build pkg-config libpng-dev libcjson-dev
    libutf8proc-dev libxxhash-dev libyaml-dev libdeflate-dev zlib1g-dev libzimg-dev)
TEST_PACKAGES=(libcmocka-dev python3-venv python3-dev)

VENV=build/venv
PYTHON=$VENV/bin/python

say() {
    printf '\n== %s\n' "$*"
}

die() {
    printf 'dev: %s\n' "$*" >&2
    exit 1
}

have() {
    hash "$@" 2>/dev/null
}

# Looks for what a package provides, so that a copy from pip, conda or source counts too.
have_package() {
    case $1 in
    build-essential) have "${CC:-cc}" "${CXX:-c++}" make objcopy ;;
    ninja-build) have ninja ;;
    libpng-dev) pkg-config --exists libpng ;;
    libyaml-dev) pkg-config --exists yaml-0.1 ;;
    zlib1g-dev) pkg-config --exists zlib ;;
    libzimg-dev) pkg-config --exists zimg ;;
    libcmocka-dev) pkg-config --exists cmocka ;;
    libdeflate-dev) pkg-config --exists libdeflate || "${CC:-cc}" -E - <<<'#include <libdeflate.h>' ;;
    # Where apt cannot install these three, Meson builds them from subprojects/.
    libcjson-dev | libutf8proc-dev | libxxhash-dev) pkg-config --exists "${1%-dev}" || ! have apt-get ;;
    python3-venv) python3 -c 'import ensurepip, venv' ;;
    python3-dev) [[ -f $(python3 -c 'import sysconfig as s; print(s.get_path("include"))')/Python.h ]] ;;
    *) have "$1" ;;
    esac >/dev/null 2>&1
}

# need_packages PACKAGE...: installs those that are missing, or stops and names them.
need_packages() {
    local package missing=() as_root=()
    for package; do
        have_package "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    have apt-get || die "install your system's equivalents of these Debian packages: ${missing[*]}"
    if ((EUID != 0)); then
        have sudo || die "there is no sudo here; as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    # One unreachable repository fails the update, though the others may have all that is needed.
    "${as_root[@]}" apt-get update -qq || echo "dev: going on with the package lists at hand" >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}"
}

# is_current STAMP TEXT: whether the file STAMP holds TEXT.
is_current() {
    [[ -f $1 && $(<"$1") == "$2" ]]
}

# need_python REQUIREMENTS: makes $PYTHON, with the packages of that file.
need_python() {
    local origin stamp=$VENV/${1//\//-}.stamp
    origin="$PWD $(python3 -c 'import sys; print(sys.executable, sys.version)')"
    if ! is_current "$VENV/origin.stamp" "$origin"; then
        say "Making a virtual environment in $VENV/"
        python3 -m venv --clear "$VENV"
        echo "$origin" >"$VENV/origin.stamp"
    fi
    if ! is_current "$stamp" "$(<"$1")"; then
        say "Installing $1 in $VENV/"
        "$PYTHON" -m pip install --quiet --disable-pip-version-check -r "$1"
        cp "$1" "$stamp"
    fi
}

# build_in DIR [MESON_OPTION...]: configures DIR if need be, and compiles.
build_in() {
    local dir=$1 stamp=$1/meson-private/dev.stamp wanted
    shift
    wanted="$PWD $(meson --version) ${CC:-} ${CFLAGS:-} ${LDFLAGS:-} $*"
    say "Building in $dir/"
    if ! is_current "$stamp" "$wanted" || ! ninja -C "$dir" build.ninja >/dev/null 2>&1; then
        # Unlike `meson setup --wipe`, this keeps the objects and the virtual environment, and it
        # works whichever version of Meson was here before.
        rm -rf "$dir/meson-private" "$dir/build.ninja"
        mkdir -p "$dir"
        meson setup "$dir" "$@" >"$dir/setup.log" 2>&1 || die "$(<"$dir/setup.log")"
        echo "$wanted" >"$stamp"
    fi
    # On a terminal Ninja keeps to one line; elsewhere only its diagnostics are worth having.
    if [[ -t 1 ]]; then
        ninja -C "$dir"
    else
        ninja -C "$dir" | sed '/^\[[0-9]*\/[0-9]*\] /d; /^ninja: Entering/d'
    fi
}
