#!/usr/bin/env bats
# Slow: each leak needs some seconds to show.
# shellcheck disable=SC2016 # quoted for jq
load common
load python
load holders

@test "ten kinds of holder are named beside a large cache, and all but a local one after an exit" {
    needs_python
    start_until_enough running -- "$PYTHON" "$LEAKS/many.py" 1000000
    start ending --ready '^ready' -- "$PYTHON" "$LEAKS/many.py" 3000
    finish
    sort >expected <<'END'
module __main__ > audit
module __main__ > Cart > everyone
module __main__ > count > samples
module __main__ > per_thread > seen: thread-local
module __main__ > price: function-cache
module __main__ > shop > carts > [*] > history
module __main__ > shop > newest
module __main__ > shop > sessions
module __main__ > text
locals of main > kept
END
    paths running | diff expected -
    paths ending | diff <(grep -v locals expected) -
    holds '.runs[0] | .unseen == [] and .series.processes.peak == 1' running.json
    holds '.runs[0] | .exit_code == 0 and (.holders[] | select(.path[-1] == "audit")) as $audit |
        $audit.type == "list" and $audit.language == "python" and ($audit.share | near(0.11; 0.5)) and
        ([.sites[.holders[].sites[]] | .frames[.lead].function] | index("work")) and
        ($audit.items_per_second | near(800; 0.3))' ending.json
    soak show --json --db ending.db >stored.json || true
    diff <(jq '.runs[0].holders' ending.json) <(jq '.runs[0].holders' stored.json)
}

@test "garbage in cycles is no growth, and what only C code refers to is said to be so" {
    needs_python
    cat >leak.py <<'END'
import ctypes, gc, sys, time
gc.disable()
began = time.monotonic()
for n in range(3000):
    made = [bytes(4000)]
    made.append(made) if sys.argv[1] == "cycle" else ctypes.pythonapi.Py_IncRef(ctypes.py_object(made))
    time.sleep(max(began + n / 800 - time.monotonic(), 0))
END
    start cycle -- "$PYTHON" leak.py cycle
    start extension -- "$PYTHON" leak.py extension
    finish
    holds '.runs[0] | .verdict == "inconclusive" and .series.private.rule == "cycles" and [.holders[].kind] == ["garbage"]' cycle.json
    holds '.runs[0] | .verdict == "growth" and [.holders[] | .path, .kind, .type] == [["C code"], "native-code", "list"]' extension.json
}

@test "native blocks belong to the nearest extension object, and not to the first that leads to them" {
    needs_python
    "$PYTHON" -c 'import _ctypes; _ctypes.__file__' 2>/dev/null || skip "needs ctypes as an extension module"
    cat >chain.py <<'END'
import ctypes, time
calloc = ctypes.CDLL(None).calloc
calloc.restype = ctypes.c_void_p
def link_of(block):
    return ctypes.c_void_p.from_address(block)
def block_before(other):
    block = calloc(1, 4000)
    link_of(block).value = other
    return block
bystander, owner = ctypes.c_void_p(), ctypes.c_void_p(block_before(None))
bystander.value = block_before(block_before(owner.value))
while True:
    link_of(owner.value).value = block_before(link_of(owner.value).value)
    time.sleep(0.001)
END
    start chain --duration 4s -- "$PYTHON" chain.py
    finish
    [ "$(paths chain)" = 'module __main__ > owner' ]
}

@test "what is retained after a teardown has its line and its holder, though the program then rests or exits" {
    needs_python
    cat >session.py <<'END'
import sys, time
table, opened = [bytes(5000) for _ in range(4000)], []
def phase(name):
    time.sleep(0.7), print(name, flush=True), time.sleep(0.7)
phase("baseline")
began, scratch = time.monotonic(), [b"x" * 5000 + bytes(n % 9) for n in range(100)]
opened.append({"weights": [b"x" * 100000 + bytes(n % 9) for n in range(500)]})
del scratch
time.sleep(4 * (time.monotonic() - began))  # however slowly that came, it is one step and no climb
phase("released")
time.sleep(int(sys.argv[1]))
END
    start rests --load 'until grep -q released rests.err; do sleep 0.1; done; sleep 1' --pattern '^(?<phase>\w+)$' -- "$PYTHON" session.py 100
    start exits --pattern '^(?<phase>\w+)$' -- "$PYTHON" session.py 0
    # As on a busy machine, soak asks this one to wait at its exit before its script has begun.
    mkdir slow && cat >slow/sitecustomize.py <<'END'
import glob, os, time
print("baseline", flush=True)
while not glob.glob(os.environ["SOAK_PROBES"] + "/.*.wanted"):
    time.sleep(0.01)
for _ in range(30):
    bytes(1000000), time.sleep(0.01)
END
    sed '/^phase("baseline")/d; s/^table.*/opened = []/' session.py >late.py
    PYTHONPATH=$PWD/slow start late --pattern '^(?<phase>\w+)$' -- "$PYTHON" late.py 0
    finish
    for run in rests exits; do # the bytes are estimated from about 100 samples
        holds '.runs[0] | .verdict == "retained" and (.holders | length) == 1' $run.json
        holds '.runs[0].holders[0] | .path == ["module __main__", "opened", "[*]", "[*]"] and (.retained | near(5e7; 0.45)) and .sites == [0]' $run.json
        holds '.runs[0].sites | length == 1 and (.[0] | .frames[.lead].line == 7 and .per_second == null)' $run.json
    done
    holds '.runs[0].holders[0].path[1] == "opened"' late.json
    soak show --db exits.db >out || true
    says out 'of what is retained'
}

