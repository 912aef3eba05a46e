/* The reader of Prometheus's answer to query_range. */
#include <jansson.h>
#include <math.h>

#include "harness/import/record.h"

static size_t give_text(void *buffer, size_t size, void *lines)
{
    const size_t length = lines_read_text(lines, buffer, size);
    if (length >= 3 && !memcmp(buffer, "\uFEFF", 3)) /* a byte-order mark */
        memset(buffer, ' ', 3);
    return length;
}

/* Only those that tell the series apart. */
static void add_labels(Text *subject, const json_t *results, json_t *labels)
{
    const char *key;
    const json_t *value;
    json_object_foreach (labels, key, value) {
        bool differs = false;
        for (size_t i = 0; i < json_array_size(results); i++)
            differs =
                differs ||
                !json_equal(value, json_object_get(
                                       json_object_get(json_array_get(results, i), "metric"), key));
        if (differs && json_is_string(value) && !string_equal(key, "__name__"))
            text_printf(subject, "%s%s", subject->length ? " " : "", json_string_value(value));
    }
}

static void read_result(Pass *pass, const json_t *results, const json_t *result)
{
    json_t *labels = json_object_get(result, "metric");
    const char *name = json_string_value(json_object_get(labels, "__name__"));
    const Meaning meaning = tool_meaning(NULL, name ? name : "value");
    Text subject = {0};
    add_labels(&subject, results, labels);
    size_t i;
    const json_t *point;
    json_array_foreach (json_object_get(result, "values"), i, point) {
        const char *text = json_string_value(json_array_get(point, 1));
        const Field field = {&meaning, {text ? strtod(text, NULL) : (double)NAN}, 1};
        const char *key = text_string(&subject);
        const Record record = {
            json_number_value(json_array_get(point, 0)), NAN, key, key, &field, 1, 1};
        if (isfinite(field.number.value))
            pass->take(pass, &record);
    }
    text_free(&subject);
}

void read_prometheus(Pass *pass)
{
    pass->format = "Prometheus's query_range";
    json_error_t problem;
    json_t *answer = json_load_callback(give_text, pass->lines, JSON_DISABLE_EOF_CHECK, &problem);
    if (!answer && !pass->error->kind)
        error_set(pass->error, ERROR_INPUT,
                  "it is Prometheus's JSON, but is damaged at byte %d: %s. Save it again.",
                  problem.position, problem.text);
    const json_t *results = json_object_get(json_object_get(answer, "data"), "result");
    for (size_t i = 0; i < json_array_size(results) && !pass->error->kind; i++)
        read_result(pass, results, json_array_get(results, i));
    json_decref(answer);
}
