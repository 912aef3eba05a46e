#!/usr/bin/env bats
load common

# on_fake_gpu MODE CODE [SCRIPT]: runs two processes that the fake driver lists as its users.
on_fake_gpu() {
    ln -sf "$PROGRAMS/nvml.so" libnvidia-ml.so.1
    cp "$PROGRAMS/nvml.so" libcuda.so.1
    rm -f users
    # shellcheck disable=SC2016 # for the inner shell
    echo "${3:-}"' sleep 60 & { echo $!; echo $$; } >users.new; mv users.new users; echo up; wait' >job.sh
    echo 'return soak.scenario { command = { "sh", "job.sh" }, ready = "up", duration = "2.5s" }' >job.lua
    exits "$2" env LD_LIBRARY_PATH="$PWD" FAKE_NVML="$1" FAKE_NVML_PIDS="$PWD/users" "$SOAK" run job.lua --json
}

@test "gpu sums the tree's processes over all devices, and nobody else's" {
    for mode in plain crowd; do
        on_fake_gpu $mode 0
        holds '.runs[0].series | .gpu.last == 400 * 1048576 and .gpu_util.last == 40'
    done
}

@test "a leak of GPU memory is growth, with the devices' capacity as its limit" {
    on_fake_gpu leak 1
    holds '.runs[0].series.gpu | .verdict == "growth" and .limit == 32 * 1073741824 and .seconds_to_limit > 0'
}

@test "one slow answer from the driver does not stop the readings that follow" {
    on_fake_gpu leak,stall 1
    holds '.runs[0].series.gpu.verdict == "growth"'
}

@test "where the driver cannot attribute memory, the whole device's is recorded under its own name" {
    for mode in host-pids zero unknown; do
        on_fake_gpu $mode 0
        holds '.runs[0].series | (has("gpu") | not) and .gpu_whole_device.last == 2000 * 1048576'
    done
}

@test "the whole device's growth counts only against a workload that uses the GPU" {
    on_fake_gpu host-pids,leak 0
    holds '.runs[0].series.gpu_whole_device | .verdict == "growth" and (.decides | not)'
    on_fake_gpu host-pids,leak 1 'LD_PRELOAD=./libcuda.so.1'
}

@test "MIG instances are asked one by one, and have no load" {
    on_fake_gpu mig 0
    holds '.runs[0].series | .gpu.last == 600 * 1048576 and (has("gpu_util") | not)'
}

@test "a driver that fails gives no readings, never zeros or partial sums" {
    on_fake_gpu mismatch 0
    holds '.runs[0].series | keys | all(startswith("gpu") | not)'
    on_fake_gpu lost 125
    holds '.runs[0].series | .gpu.last == 400 * 1048576 and .gpu.count > 0 and .gpu.count < .rss.count and .gpu.rule == "fell-silent"'
}

@test "on a real GPU, every scenario is as expected" {
    "$(dirname "$SOAK")/soak-worker" probe cuda >/dev/null 2>&1 || skip "no GPU"
    exits 0 soak run --all --quick --device cuda --json
    holds 'all(.runs[]; .series.gpu.peak > 0 or .series.gpu_whole_device.peak > 0)'
}

@test "on a real GPU, CUDA's start-up is not growth in a short run" {
    "$(dirname "$SOAK")/soak-worker" probe cuda >/dev/null 2>&1 || skip "no GPU"
    for epochs in 1 300 3000; do
        soak run handle-wrap --variant fixed --epochs $epochs --device cuda --json >out || true
        holds '.runs[0] | .ended == "completed" and (.verdict == "stable" or .verdict == "inconclusive")'
    done
}

@test "--sites names device memory that is kept, and not what is freed, unmapped or reset" {
    cp "$PROGRAMS/cupti.so" libcupti.so
    cat >calls.c <<'END'
#include <stdint.h>
#include <unistd.h>
void fake_driver_call(const char *, uintptr_t *, uintptr_t, uintptr_t, uintptr_t);
#define CALL fake_driver_call
int main(int argc, char **argv) {
    for (uintptr_t i = 1, got; i <= 200; i++, usleep(10000)) {
        CALL("cuMemAlloc_v2", &got, 0, 1 << 20, 0);
        if (argc > 1) { if (i % 5 == 0) CALL("cuDevicePrimaryCtxReset_v2", 0, 0, 0, 0); continue; }
        CALL("cuMemAlloc_v2", &got, 0, 1 << 20, 0), CALL("cuMemFree_v2", 0, got, 0, 0);
        CALL("cuMemAllocHost_v2", &got, 0, 1 << 20, 0), CALL("cuMemCreate", &got, 0, 1 << 22, 0);
        CALL("cuMemMap", 0, i << 32, 1 << 22, got), CALL("cuMemRelease", 0, got, 0, 0), CALL("cuMemUnmap", 0, i << 32, 1 << 21, 0);
    }
}
END
    mkdir lib && mv libcupti.so lib
    cc -g -o calls calls.c -Llib -lcupti -Wl,-rpath,"$PWD/lib"
    soak watch --sites --json -- ./calls >out || true
    holds '[.runs[0].sites[] | [.kind, .frames[.lead].line]] == [["gpu", 11], ["gpu", 7]]'
    holds '.runs[0].sites[0].live_bytes | near(400 * 1048576; 0.25)'
    soak watch --sites --json -- ./calls reset >out || true
    holds '.runs[0] | .exit_code == 0 and .sites == []'
    FAKE_CUPTI_IS_BUSY=1 soak watch --sites --json -- ./calls reset >out || true
    holds '.runs[0] | .exit_code == 0 and (.warnings | add | contains("Another profiler"))'
}

@test "PyTorch's figures tell live GPU memory from pooled" {
    judge() {
        awk "BEGIN { print \"seconds,torch_allocated_bytes,torch_reserved_bytes\"
            for (t = 0; t < 200; t++) printf \"%d,%d,%d\n\", t, ($1) * 1048576, ($2) * 1048576 }" >torch.csv
        soak import torch.csv >out || true
    }
    judge '100 + t' '120 + t'
    says out "that grows is live"
    judge 100 '120 + t'
    says out "is pooled, and not live"
    judge 't < 100 ? 900 : 0' 1000
    says out "0 B of that is in live tensors"
    judge 900 1000
    lacks out "PyTorch holds"
}

@test "on a real GPU, --sites names cudaMalloc, a pool and a mapping by their lines" {
    command -v nvcc >/dev/null && "$(dirname "$SOAK")/soak-worker" probe cuda || skip "needs a GPU and nvcc"
    nvcc -g -o device "$ROOT/tests/programs/device.cu" -lcuda
    exits 1 soak watch --sites --json -- ./device leaky
    marked=$(grep -n '/\* by ' "$ROOT/tests/programs/device.cu" | cut -d: -f1 | paste -sd,)
    holds "[.runs[0].sites[] | select(.kind == \"gpu\") | .frames[.lead].line] | sort == [$marked]"
}