@test "a secret that is a key, a value or an attribute's name is in no output and no file" {
    needs_python
    cat >secret.py <<'END'
import os, time, types
secret = os.environ["SECRET"]
by_key, by_name = {secret: []}, types.SimpleNamespace()
setattr(by_name, secret, [])
while True:
    by_key[secret].append(secret * 200), getattr(by_name, secret).append(secret * 200), time.sleep(0.001)
END
    start secret --duration 4s --extend 20s -- "$PYTHON" secret.py
    finish
    [ "$(paths secret | xargs)" = 'module __main__ > by_key > [*] module __main__ > by_name > [*]' ]
    keeps_secret secret
}

@test "the program sees no child, signal or import, and a healthy one gets no snapshot" {
    needs_python
    cat >watchful.py <<'END'
import os, signal, sys, time
signal.signal(signal.SIGCHLD, lambda *_: print("a child ended"))
signal.signal(signal.SIGTERM, lambda *_: print(signal.getsignal(signal.SIGURG), set(sys.modules) - modules, flush=True) or os._exit(0))
os.register_at_fork(before=lambda: print("forked"))
kept, modules = [], set(sys.modules)
while True:
    kept.append(b"x" * 4000 + bytes(1))
    sys.argv[1] == "leaky" or kept.pop()
    try:
        print("waited for", os.waitpid(-1, os.WNOHANG))
    except ChildProcessError:
        time.sleep(0.001)
END
    start leaky --duration 4s --extend 20s -- "$PYTHON" watchful.py leaky
    start healthy --duration 4s -- "$PYTHON" watchful.py healthy
    finish
    holds '.runs[0].holders[0].path[-1] == "kept"' leaky.json
    diff <(grep -v '^soak: ' healthy.err) <(grep -v '^soak: ' leaky.err)
    says leaky.err 'set()'
    holds '.runs[0] | .holders == [] and (.remarks | any(test("snapshot")) | not)' healthy.json
}

@test "a copy of the process that is killed, as for lack of memory, is not waited for" {
    needs_python
    cat >stuck.py <<'END'
import ctypes, gc, os, sys, time
gc.disable()
class Stuck:
    pass
stuck, kept = Stuck(), []  # the walk stops here, since the class's tp_traverse is pause()
ctypes.c_void_p.from_address(id(Stuck) + 184).value = ctypes.cast(ctypes.CDLL(None).pause, ctypes.c_void_p).value
while True:
    kept.append(b"x" * 4000 + bytes(1)), time.sleep(0.001)
    with open("/proc/thread-self/children") as children:
        for copy in children.read().split():
            os.kill(int(copy), 9)
END
    [ -e /proc/thread-self/children ] || skip "the kernel does not list children"
    start stuck --duration 4s --extend 20s -- "$PYTHON" stuck.py
    finish
    holds '.runs[0] | .verdict == "growth" and (.warnings | any(test("copy of the process was killed")))' stuck.json
}

@test "a PyTorch job with five leaks gets all five" {
    needs_python
    "$PYTHON" -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("torch"))' || skip "needs PyTorch"
    start train --duration 25s --max-memory 4GiB -- "$PYTHON" "$LEAKS/train.py"
    finish
    sort >expected <<'END'
module __main__ > activations
module __main__ > Batch > weight: function-cache
module __main__ > failures: exceptions
module __main__ > log > handlers: log-handlers
module __main__ > total: autograd
END
    paths train | diff expected -
}
