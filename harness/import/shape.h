/* Whether a log is CSV or TSV. That is decided once, from all of it. */
#pragma once

#include "harness/import/lines.h"

typedef struct {
    char separator; /* 0 if it is no such table */
    size_t columns;
    bool has_header;
} TableShape;

TableShape shape_of(Lines *lines);
