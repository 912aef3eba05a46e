/* Runs as text for a terminal or a log. */
#pragma once

#include "base/record/run.h"
#include "base/text.h"

typedef struct {
    bool colour;
    bool detailed; /* with the command, the environment and the last output */
    bool plot;
    bool frames; /* every site, with every frame */
} TerminalStyle;

/* Always writes the summary. Fails only to say why it has no plot. */
bool terminal_summary(Text *out, const Run *run, TerminalStyle style, Error *error);
void terminal_list(Text *out, const Runs *runs);
/* A line for each scenario whose variants differ, each followed by an empty one. */
void terminal_proofs(Text *out, const Runs *runs);
