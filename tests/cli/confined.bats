#!/usr/bin/env bats
# Where a probe cannot be harmless, it stands aside.
# shellcheck disable=SC2016 # quoted for an inner shell
load common

NOBODY=(setpriv --reuid 65534 --regid 65534 --clear-groups)
needs_root() { "${NOBODY[@]}" true 2>/dev/null || skip "only root can change its user"; }

@test "a program lives under seccomp, and the run says that it was not read" {
    for mode in prctl seccomp; do
        same_under_sites "$PROGRAMS/confined" $mode
        holds '.runs[0].unseen | all(.reason | test("seccomp"))'
    done
}

@test "a coroutine with a tiny stack can allocate" {
    same_under_sites "$PROGRAMS/confined" stack
}

@test "a program has all of a tight limit to itself" {
    same_under_sites sh -c 'ulimit -v 9000; exec "$0" stack' "$PROGRAMS/confined"
    same_under_sites sh -c 'ulimit -d 2000; exec "$0" stack' "$PROGRAMS/confined"
}

@test "another user's program can lock its memory" {
    needs_root
    chmod 755 . && cp "$PROGRAMS/confined" .
    ulimit -l 8192
    same_under_sites "${NOBODY[@]}" ./confined lock
}

@test "a child that is born in a chroot is unseen" {
    needs_root
    same_under_sites "$PROGRAMS/confined" jail
    holds '.runs[0] | (.unseen | all(.reason | test("chroot"))) and any(.warnings[]; test("was not read"))'
}

@test "a private or emptied TMPDIR costs a child nothing" {
    needs node
    mkdir -m 700 private
    export TMPDIR=$PWD/private
    same_under_sites sh -c 'rm -rf "$TMPDIR"/*; node -p 1'
    same_under_sites sh -c 'rm -rf "$(dirname "${SOAK_PROGRESS:-$TMPDIR/a/b}")"; node -p 1'
    needs_root
    cd /
    "$SOAK" watch --db "$WORK/soak.db" --json --heap -- "${NOBODY[@]}" sh -c 'echo step=1 >$SOAK_PROGRESS; node -e 0' >"$WORK/out" || true
    holds '.runs[0] | .exit_code == 0 and .steps == 1' "$WORK/out"
}

@test "Node.js keeps the options of its --env-file, and starts under any spelling of its permission model" {
    needs_node
    echo 'NODE_OPTIONS=--max-old-space-size=77' >a.env
    same_under_sites node --env-file a.env -p 'v8.getHeapStatistics().heap_size_limit'
    flag=$(node --help | grep -o -m 1 -e '--experimental-permission' -e '--permission')
    for spelling in "$flag" "${flag/l-p/l_p}" "$flag=true"; do
        same_under_sites node --no-warnings "$spelling" -p 1
    done
    same_under_sites env NODE_OPTIONS="--no-warnings \"$flag\"" node -p 1
}

@test "with no flag, Node.js runs its tests, loads its own NODE_OPTIONS, and starts a worker after emptying TMPDIR" {
    needs node
    alike() {
        "$@" >alone
        soak watch --json -- "$@" >out 2>watched || true
        holds '.runs[0].exit_code == 0'
        says watched "$(tail -n 1 alone)"
    }
    echo 'require("node:test")("waits", () => new Promise(done => setTimeout(done, 1500)))' >a.test.js
    alike sh -c 'node --test a.test.js >/dev/null && echo passed'
    alike node -p '"options: " + process.env.NODE_OPTIONS'
    chmod 755 . && mkdir tmp
    TMPDIR=$PWD/tmp alike node -e 'for (const name of fs.readdirSync("tmp")) fs.rmSync(`tmp/${name}`, { recursive: true });
        new worker_threads.Worker("console.log(`worked`)", { eval: true })'
    alike sh -c 'ulimit -d 70000; node -e "setTimeout(console.log, 700, 1)" >/dev/null 2>&1; echo "code $?"'
}

@test "a JVM prints its version alone, and writes a class archive" {
    needs javac
    same_under_sites java -version
    echo 'public class Empty { public static void main(String[] a) {} }' >Empty.java
    javac Empty.java && jar cf empty.jar Empty.class
    soak watch --json --heap -- java -XX:ArchiveClassesAtExit=empty.jsa -cp empty.jar Empty >out || true
    holds '.runs[0].exit_code == 0'
    [ -s empty.jsa ]
}

@test "with no flag, nothing is loaded into Python or a native program, and nothing at all with --no-heap" {
    soak watch -- sh -c 'python3 -c "print(open(\"/proc/self/maps\").read())" >python; cat /proc/self/maps /proc/self/environ >native' || true
    soak watch --no-heap -- sh -c 'cat /proc/$$/maps >shell' || true
    for maps in python native shell; do
        says $maps libc
        lacks $maps soak-launch.so
    done
}

@test "OpenSSH's server, whose children confine themselves, serves a connection" {
    [ -x /usr/sbin/sshd ] || skip "sshd is not installed"
    [ "$(id -u)" != 0 ] || mkdir -p /run/sshd
    ssh-keygen -q -N '' -t ed25519 -f key
    port=$(free_port)
    background "$SOAK" watch --heap --duration 60s -- /usr/sbin/sshd -D -f /dev/null -h "$PWD/key" -o "ListenAddress 127.0.0.1:$port" \
        -o "AuthorizedKeysFile $PWD/key.pub" -o 'StrictModes no' -o 'PidFile none' >out 2>err
    eventually ssh -F none -i key -p "$port" -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null 127.0.0.1 true
}
