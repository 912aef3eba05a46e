# shellcheck shell=bash
# Snapshots of live heaps of 50 and 500 MB, all in small objects. The analysis is soak's own CPU time
# and peak memory, above those of a run that takes no snapshot.
cat >heap.py <<'END'
import sys, time
class Row:
    def __init__(self, n): self.n, self.cells = n, [n, str(n)]
table, kept = [Row(n) for n in range(int(sys.argv[1]) * 1000000 // 250)], []
print("ready", 4 * len(table), flush=True)
while True:
    kept.append(b"x" * 9000 + bytes(1)), sys.argv[2] == "leaky" or kept.pop(), time.sleep(0.005)
END
cat >heap.js <<'END'
const table = Array.from({ length: Math.floor(process.argv[2] * 1e6 / 136) }, (_, n) => ({ n, cells: [n, 'c' + n] })), kept = [];
console.log('ready', 4 * table.length);
setInterval(() => (kept.push(new Array(1200).fill(table.length)), process.argv[3] === 'leaky' || kept.pop()), 5);
END
cat >Heap.java <<'END'
import java.util.*;
public class Heap {
  record Row(int n, Object[] cells) {}
  static final List<Object> table = new ArrayList<>(), kept = new ArrayList<>();
  public static void main(String[] args) throws Exception {
    for (int n = 0; n < Integer.parseInt(args[0]) * 1000000 / 116; n++) table.add(new Row(n, new Object[] {n, "c" + n}));
    System.out.println("ready " + 5 * table.size());
    for (;; Thread.sleep(5)) if (kept.add(new byte[9000]) && !args[1].equals("leaky")) kept.remove(0);
  }
}
END

# measure COMMAND...: prints soak's CPU seconds and peak bytes, the objects, the pause and the holders.
measure() {
    local used=0 peak=0 now
    SOAK_PATIENCE=50 "$BUILD/soak" watch --sites --json --db bench.db --ready '^ready' --duration "${SECONDS_EACH:-25}s" \
        --max-memory 12GiB -- "$@" >run.json 2>run.err &
    while now=$(awk '/^VmHWM/ { print $2 * 1024 }' /proc/$!/status 2>/dev/null) && [ -n "$now" ]; do
        peak=$now
        used=$(awk -v known="$used" '{ known = ($14 + $15) / 100 } END { print known }' /proc/$!/stat 2>/dev/null || echo "$used")
        sleep 0.02
    done
    wait $! || true
    echo "$used $peak $(awk '/^ready/ { print $2 }' run.err)" \
        "$(sqlite3 bench.db "SELECT total(seconds / number) FROM notices WHERE kind = 'snapshots'")" \
        "$(jq '.runs[0].holders | length' run.json)"
    rm -f bench.db*
}

# report NAME LONGEST_PAUSE COMMAND...
report() {
    local name=$1 longest=$2 base_seconds base_bytes seconds bytes objects pause holders small
    shift 2
    read -r base_seconds base_bytes _ pause _ < <(measure "$@" 50 healthy)
    must "$name, healthy: seconds of snapshots" "$pause" "==" 0
    for megabytes in 50 500; do
        read -r seconds bytes objects pause holders < <(measure "$@" $megabytes leaky)
        seconds=$(calc "$seconds - $base_seconds")
        seconds=$(awk "BEGIN { print ($seconds < 0.1 ? 0.1 : $seconds) }") # less is lost in the noise
        must "$name, $megabytes MB in $objects objects: holders" "$holders" "==" 1
        if [ $megabytes = 50 ] || [ -z "$longest" ]; then
            figure "  pause for a snapshot, seconds" "$(calc "$pause")"
        else
            goal "  $name's pause, seconds" "$(calc "$pause")" "<" "$longest"
        fi
        [ $megabytes = 500 ] || { small=$seconds && figure "  analysis, seconds" "$seconds" && continue; }
        goal "  $name's analysis, seconds" "$seconds" "<" 15
        goal "  $name's analysis, against a tenth of the heap" "$(calc "$seconds / $small")" "<=" 12
        goal "  $name's analysis, bytes an object" "$(calc "($bytes - $base_bytes) / $objects")" "<" 100
    done
}

report Python 0.05 "${PYTHON:-python3}" heap.py
! command -v javac >/dev/null || { javac -d . Heap.java && report Java 3 java -Xmx2g Heap; }
! command -v node >/dev/null || report Node.js '' node --max-old-space-size=4000 heap.js
