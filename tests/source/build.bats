#!/usr/bin/env bats
load ../cli/common

# fake_nvcc STATUS ARCHITECTURE...: a compiler that knows those, records its arguments and exits so.
fake_nvcc() {
    cat >nvcc <<END
#!/bin/sh
[ "\$1" != --list-gpu-code ] || exec printf 'sm_%s\n' ${*:2}
echo "\$@" >"$WORK/arguments"
[ $1 = 0 ] || echo "unsupported GNU version" >&2
exit $1
END
    chmod +x nvcc
}

# Starts from the objects that are built already.
make_here() {
    [ -d build ] || { mkdir build && cp -a "$ROOT/build/obj" build; }
    make -s -C "$ROOT" BUILD="$WORK/build" NVCC="$WORK/nvcc" "$@"
}

@test "a CUDA module that does not compile leaves the rest built, and says what to do" {
    fake_nvcc 1 75
    exits 0 make_here install DESTDIR="$WORK/root" PREFIX=
    says err "unsupported GNU version"
    says err "the CUDA module did not compile"
    says err "NVCC="
    exits 0 root/bin/soak list handle-wrap
    exits 2 root/bin/soak run handle-wrap --quick --device cuda
    says err "built without CUDA"
}

@test "the CUDA module has machine code for the common GPUs that nvcc knows, and PTX for later ones" {
    fake_nvcc 0 52 70 75 80 86 90
    exits 0 make_here
    [ "$(grep -o 'code=[a-z_0-9]*' arguments | xargs)" = "code=sm_70 code=sm_75 code=sm_80 code=sm_90 code=compute_90" ]
    says arguments -std=c++17
    exits 0 make_here CUDA_ARCH=sm_86
    says arguments -arch=sm_86
    lacks arguments -gencode
}

# In ./tree, with an apt-get that only records what it is asked for, on a system that has nothing.
# The goals stand in for the real ones, and print what make knew of that record as it read its rules.
fake_system() {
    mkdir bin tree
    printf '#!/bin/sh\nexit 1\n' >bin/dpkg-query
    printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
    printf '#!/bin/sh\nprintf "%%s\\n" "$@" >%s/installed\n' "$WORK" >bin/apt-get
    chmod +x bin/*
    cp -r "$ROOT"/{Makefile,engine,harness,packaging,scripts} tree
    mkdir tree/tests
    # shellcheck disable=SC2016 # quoted for make
    printf 'SEEN := $(wildcard ../installed)\ntest other:\n\t@echo "$@ saw $(SEEN)"\n' >tree/tests/tests.mk
}

@test "make deps installs runtimes only for the tests, and the goals beside it find what it installed" {
    fake_system
    exits 0 env PATH="$WORK/bin:$PATH" make -s -j2 -C tree deps other
    says out "other saw ../installed"
    says installed libdw-dev
    for package in jdk nodejs python bats; do lacks installed $package; done
    rm installed
    exits 0 env PATH="$WORK/bin:$PATH" make -s -j2 -C tree deps test
    says out "test saw ../installed"
    for package in libdw-dev default-jdk-headless nodejs python3 bats; do says installed $package; done
}

@test "the probes and the guard need no library but glibc" {
    cd "$(dirname "$SOAK")"
    for file in soak-guard soak-sites.so soak-launch.so soak-jvm.so; do
        [ ! -e $file ] || readelf -d $file
    done | awk '/NEEDED/ { print $NF }' >"$WORK/needed"
    says "$WORK/needed" libc.so
    diff /dev/null <(grep -vE '^\[(ld-linux[^.]*|lib(c|dl|m|pthread))\.so' "$WORK/needed")
}
