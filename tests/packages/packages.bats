#!/usr/bin/env bats
# tests/packages/run sets $PACKAGES and $ROOTS. $SOAK is the program that was packed.
# shellcheck disable=SC2016 # quoted for jq, or for the shell inside
load ../cli/common
load ../cli/servers

VERSION=$(cut -s -d '"' -f 2 "$ROOT/base/version.h")
ARCHIVE=soak-$VERSION-linux-x86_64

# inside COMMAND...: runs it in the system $SYSTEM, where this test's folder is "/tmp/a project".
inside() {
    unshare --mount sh -ec '
        mount -t proc proc "$1/proc"
        mount --rbind /dev "$1/dev"
        mount -t tmpfs tmpfs "$1/tmp"
        mkdir "$1/tmp/a project" "$1/tmp/packages"
        mount --bind "$2" "$1/tmp/a project"
        mount --bind "$3" "$1/tmp/packages"
        root=$1 && shift 3
        exec chroot "$root" /usr/bin/env -i -C "/tmp/a project" HOME=/tmp \
            PATH=/opt/tools/bin:/usr/local/bin:/usr/bin:/bin "$@"' - "$ROOTS/$SYSTEM" "$WORK" "$PACKAGES" "$@"
}

# Each of these sets $COMMAND.
install_archive() {
    tar -xzf "$PACKAGES/$ARCHIVE.tar.gz"
    COMMAND=$ARCHIVE/bin/soak
}
install_wheel() {
    inside python3 -m venv --system-site-packages venv
    inside venv/bin/python -m pip install --quiet --no-index "/tmp/packages/soak-$VERSION-py3-none-manylinux_2_28_x86_64.whl"
    COMMAND=venv/bin/soak
}
install_npm_package() {
    echo '{}' >package.json
    inside npm install --offline --ignore-scripts --no-audit "/tmp/packages/soak-$VERSION.tgz"
    COMMAND=node_modules/.bin/soak
}

write_python_leak() {
    cat >leak.py <<'END'
import time
sessions = []
while True:
    sessions.append(bytearray(2000))
    time.sleep(0.001)
END
}

finds_leaks() {
    exits 1 inside sh -c 'command -v cc || command -v gcc || command -v clang || exit 1'
    exits 0 inside "$COMMAND" run handle-wrap --quick --json
    holds '[.runs[].verdict] == ["growth", "stable"]'
    write_python_leak
    exits 1 inside "$COMMAND" watch --sites --duration 8s --json -- python3 leak.py
    holds '.runs[0].holders[0].path == ["module __main__", "sessions"]'
}

marker_works() {
    cat >test_it.py <<'END'
import pytest
kept = []
@pytest.mark.no_leak
@pytest.mark.parametrize("leaks", [False, True])
def test_it(leaks):
    (kept if leaks else []).append(bytearray(100))
END
    exits 1 inside venv/bin/python -m pytest --strict-markers -rA
    says out "PASSED test_it.py::test_it[False]"
    says out "test_it.py::test_it[True]: growth"
}

assertion_works() {
    echo 'const kept = []; export const leaky = () => { kept.push([1, 2]); }; export default () => [1, 2];' >it.mjs
    cat >it.test.mjs <<'END'
import { rejects } from 'node:assert';
import { assertNoLeak } from 'soak';
await assertNoLeak('it.mjs');
await rejects(assertNoLeak('it.mjs', 'leaky'), /growth/);
END
    exits 0 inside node it.test.mjs
}

@test "the archive finds leaks on Debian" { SYSTEM=debian; install_archive; finds_leaks; }
@test "the wheel finds leaks on Debian" { SYSTEM=debian; install_wheel; finds_leaks; marker_works; }
# Debian 12 has Node.js 18, which is too old for assertNoLeak.
@test "the npm package finds leaks on Debian" { SYSTEM=debian; install_npm_package; finds_leaks; }
@test "the archive finds leaks on glibc 2.28" {
    SYSTEM=old
    [ "$(inside python3 -c 'import os; print(os.confstr("CS_GNU_LIBC_VERSION"))')" = "glibc 2.28" ]
    install_archive
    finds_leaks
}
@test "the wheel finds leaks on glibc 2.28" { SYSTEM=old; install_wheel; finds_leaks; marker_works; }
@test "the npm package finds leaks on glibc 2.28" { SYSTEM=old; install_npm_package; finds_leaks; assertion_works; }

