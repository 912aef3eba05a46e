# shellcheck shell=bash
# Compilers and libraries for an old glibc, from conda-forge.

# conda_fetch STALE PREFIX PACKAGE...: does nothing if the prefix already has just these packages.
# Otherwise it also removes the folder STALE, which was built against the earlier ones.
conda_fetch() {
    local stale=$1
    shift
    [ "$(cat "$1/fetched" 2>/dev/null)" != "$*" ] || return 0
    command -v micromamba >/dev/null ||
        { echo "This needs micromamba, to fetch a compiler and libraries from conda-forge." >&2 && exit 2; }
    rm -rf "$1" "$stale"
    micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@"
    echo "$*" >"$1/fetched"
}
