/* Rust's v0 symbols, read only as far as a stack needs: the path, with no generic arguments. Unlike
 * the names in debugging information, they are there in a release build too. */
#pragma once

/* <alloc::raw_vec::RawVec>::grow_one. NULL if it is no such symbol. The caller frees it. */
char *rust_demangle(const char *symbol);
