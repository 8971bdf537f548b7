# Sourced by ./dev: runs the tests. tests/pytest.ini explains the markers that choose them.
# shellcheck shell=bash

# Each runner's log and exit status, as scripts/count_tests.py takes them. A failure stops no other.
RESULTS=()

# Many tests wait for a disk, a server or another process, so there is one more worker than cores.
WORKERS=$(($(getconf _NPROCESSORS_ONLN) + 1))

# A finding aborts the program, so that no test can take it for an expected exit status of 1.
export {A,T}SAN_OPTIONS=halt_on_error=1:abort_on_error=1
export UBSAN_OPTIONS=$ASAN_OPTIONS:print_stacktrace=1

# timed TITLE COMMAND...
timed() {
    local start=$SECONDS
    "${@:2}"
    say "$1 took $((SECONDS - start)) s"
}

# run_pytest DIR SUITE COMMAND...: COMMAND starts pytest.
run_pytest() {
    local log=$1/meson-logs/pytest-$2.xml status=0
    rm -f "$log"
    say "Running the $2 tests"
    NAVPACK_BUILD=$PWD/$1 PYTHONPATH=$PWD/$1/site "${@:3}" -q --disable-warnings -n $WORKERS \
        --maxprocesses 8 --junitxml="$log" || status=$?
    RESULTS+=(--pytest "$log" "$status")
}

# Python can load an extension that was built with AddressSanitizer only after GCC's run time.
asan_runtime() {
    local runtime
    runtime=$("${CC:-cc}" -print-file-name=libasan.so)
    [[ -f $runtime && $("${CC:-cc}" --version) != *clang* ]] && echo "$runtime"
}

# run_suites DIR MARKERS [MESON_OPTION...]: builds in DIR, and runs the C tests and those tests of
# the command and of the package that the pytest expression MARKERS chooses.
run_suites() {
    local dir=$1 status=0 pytest=("$PYTHON" -m pytest -m "$2" --dist worksteal)
    local package_tests=("${pytest[@]}" tests/python --ignore tests/python/heavy)
    need_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
    need_python "$VENV" test package
    build_with_package "$dir" "${@:3}" ${CI:+-Dwerror=true}

    say "Running the C tests"
    rm -f "$dir/meson-logs/testlog.json"
    meson test -C "$dir" --no-rebuild --print-errorlogs || status=$?
    RESULTS+=(--meson "$dir/meson-logs/testlog.json" "$status")
    run_pytest "$dir" command "${pytest[@]}" tests --ignore tests/python

    if [[ $dir == build ]]; then
        run_pytest build package "${package_tests[@]}"
    elif [[ $dir == build-address && $(asan_runtime) ]]; then
        # The interpreter is not instrumented, and it does not free everything at exit.
        run_pytest "$dir" package env LD_PRELOAD="$(asan_runtime)" PYTHONMALLOC=malloc \
            ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0" "${package_tests[@]}"
    fi
}

# run_sanitized address|thread
run_sanitized() {
    # A sanitizer's report needs only line numbers. CFLAGS=-g2 adds the variables, for a debugger.
    local -x CFLAGS="-g1 ${CFLAGS:-}"
    local options=(-Doptimization=1 -Db_lundef=false)
    if [[ $1 == address ]]; then
        run_suites build-address "not no_sanitizer" -Db_sanitize=address,undefined "${options[@]}"
    else
        run_suites build-thread "threaded and not slow" -Db_sanitize=thread "${options[@]}"
    fi
}

run_heavy() {
    # A worker takes seconds to import the trainers, and these tests seldom wait, so each core gets
    # one worker. PyTorch's threads would only spin against them. The files keep their order, so
    # that the slow tests of the wheel start early.
    local WORKERS=$((WORKERS - 1))
    run_pytest build heavy env OMP_NUM_THREADS=1 "$HEAVY_PYTHON" -m pytest --dist loadfile \
        --no-loadscope-reorder tests/python/heavy
}

# A test that runs under AddressSanitizer does not also run on the optimised build, unless it
# checks values that optimisation could change.
run_everything() {
    local markers="" installer
    need_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
    need_python "$VENV" build
    (
        need_heavy_python
        need_sources
    ) &
    installer=$!
    if [[ $(asan_runtime) ]]; then markers="no_sanitizer or exact_values"; fi
    # This comes first, so that Python compiles the tests' modules without a sanitizer.
    timed "The optimised build's stage" run_suites build "$markers"
    timed "AddressSanitizer's stage" run_sanitized address
    timed "ThreadSanitizer's stage" run_sanitized thread
    wait $installer
    timed "The heavy tests' stage" run_heavy
}
