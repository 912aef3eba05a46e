/* The words of a line, apart from its readings. */
#pragma once

#include "harness/import/record.h"

/* What the lines above a record have said. Starts as {0}. */
typedef struct {
    char section[48], heading[48];
} Titles;

/* For each line that has no reading. */
void titles_read(Titles *titles, const char *line);
/* Sets the record's first tags. */
void titles_tag(const Titles *titles, Record *record);

/* Adds a tag for each word, in order. One that begins in a `taken` span keeps only its place. */
void words_tag(const char *line, const Span *taken, size_t taken_count, Record *record);
/* Copies the word that follows --by's, or that has its number. False if there is none. */
bool words_pick(Pass *pass, const char *line, char *name, size_t size);

/* Whether it may name a subject: a name, or a whole number that its label calls an id. */
bool word_may_name(Span word, Span label);
bool word_is_version(const char *word); /* of a program, as "before" and "after" may be */