@test "each command passes on its environment and signals, and its exit code" {
    SYSTEM=debian
    for package in archive wheel npm_package; do
        install_$package
        inside "$COMMAND" watch --no-heap -- sh -c 'env; grep SigIgn /proc/self/status' >$package.seen 2>&1 || true
        says $package.seen HOME=/tmp
        lacks $package.seen LD_LIBRARY_PATH
        lacks $package.seen LC_CTYPE
        diff <(grep SigIgn archive.seen) <(grep SigIgn $package.seen)
        exits 2 inside "$COMMAND" no-such-command
        # The pid that the shell started has to be soak's own, so that no wrapper is in a signal's way.
        exits 0 inside sh -c '"$1" watch -- sh -c "touch began; sleep 30" &
            until rm began 2>/dev/null; do sleep 0.1; done; readlink /proc/$!/exe; kill $!; wait' - "$COMMAND"
        says out /bin/soak
    done
}

@test "a probe needs nothing but glibc 2.28" {
    SYSTEM=old
    install_archive
    for probe in "$ARCHIVE"/lib/soak/soak-{sites,launch,jvm}.so; do
        exits 0 inside LD_TRACE_LOADED_OBJECTS=1 LD_WARN=1 LD_BIND_NOW=1 /lib64/ld-linux-x86-64.so.2 "./$probe"
        says out "/lib64/libc.so.6"
        diff /dev/null <(cat out err | grep -v 'linux-vdso\|/lib64/')
    done
}

@test "the JVM's probe names a holder" {
    needs java
    install_archive
    cat >Leak.java <<'END'
public class Leak {
    static final java.util.List<byte[]> sessions = new java.util.ArrayList<>();
    public static void main(String[] arguments) throws Exception {
        for (;; Thread.sleep(1)) sessions.add(new byte[4000]);
    }
}
END
    javac Leak.java
    exits 1 "$COMMAND" watch --sites --duration 15s --json -- java Leak
    holds '.runs[0].holders[0].path | index("sessions")'
}

@test "TLS trusts the certificates of a system that keeps them as Red Hat does, and no others" {
    SYSTEM=old
    install_archive
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key -out ca 2>/dev/null
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=other -keyout /dev/null -out other 2>/dev/null
    cat key ca >both
    mock 200 both
    trace leak.csv '100 + t / 2'
    exits 1 inside "$COMMAND" import leak.csv
    for bundle in pki/ca-trust/extracted/pem/tls-ca-bundle.pem ssl/certs/ca-certificates.crt; do
        rm -rf "$ROOTS"/old/etc/{pki,ssl}
        install -D other "$ROOTS/old/etc/$bundle"
        exits 4 inside "$COMMAND" upload --to "http=${URL/http/https}/${bundle%%/*}"
        says err "--ca-file"
        install -D ca "$ROOTS/old/etc/$bundle"
        exits 0 inside "$COMMAND" upload --pending
    done
    asked 'length == 2'
}

@test "the packages hold the same files, with a licence for each library and no path of the build" {
    install_archive
    python3 -m zipfile -e "$PACKAGES"/*.whl wheel
    tar -xzf "$PACKAGES/soak-$VERSION.tgz"
    for folder in bin lib share; do
        diff -r "$ARCHIVE/$folder" "wheel/soak/$folder"
        diff -r "$ARCHIVE/$folder" "package/$folder"
    done
    holds ".version == \"$VERSION\" and .scripts == null and .dependencies == null" package/package.json
    licences=$ARCHIVE/share/doc/soak/licenses
    for library in "$ARCHIVE"/lib/soak/lib/*; do
        [ -s "$licences/$(awk -v name="${library##*/}:" '$1 == name { print $2 }' "$licences/README.txt").txt" ]
    done
    says "$licences/GPL-3.0.txt" "Version 3, 29 June 2007"
    lacks "$ARCHIVE/lib/soak/lib" "$ROOT"
    readelf -d "$ARCHIVE"/bin/soak "$ARCHIVE"/lib/soak/soak-* >dynamic
    lacks dynamic "$ROOT"
}

@test "pip builds and installs from a git URL" {
    git -C "$ROOT" rev-parse HEAD || skip "not a git checkout"
    python3 -m venv venv
    venv/bin/pip install --quiet --no-index "git+file://$ROOT"
    exits 0 venv/bin/soak run handle-wrap --quick
    write_python_leak
    exits 1 venv/bin/soak watch --sites --duration 8s -- venv/bin/python leak.py
    says out "module __main__ > sessions"
}
