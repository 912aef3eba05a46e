/* A run's samples as CSV, which `soak import` reads back exactly. */
#pragma once

#include <stdio.h>

#include "base/run.h"

void csv_write(FILE *file, const Run *run);
