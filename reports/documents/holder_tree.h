/* A run's holders as a tree on the page: paths that begin alike share their branches. */
#pragma once

#include "base/record/run.h"
#include "base/text.h"

void holder_tree_write(Text *out, const Run *run); /* nothing if it has none */
