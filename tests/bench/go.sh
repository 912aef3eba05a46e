# shellcheck shell=bash
# CPU time of a Go program that does little but allocate, against a run with nothing forced or sampled.
command -v "${GO:-go}" >/dev/null || return 0
cat >churn.go <<'END'
package main

type node struct {
	next  *node
	cells []int
}

var table [20000]*node

func main() {
	for i := 0; i < 25000000; i++ {
		table[i%len(table)] = &node{&node{}, make([]int, i%12)}
	}
}
END
GOCACHE=$PWD/cache "${GO:-go}" build -o churn churn.go

cpu() { "$BUILD/soak" watch --json --db bench.db "$@" -- ./churn 2>/dev/null | jq '.runs[0].cpu_seconds' || true; }
for _ in 1 2 3 4 5; do
    alone=$(cpu --no-heap)
    calc "$(cpu) / $alone" >>plain
    calc "$(cpu --sites) / $alone" >>sites
done
goal "Go with no flag" "$(cat plain)" "<=" 1.03
goal "Go under --sites" "$(cat sites)" "<=" 1.1
