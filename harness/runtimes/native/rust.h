/* What is particular to Rust's frames. NULL is taken for a name or a file that is not Rust's. */
#pragma once

#include <stdbool.h>

/* Whether a demangled name, of either scheme, has paths only from the standard library. */
bool rust_is_standard(const char *function);
/* Whether `cargo vendor` put the file there, whatever its folder is called. */
bool rust_is_vendored(const char *file);
/* The crate's folder, less its version or revision; or NULL. The caller frees it. */
char *rust_crate_of(const char *file);
