/* Runs as JSON. Scripts depend on every field: add freely, and never rename or remove. */
#pragma once

#include <jansson.h>

#include "base/record/comparison.h"
#include "base/text.h"

json_t *json_of_number(double number);  /* null for NAN, and an integer where it is whole */
json_t *json_of_text(const char *text); /* null for NULL */
json_t *json_of_run(const Run *run);
json_t *json_of_runs(const Runs *runs);
json_t *json_of_comparison(const Comparison *comparison);
json_t *json_of_comparisons(const Comparison *comparisons, size_t count, Change worst);

/* {"schema": 1, key: value}. It takes over the value. */
json_t *json_document(const char *key, json_t *value);
/* Writes the document, and frees it. */
void json_write(Text *out, json_t *document);
