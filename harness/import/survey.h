/* Numbers of a log that no series has taken, each with the course of its values. It stays small,
 * however long the log is. Starts as {0}. */
#pragma once

#include "harness/import/climb.h"
#include "harness/import/record.h"

typedef struct {
    Meaning meaning;                /* its label is empty where it is known only by its place */
    size_t position, width;         /* in its line */
    Climb climb;                    /* in bytes, if it has a unit */
    bool has_unit, follows_reading; /* in its line */
} Candidate;

typedef struct {
    Candidate *items;
    size_t count, latest;
} Survey;

void survey_add(Survey *survey, const Record *record, const Field *field);
/* A Pass's `take`, for one whose taker is a Survey. */
void survey_take(Pass *pass, const Record *record);
size_t survey_most_readings(const Survey *survey);
/* The one that the field belongs to; or NULL. */
Candidate *survey_find(Survey *survey, const Record *record, const Field *field);

/* The one that --column means by this label or number; or NULL. */
const Candidate *survey_named(const Survey *survey, const char *column);
/* What --column takes for it. The caller frees it. */
char *survey_name(const Survey *survey, const Candidate *candidate);
/* Appends a line for each of the most frequent, with the --column that takes it. */
void survey_show(const Survey *survey, Error *error);
