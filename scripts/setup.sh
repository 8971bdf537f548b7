# Sourced by ./dev: system packages, the Python environments and build folders.
# shellcheck shell=bash

# Debian's names, each with the pkg-config module that shows it to be there, from any source.
BUILD_PACKAGES=(build-essential meson ninja-build pkg-config libpng-dev:libpng zlib1g-dev:zlib
    libyaml-dev:yaml-0.1 libzimg-dev:zimg libjpeg-dev:libjpeg libdeflate-dev libcjson-dev:libcjson
    libutf8proc-dev:libutf8proc libxxhash-dev:libxxhash)
TEST_PACKAGES=(libcmocka-dev:cmocka python3-venv python3-dev locales)

SYSTEM_PYTHON=$(command -v python3 || echo python3)
VENV=build/venv PYTHON=build/venv/bin/python
HEAVY_ENV=build/venv-all HEAVY_PYTHON=build/venv-all/bin/python
PIP=(-m pip --quiet --disable-pip-version-check)
PINS=requirements/pins.txt
export PIP_ROOT_USER_ACTION=ignore
# Many container images set this. Each process would then compile PyTorch's and pytest's modules anew.
unset PYTHONDONTWRITEBYTECODE

say() { printf '\n== %s\n' "$*"; }
die() { echo "dev: $*" >&2 && exit 1; }
have() { hash "$@" 2>/dev/null; }
can_install() { ((EUID == 0)) && have apt-get; }

have_package() {
    case $1 in
    *:*) pkg-config --exists "${1#*:}" ;;
    build-essential) have "${CC:-cc}" "${CXX:-c++}" make objcopy ;;
    libdeflate-dev) pkg-config --exists libdeflate || "${CC:-cc}" -E - <<<'#include <libdeflate.h>' ;;
    libclang-rt-dev) clang -fsanitize=fuzzer,address -x c -o /dev/null - <<<'int LLVMFuzzerTestOneInput;' ;;
    locales) [[ -f /usr/share/i18n/locales/de_DE ]] ;;
    python3-venv) "$SYSTEM_PYTHON" -c 'import ensurepip, venv' ;;
    python3-dev) [[ -f $("$SYSTEM_PYTHON" -c 'import sysconfig as s; print(s.get_path("include"))')/Python.h ]] ;;
    g++-aarch64-linux-gnu) have aarch64-linux-gnu-g++ ;;
    qemu-user) have qemu-aarch64 ;;
    *) have "${1%-build}" ;;
    esac >/dev/null 2>&1
}

# need_packages PACKAGE...: root installs those that are missing with apt. Anyone else gets the
# tools from pip and the libraries from their sources, and is told of the rest.
need_packages() {
    local package missing=()
    if ! can_install; then
        need_python "$VENV" build
        have pkg-config || need_python "$VENV" pkgconf
        PATH=$PWD/$VENV/bin:$PATH
    fi
    for package; do have_package "$package" || missing+=("${package%:*}"); done
    ((${#missing[@]})) || return 0
    if can_install; then
        say "Installing with apt-get: ${missing[*]}"
        # One unreachable repository fails the update, though the others may have all that is needed.
        apt-get update -qq || echo "dev: going on with the package lists at hand" >&2
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}"
        return
    fi
    for package in "${missing[@]}"; do
        case $package in
        locales) ;; # their tests are skipped
        libclang-*) die "install clang's libFuzzer" ;;
        *lib*-dev) need_sources ;;
        *) die "install what Debian calls $package, or your system's equivalent" ;;
        esac
    done
}

# once STAMP TEXT COMMAND...: runs COMMAND unless the file STAMP says that it ran for TEXT.
once() {
    if [[ -f $1 && $(<"$1") == "$2" ]]; then return; fi
    "${@:3}"
    echo "$2" >"$1"
}

# pip's PyTorch for Linux brings gigabytes of CUDA libraries; conda-forge has one without them.
# torchvision comes with it, since pip's would replace that PyTorch.
make_environment() {
    local conda
    say "Making a Python environment in $1/"
    for conda in micromamba mamba conda; do
        rm -rf "$1"
        [[ $1 == "$HEAVY_ENV" ]] && have "$conda" &&
            "$conda" create --quiet --yes --prefix "$PWD/$1" --override-channels -c conda-forge \
                "python=$("$SYSTEM_PYTHON" -V | grep -o '3\.[0-9]*')" pip \
                "pytorch-cpu=$(pin_of torch)" "torchvision=$(pin_of torchvision)=cpu*" &&
            return
    done
    "$SYSTEM_PYTHON" -m venv --clear "$1" || die "this needs Python 3.10 or later, with its venv module"
}

pin_of() { sed -n "s/^$1==\([^ ]*\).*/\1/p" "$PINS"; }

# need_python ENV NAME...: makes ENV, with the packages of each requirements/NAME.txt.
need_python() {
    local name options
    once "$1/origin.stamp" "$PWD $("$SYSTEM_PYTHON" -VV)" make_environment "$1"
    for name in "${@:2}"; do
        # Python compiles the few modules that are imported, which is quicker than compiling all.
        options=(--no-compile -r "requirements/$name.txt" -c "$PINS")
        if [[ $name == *-no-deps ]]; then options+=(--no-deps); fi
        once "$1/$name.stamp" "$(cat "requirements/$name.txt" "$PINS")" \
            "$1/bin/python" "${PIP[@]}" install "${options[@]}"
    done
}

need_heavy_python() { need_python "$HEAVY_ENV" test heavy heavy-no-deps; }

# The Python package needs a later Meson than the system may have.
with_new_meson() { PATH=$PWD/$VENV/bin:$PATH "$@"; }

# Unlike `meson setup --wipe`, this keeps the objects and the environments, and it works whichever
# version of Meson was there before.
configure_anew() {
    rm -rf "$1/meson-private" "$1/build.ninja"
    mkdir -p "$1"
    meson setup "$@" >"$1/setup.log" 2>&1 || die "$(<"$1/setup.log")"
}

# configure_in DIR [MESON_OPTION...]
configure_in() {
    local stamp=$1/meson-private/dev.stamp
    ninja -C "$1" build.ninja >/dev/null 2>&1 || rm -f "$stamp"
    once "$stamp" "$PWD $(meson --version) ${CC:-} ${CFLAGS:-} ${LDFLAGS:-} $*" configure_anew "$@"
}

# compile_in DIR [TARGET...]: on a terminal Ninja keeps to one line; elsewhere it shows only faults.
compile_in() {
    if [[ -t 1 ]]; then ninja -C "$@"; else ninja -C "$@" | sed '/^\[[0-9/]*\] /d; /^ninja: Ent/d'; fi
}

# build_in DIR [MESON_OPTION...]
build_in() {
    say "Building in $1/"
    configure_in "$@"
    compile_in "$1"
}

# build_with_package DIR [MESON_OPTION...]: builds the tests and the Python package from the same
# objects, and installs the package in DIR/site. Its ABI is stable, so it suits any Python.
build_with_package() {
    need_python "$VENV" build
    PATH=$PWD/$VENV/bin:$PATH
    build_in "$@" -Dtests=enabled -Dpython=true -Dpython.platlibdir="$PWD/$1/site"
    rm -rf "$1/site"
    meson install -C "$1" --no-rebuild --quiet --tags python-runtime
}
