/* A user's regular expression, in PCRE's syntax. One thread may use it at a time. */
#pragma once

#include "base/text.h"

typedef struct Regex Regex;

typedef struct {
    const char *start, *end; /* NULL if the group took no part */
} Span;

Regex *regex_compile(const char *pattern, Error *error); /* NULL on failure */
void regex_free(Regex *regex);

size_t regex_group_count(const Regex *regex);
const char *regex_group_name(const Regex *regex, size_t group); /* from 1; NULL if it has none */

/* Finds the next match in the text, from `*at`, and moves `*at` past it. */
bool regex_find(Regex *regex, const char *text, size_t *at);
/* What the latest search took, if it had to backtrack far; else 0. */
double regex_slow_seconds(const Regex *regex);
bool regex_matches(Regex *regex, const char *text);
/* Of the latest match. Group 0 is all of it. */
Span regex_group(const Regex *regex, size_t group);
