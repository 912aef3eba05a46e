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

# borrow_libcsv PREFIX: conda-forge has no libcsv, so this copies Debian's, which asks nothing new of
# glibc. It is entered in PREFIX/borrowed as conda's packages are in conda-meta, for bundle.py.
borrow_libcsv() {
    local version about=$1/borrowed/libcsv
    dpkg-query -W -f '${Status}' libcsv-dev 2>/dev/null | grep -q 'ok installed' ||
        { echo "This needs libcsv-dev, from Debian or Ubuntu. Get it with: make deps" >&2 && exit 2; }
    version=$(dpkg-query -W -f '${source:Version}' libcsv-dev)
    cp -p /usr/include/csv.h "$1/include"
    cp -p "$(dpkg-query -L libcsv-dev | grep '/libcsv\.so$')" "$1/lib/libcsv.so.3"
    ln -sf libcsv.so.3 "$1/lib/libcsv.so"
    install -Dm644 -t "$about/info/licenses" /usr/share/doc/libcsv3/copyright /usr/share/common-licenses/LGPL-2.1
    cat >"$about.json" <<END
{"name": "libcsv", "version": "$version", "build": "deb", "license": "LGPL-2.1-or-later",
 "files": ["lib/libcsv.so.3"], "link": {"source": "$about"}}
END
}
