#!/usr/bin/env bats
load common

@test "a budget on the peak or the level fails a stable run, in the exit code and in JUnit" {
    trace app.csv 'i == 300 ? 180 : 100'
    exits 0 soak import app.csv --budget 'private.peak<200MiB' --budget 'private.level < 110M' --budget 'fds.peak<5'
    exits 1 soak check --budget 'private.peak<150MiB'
    says out "stable, but over budget"
    says out "The peak of private is 180 MiB, which breaks its budget of 150 MiB."
    exits 1 soak check --budget 'fds.level<4'
    exits 1 soak import app.csv --budget 'private.level<90MiB'
    exits 0 soak report --out r
    says r/junit.xml '<failure message="stable, but over budget'
    says r/report.md 'breaks its budget of 90 MiB'
}

@test "a budget on the rate caps a known leak" {
    trace app.csv '100 + t / 2 + rand()'
    exits 0 soak import app.csv --expect growth --budget 'private.rate<1MiB/s'
    exits 1 soak check --budget 'private.rate<100MiB/h'
    says out "growth, but over budget"
}

@test "a budget that the run cannot answer is no pass" {
    trace app.csv 100
    exits 0 soak import app.csv --budget 'private.rate<1MiB/s'
    exits 125 soak check --budget 'private.rate<1KiB/h'
    exits 125 soak check --budget 'private.rate<1MiB/step'
    says out "reported no steps"
    exits 125 soak check --budget 'gpu.peak<1GiB'
    says out "no such series"
}

@test "a scenario's budget holds any series, and stops nothing" {
    cat >s.lua <<'END'
return soak.scenario {
  command = { "python3", "-c", "import time\nfor i in range(100): print('queue', 7 + i); time.sleep(0.03)" },
  pattern = [[queue (?<queue>\d+)]], ready = "queue", budget = { "queue.level<500", "cpu.level<150%" },
  variants = { { name = "loose" }, { name = "tight", budget = "queue.peak<50" } },
}
END
    exits 1 soak run s.lua --json
    holds '[.runs[] | [.verdict, .ended, .as_expected, .series.queue.last]] == [["stable", "completed", true, 106], ["stable", "completed", false, 106]]'
}

@test "a budget that makes no sense is refused" {
    for budget in private.peak 'private<1G' 'private.top<1G' 'private.peak<soon' 'private.rate<1G' 'fds.rate<1MiB/h' 'private.peak<0' 'privat.peak<1G' '.peak<1'; do
        exits 2 soak watch --budget "$budget" -- touch started
        says err "--budget: "
    done
    [ ! -e started ]
}
