#!/usr/bin/env bats
# Slow: each leak needs some seconds to show.
# shellcheck disable=SC2016 # quoted for jq
load common
load node
load attach

write_leaks() {
    cat >leak.js <<'END'
const seen = [];
setInterval(function note() { seen.length < 40000 && seen.push(new Array(500).fill(seen.length)); }, 3);
console.log('ready');
END
    cat >Leak.java <<'END'
public class Leak {
    static final java.util.List<byte[]> audit = new java.util.ArrayList<>();
    public static void main(String[] arguments) throws Exception {
        for (System.out.println("ready"); audit.size() < 40000; Thread.sleep(3)) audit.add(new byte[4000]);
    }
}
END
}

has_socket() { [ -n "$(find "/proc/$1/fd" -lname 'socket:*')" ]; }

@test "a running Node.js gives its holder after a visit that was killed, and its port is closed again" {
    needs_node && write_leaks
    running leak node leak.js
    killed_visit "$PID" grep -q 'Debugger attached' leak.log
    eventually not has_socket "$PID"
    eventually not has_table "$PID"
    sleep 2 # for the probe to notice
    visit sites "$PID" --sites --duration 7s --extend 40s
    says sites.err 'its own handler for that may run'
    holds '.runs[0] | .verdict == "growth" and .unseen == [] and .holders[0].path == ["module leak.js", "seen"]' sites.json
    not has_socket "$PID"
}

@test "a JVM in namespaces of its own gives its holder" {
    needs javac && write_leaks && javac Leak.java
    unshare --pid --mount --net --fork true 2>/dev/null || skip "cannot make namespaces"
    running leak unshare --pid --mount --net --fork --kill-child --mount-proc \
        sh -c 'mount -t tmpfs own /tmp && cp Leak.class /tmp && cd /tmp && exec java -Xmx300m Leak'
    jvm=$(pgrep -P "$PID")
    visit sites "$jvm" --sites --duration 7s --extend 40s
    holds '.runs[0] | .verdict == "growth" and .unseen == [] and .holders[0].path == ["class Leak", "audit"]' sites.json
    [ -z "$(find "/proc/$jvm/root/tmp" -name '.soak*' -o -name '.attach*' -o -name '.java_pid*')" ]
}

@test "a JVM that does not catch the signal is not sent it" {
    needs javac && write_leaks && javac Leak.java
    running leak java -Xmx300m -Xrs -XX:+DisableAttachMechanism Leak
    visit sites "$PID" --sites --duration 1s
    says sites.json 'its JVM does not take commands from outside'
    kill -0 "$PID"
    diff - leak.log <<<ready
}

@test "Node.js's port is closed wherever it opens, and a handler of its own is given as the reason" {
    needs_node
    running moved node -e "process.debugPort = $(free_port); setInterval(() => {}, 99); console.log('ready')"
    visit moved "$PID" --heap --duration 1s
    says moved.log 'Debugger attached'
    not has_socket "$PID"
    running own node -e "process.on('SIGUSR1', () => console.log('heard')); setInterval(() => {}, 99); console.log('ready')"
    visit own "$PID" --heap --duration 1s
    says own.json 'It may have a handler of its own'
    diff - own.log <<<$'ready\nheard'
}
