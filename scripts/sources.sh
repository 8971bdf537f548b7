# Sourced by ./dev: the sources of the libraries that navpack needs, in subprojects/.
# shellcheck shell=bash

# debian_source NAME FOLDER: for a machine that reaches only its package mirror. It needs no root.
# The version is this system's, and not always the wrap's.
debian_source() {
    local work=$PWD/build/apt
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o APT::Sandbox::User="$(id -un)")
    have apt-get dpkg-source || die "cannot download $1 (see build/download.log); put the archive" \
        "that each of subprojects/*.wrap names in subprojects/packagecache/"
    if [[ ! -f $work/sources.list ]]; then
        mkdir -p "$work/lists/partial"
        # shellcheck disable=SC2016,SC1091
        apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
            'Created-By: Packages' "Release: $(. /etc/os-release && echo "$VERSION_CODENAME")" |
            sort -u >"$work/sources.list"
    fi
    once "$work/update.stamp" "$(date +%F)" "${apt[@]}" update
    rm -rf "$work/source" && mkdir "$work/source"
    (cd "$work/source" && "${apt[@]}" source --download-only "${1/libpng/libpng-dev}" >/dev/null)
    dpkg-source -q --no-copy --extract "$work"/source/*.dsc "$work/source/tree" >/dev/null 2>&1
    echo "dev: $1 is this system's source package, $(basename "$work"/source/*.dsc .dsc)" >&2
    rm -rf "$work"/source/tree/{debian,.pc}
    mv "$work/source/tree" "$2"
}

need_sources() {
    local wrap name folder online=true
    for wrap in subprojects/*.wrap; do
        name=$(basename "$wrap" .wrap)
        folder=subprojects/$(sed -n 's/^directory = //p' "$wrap")
        # Meson takes half a minute to give up, so one failure ends its turn.
        if [[ ! -d $folder ]] && $online; then
            need_python "$VENV" build
            say "Downloading $name"
            "$VENV/bin/meson" subprojects download "$name" >build/download.log 2>&1 || online=false
        fi
        [[ -d $folder ]] || debian_source "$name" "$folder"
        cp -u "subprojects/packagefiles/$name/meson.build" "$folder"
    done
}
