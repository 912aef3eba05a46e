#!/usr/bin/env bats
load common

@test "the zip needs no library but its own and those of Windows" {
    cd "$(dirname "$SOAK_EXE")"
    x86_64-w64-mingw32-objdump -p ./*.exe ./*.dll | awk '/DLL Name:/ { print tolower($3) }' | sort -u >"$WORK/needed"
    says "$WORK/needed" kernel32.dll
    windows='api-ms-win-.*|advapi32|bcrypt|crypt32|kernel32|ntdll|pdh|psapi|shell32|shlwapi|ucrtbase|user32|version|ws2_32'
    diff /dev/null <(grep -vxE "($windows)\.dll" "$WORK/needed" | grep -vxFf <(printf '%s\n' *.dll))
}

@test "the zip has the manual, and a licence for each library in it" {
    cd "$(dirname "$SOAK_EXE")"
    diff -r "$ROOT/docs" docs
    cmp "$ROOT/LICENSE" LICENSE
    libraries=(curl jansson libcsv lua5.4 openblas pcre2 sqlite3 utf8proc)
    for library in "${libraries[@]}"; do says licenses/README.txt "$library "; done
    for library in "${libraries[@]}" mingw-w64 libgcc; do grep -qi copyright "licenses/$library.txt"; done
}

@test "a user can replace libcsv with a build of the source in the zip, as the LGPL asks" {
    cp -r "$(dirname "$SOAK_EXE")" copy
    says copy/licenses/libcsv-source/COPYING.LESSER "GNU LESSER GENERAL PUBLIC LICENSE"
    trace leak.csv '100 + t / 2'
    rm copy/libcsv.dll
    SOAK_EXE=$WORK/copy/soak.exe run soak --version
    [ "$status" != 0 ]
    x86_64-w64-mingw32-gcc -O2 -shared -o copy/libcsv.dll copy/licenses/libcsv-source/libcsv.c
    SOAK_EXE=$WORK/copy/soak.exe exits 1 soak import leak.csv
    says out growth
}
