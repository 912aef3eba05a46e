#!/usr/bin/env bats
load common

@test "the zip needs no library but those of Windows itself" {
    cd "$(dirname "$SOAK_EXE")"
    x86_64-w64-mingw32-objdump -p ./*.exe ./*.dll | awk '/DLL Name:/ { print tolower($3) }' | sort -u >"$WORK/needed"
    says "$WORK/needed" kernel32.dll
    own='api-ms-win-.*|advapi32|bcrypt|crypt32|kernel32|ntdll|pdh|psapi|shell32|shlwapi|ucrtbase|user32|version|ws2_32'
    diff /dev/null <(grep -vxE "($own)\.dll" "$WORK/needed")
}

@test "the zip has the manual, and a licence for each library in it" {
    cd "$(dirname "$SOAK_EXE")"
    diff -r "$ROOT/docs" docs
    cmp "$ROOT/LICENSE" LICENSE
    for library in curl jansson lua5.4 openblas pcre2 sqlite3; do says licenses/README.txt "$library "; done
    for library in curl jansson lua5.4 openblas pcre2 sqlite3 mingw-w64 libgcc; do grep -qi copyright licenses/$library.txt; done
}
