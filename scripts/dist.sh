# Sourced by ./dev: builds for other machines. Zig's compiler brings the headers of any glibc and of
# macOS, and links its own C++ library statically.
# shellcheck shell=bash

OLDEST_GLIBC=2.28 OLDEST_PYTHON=cp310

# make_dist FOLDER: the sdist of the last commit, and the wheel that is built from it.
make_dist() (
    local work=$PWD/build/dist platform zig
    platform=manylinux_${OLDEST_GLIBC/./_}_$(uname -m)
    need_python "$VENV" build dist
    need_sources
    PATH=$PWD/$VENV/bin:$PATH
    zig=$(python -c 'import ziglang; print(*ziglang.__path__)')
    PATH=$zig:$PATH
    local target="-target $(uname -m)-linux-gnu.$OLDEST_GLIBC"
    export CC="zig cc $target" CXX="zig c++ $target" AR="zig ar"
    # Unless it is told not to, Zig's compiler writes debug information and builds a sanitizer.
    export {C,CXX}FLAGS="-g0 -fno-sanitize=undefined" LDFLAGS=-s

    rm -rf "$work" && mkdir -p "$work" "$1"
    say "Building the sdist and the wheel"
    python -m build --no-isolation --outdir "$work" -Csetup-args=--wrap-mode=forcefallback \
        -Csetup-args="-Druntime_notices=$zig/LICENSE,$zig/lib/libcxx/LICENSE.TXT" \
        >"$work/log" 2>&1 || die "$(tail -n 60 "$work/log")"
    python -m wheel tags --remove --python-tag "$OLDEST_PYTHON" "$work"/*.whl >/dev/null
    auditwheel repair --plat "$platform" --only-plat --wheel-dir "$1" "$work"/*.whl \
        2>"$work/log" || die "$(<"$work/log")"
    mv "$work"/*.tar.gz "$1"
    ls -l "$1"
)

# cross_build NAME [TARGET...]: builds in build-NAME/, as packaging/NAME.ini says.
cross_build() {
    say "Building in build-$1/"
    with_new_meson configure_in "build-$1" --cross-file "packaging/$1.ini" -Dwerror=true \
        --wrap-mode=forcefallback
    with_new_meson compile_in "build-$1" "${@:2}"
}
