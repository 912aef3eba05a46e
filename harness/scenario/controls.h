/* The values of the controls that base/controls.h lists. Starts as {0}, and owns what it holds. */
#pragma once

#include "base/controls.h"
#include "base/record/settings.h"
#include "base/text.h"

typedef enum { SWITCH_UNSAID, SWITCH_ON, SWITCH_OFF } Switch;

/* The sign that a workload is ready. One of the two is set, or neither. */
typedef struct {
    char *url;    /* a port is http://localhost:PORT */
    char *line;   /* a pattern */
    bool is_port; /* and not a page */
    double port;  /* of the URL; or 0 */
} ReadySign;

typedef struct {
    double duration, extend, interval, ready_timeout; /* seconds, or 0 */
    double max_memory;                                /* bytes, or 0 */
    Switch fail_fast, sites, heap;
    char *load, *step_regex, *log;
    ReadySign ready;
    Strings pattern;
    Pairs written; /* each field and value as it was given, in order: a key may come twice */
} Controls;

typedef enum {
    CONTROL_TIME,
    CONTROL_SIZE,
    CONTROL_SWITCH, /* "true" or "false" */
    CONTROL_LINE,
    CONTROL_REGEX,
    CONTROL_GROUPS, /* each one adds to those before it */
    CONTROL_SIGN,
} ControlKind;

typedef struct {
    const char *field;
    ControlKind kind;
    size_t offset;
} Control;

extern const Control CONTROLS[]; /* ends with a NULL field */

/* Checks the text, and then sets it. An amount of 0 takes back an earlier one, if `allows_zero`. */
bool controls_set(Controls *controls, const char *field, const char *text, bool allows_zero,
                  Error *error);
void controls_override(Controls *controls, const Controls *with);
void controls_free(Controls *controls);

bool controls_ask_for_heap(const Controls *controls);
bool controls_read_output(const Controls *controls);
bool controls_find_steps(const Controls *controls);
/* Marks as required each deciding series that a pattern names. */
void controls_require_series(const Controls *controls, Settings *settings);

/* What a named group of a pattern gives. */
typedef enum { CAPTURE_NONE, CAPTURE_SERIES, CAPTURE_STEP, CAPTURE_PHASE, CAPTURE_UNIT } Capture;
Capture controls_capture_of(const char *group_name); /* which may be NULL */
