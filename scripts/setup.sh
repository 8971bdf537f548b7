# Sourced by ./dev: system packages, the Python environments and build folders.
# shellcheck shell=bash

# Debian's names. Each has a probe in have_package.
BUILD_PACKAGES=(build-essential meson ninja-build pkg-config libpng-dev libcjson-dev
    libutf8proc-dev libxxhash-dev libyaml-dev libdeflate-dev zlib1g-dev libzimg-dev)
TEST_PACKAGES=(libcmocka-dev python3-venv python3-dev locales)

VENV=build/venv
PYTHON=$VENV/bin/python
HEAVY_ENV=build/venv-all
HEAVY_PYTHON=$HEAVY_ENV/bin/python
# From pip, torchvision would replace conda's PyTorch.
CONDA_PACKAGES=(pip pytorch-cpu 'torchvision=*=cpu*')
PIP=(-m pip --quiet --disable-pip-version-check)
export PIP_ROOT_USER_ACTION=ignore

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
    libopencv-dev) pkg-config --exists opencv4 ;;
    libturbojpeg0-dev) pkg-config --exists libturbojpeg ;;
    libzimg-dev) pkg-config --exists zimg ;;
    libcmocka-dev) pkg-config --exists cmocka ;;
    libdeflate-dev) pkg-config --exists libdeflate || "${CC:-cc}" -E - <<<'#include <libdeflate.h>' ;;
    # Where apt cannot install these three, Meson builds them from subprojects/.
    libcjson-dev | libutf8proc-dev | libxxhash-dev) pkg-config --exists "${1%-dev}" || ! have apt-get ;;
    libclang-rt-dev) clang -fsanitize=fuzzer,address -x c -o /dev/null - <<<'int LLVMFuzzerTestOneInput(void) { return 0; }' ;;
    # Only the tests of a decimal-comma locale use it, and they can be skipped.
    locales) [[ -f /usr/share/i18n/locales/de_DE ]] || ! have apt-get ;;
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

# install_requirements ENV FILE...: installs each file that has changed since it was last installed.
install_requirements() {
    local file stamp options
    for file in "${@:2}"; do
        stamp=$1/${file//\//-}.stamp
        if ! is_current "$stamp" "$(<"$file")"; then
            say "Installing $file in $1/"
            options=(-r "$file")
            if [[ $file == *-no-deps.txt ]]; then options+=(--no-deps); fi
            "$1/bin/python" "${PIP[@]}" install "${options[@]}"
            cp "$file" "$stamp"
        fi
    done
}

python_origin() {
    echo "$PWD $(python3 -c 'import sys; print(sys.executable, sys.version)')"
}

# need_python REQUIREMENTS...: makes $PYTHON, with the packages of those files.
need_python() {
    if ! is_current "$VENV/origin.stamp" "$(python_origin)"; then
        say "Making a virtual environment in $VENV/"
        python3 -m venv --clear "$VENV"
        python_origin >"$VENV/origin.stamp"
    fi
    install_requirements "$VENV" "$@"
}

# pip's PyTorch for Linux brings gigabytes of CUDA libraries; conda-forge has one without them.
make_conda_environment() {
    local conda version
    version=$(python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])')
    for conda in micromamba mamba conda; do
        have "$conda" || continue
        say "Making an environment with a CPU build of PyTorch in $HEAVY_ENV/, using $conda"
        "$conda" create --quiet --yes --prefix "$PWD/$HEAVY_ENV" --override-channels \
            --channel conda-forge "python=$version" "${CONDA_PACKAGES[@]}" && return
        echo "dev: $conda failed" >&2
        rm -rf "$HEAVY_ENV"
    done
    return 1
}

# need_heavy_python: makes $HEAVY_PYTHON, with PyTorch and the other large packages.
need_heavy_python() {
    local origin
    origin="$(python_origin) ${CONDA_PACKAGES[*]}"
    if ! is_current "$HEAVY_ENV/origin.stamp" "$origin"; then
        rm -rf "$HEAVY_ENV"
        if ! make_conda_environment; then
            say "Making a virtual environment in $HEAVY_ENV/"
            python3 -m venv "$HEAVY_ENV"
        fi
        echo "$origin" >"$HEAVY_ENV/origin.stamp"
    fi
    install_requirements "$HEAVY_ENV" tests/requirements.txt tests/python/heavy/requirements.txt \
        tests/python/heavy/requirements-no-deps.txt
}

# with_new_meson COMMAND...: the Python package needs a later Meson than the system may have.
with_new_meson() {
    PATH=$PWD/$VENV/bin:$PATH "$@"
}

# need_wheel DIR [MESON_OPTION...]: makes the package's wheel in DIR/wheel/, if its sources changed.
need_wheel() {
    local dir=$1 wanted
    shift
    need_python tests/python/requirements.txt
    wanted="$(python_origin) $* $(find include src meson.build meson_options.txt pyproject.toml \
        -type f -not -name '*.pyc' -exec cksum {} + | sort | cksum)"
    if ! is_current "$dir/wheel/sources.stamp" "$wanted"; then
        say "Building the Python package in $dir/python/"
        rm -rf "$dir/wheel"
        with_new_meson "$PYTHON" "${PIP[@]}" wheel . --no-deps --no-build-isolation \
            --wheel-dir "$dir/wheel" --config-settings=build-dir="$dir/python" \
            "${@/#/--config-settings=setup-args=}"
        echo "$wanted" >"$dir/wheel/sources.stamp"
    fi
}

# need_navpack ENV: installs the package there. Its ABI is stable, so one wheel suits every ENV.
need_navpack() {
    need_wheel build
    if ! is_current "$1/navpack.stamp" "$(<build/wheel/sources.stamp)"; then
        "$1/bin/python" "${PIP[@]}" install --no-deps --force-reinstall build/wheel/*.whl
        cp build/wheel/sources.stamp "$1/navpack.stamp"
    fi
}

# configure_in DIR [MESON_OPTION...]: configures DIR if need be.
configure_in() {
    local dir=$1 stamp=$1/meson-private/dev.stamp wanted
    shift
    wanted="$PWD $(meson --version) ${CC:-} ${CFLAGS:-} ${LDFLAGS:-} $*"
    if ! is_current "$stamp" "$wanted" || ! ninja -C "$dir" build.ninja >/dev/null 2>&1; then
        # Unlike `meson setup --wipe`, this keeps the objects and the virtual environment, and it
        # works whichever version of Meson was here before.
        rm -rf "$dir/meson-private" "$dir/build.ninja"
        mkdir -p "$dir"
        meson setup "$dir" "$@" >"$dir/setup.log" 2>&1 || die "$(<"$dir/setup.log")"
        echo "$wanted" >"$stamp"
    fi
}

# compile_in DIR [TARGET...]
compile_in() {
    # On a terminal Ninja keeps to one line; elsewhere only its diagnostics are worth having.
    if [[ -t 1 ]]; then
        ninja -C "$@"
    else
        ninja -C "$@" | sed '/^\[[0-9]*\/[0-9]*\] /d; /^ninja: Entering/d'
    fi
}

# build_in DIR [MESON_OPTION...]: configures DIR if need be, and compiles.
build_in() {
    say "Building in $1/"
    configure_in "$@"
    compile_in "$1"
}
