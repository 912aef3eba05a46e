/* The versions of the libraries that a run's sites pass through. */
#pragma once

#include "base/record/recording.h"

/* A frame keeps only its module's name, which two packages may share. This has the whole paths.
 * Starts as {0}. */
typedef struct {
    Pairs paths;
    double loaded_second; /* by when the processes had started */
} Libraries;

void libraries_note_module(Libraries *libraries, const Frame *frame, const char *path);
/* Adds them to the recording's environment. One whose version is not certain is left out. */
void libraries_add_versions(const Libraries *libraries, const Sites *sites, Recording *recording);
void libraries_free(Libraries *libraries);
