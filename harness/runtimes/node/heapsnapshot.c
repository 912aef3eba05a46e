#include "harness/runtimes/node/heapsnapshot.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

enum { NODE_TYPE, NODE_NAME, NODE_ID, NODE_BYTES, NODE_EDGES, LEAST_NODE_FIELDS };
enum { EDGE_TYPE, EDGE_NAME, EDGE_TO, LEAST_EDGE_FIELDS };
enum { MOST_FIELDS = 16, LONGEST_HEAD = 1 << 16 };

typedef struct {
    const char *name;
    uint8_t kind;
} Meaning;

static const Meaning NODE_MEANINGS[] = {{"hidden", V8_HIDDEN},      {"array", V8_ARRAY},
                                        {"string", V8_STRING},      {"object", V8_OBJECT},
                                        {"code", V8_CODE},          {"closure", V8_CLOSURE},
                                        {"native", V8_NATIVE},      {"synthetic", V8_SYNTHETIC},
                                        {"object shape", V8_SHAPE}, {NULL, V8_VALUE}};
static const Meaning EDGE_MEANINGS[] = {{"internal", V8_INTERNAL}, {"context", V8_VARIABLE},
                                        {"element", V8_ELEMENT},   {"property", V8_PROPERTY},
                                        {"weak", V8_WEAK},         {NULL, V8_UNNAMED}};

/* Moves past the next list with this key, as far as its bracket. `before` gets what it passes. */
static bool find_list(Dump *dump, const char *key, Text *before)
{
    for (const char *at = key; *at && !dump->is_short;) {
        const char c = (char)dump_byte(dump);
        at = c == *at ? at + 1 : key + (c == *key);
        if (before && before->length < LONGEST_HEAD)
            text_add_char(before, c);
    }
    while (!dump->is_short && dump_byte(dump) != '[')
        continue;
    return !dump->is_short;
}

static uint8_t meaning_of(const Meaning *meaning, const char *name)
{
    while (meaning->name && !string_equal(meaning->name, name))
        meaning++;
    return meaning->kind;
}

static bool read_head(V8Snapshot *snapshot, Names *names, size_t *node_count)
{
    Text text = {0};
    find_list(snapshot->dump, "\"nodes\"", &text);
    const char *colon = strchr(text_string(&text), ':');
    json_t *head = colon ? json_loads(colon + 1, JSON_DISABLE_EOF_CHECK, NULL) : NULL,
           *meta = json_object_get(head, "meta");
    const json_t *node_types = json_array_get(json_object_get(meta, "node_types"), 0),
                 *edge_types = json_array_get(json_object_get(meta, "edge_types"), 0);
    for (size_t i = 0; i < V8_MOST_TYPES; i++) {
        const char *type = json_string_value(json_array_get(node_types, i));
        snapshot->type_names[i] = names_add(names, type);
        snapshot->node_kinds[i] = meaning_of(NODE_MEANINGS, type);
        snapshot->edge_kinds[i] =
            meaning_of(EDGE_MEANINGS, json_string_value(json_array_get(edge_types, i)));
    }
    snapshot->node_fields = json_array_size(json_object_get(meta, "node_fields"));
    snapshot->edge_fields = json_array_size(json_object_get(meta, "edge_fields"));
    *node_count = (size_t)json_integer_value(json_object_get(head, "node_count"));
    json_decref(head);
    text_free(&text);
    return snapshot->node_fields >= LEAST_NODE_FIELDS && snapshot->node_fields <= MOST_FIELDS &&
           snapshot->edge_fields >= LEAST_EDGE_FIELDS && snapshot->edge_fields <= MOST_FIELDS;
}

static void read_numbers(Dump *dump, uint64_t *numbers, size_t count)
{
    for (; count; count--) {
        unsigned digit;
        while ((digit = dump_byte(dump) - (unsigned)'0') > 9 && !dump->is_short)
            continue;
        uint64_t number = 0;
        for (; digit <= 9; digit = dump_byte(dump) - (unsigned)'0')
            number = 10 * number + digit;
        *numbers++ = number;
    }
}

static void read_nodes(V8Snapshot *snapshot, Graph *graph, size_t count)
{
    while (snapshot->node_count < count && !snapshot->dump->is_short) {
        uint64_t fields[MOST_FIELDS] = {0};
        read_numbers(snapshot->dump, fields, snapshot->node_fields);
        const uint8_t type = fields[NODE_TYPE] % V8_MOST_TYPES;
        APPEND(snapshot->nodes, snapshot->node_count,
               (V8Node){(uint32_t)fields[NODE_NAME], (uint32_t)fields[NODE_EDGES],
                        snapshot->node_kinds[type], type});
        graph_add_object(graph, 0, (uint32_t)MIN_OF(fields[NODE_BYTES], UINT32_MAX));
    }
}

static bool find_strings(V8Snapshot *snapshot)
{
    Dump *dump = snapshot->dump;
    for (uint8_t c; !dump->is_short;) {
        while ((c = dump_byte(dump)) != '"' && c != ']' && !dump->is_short)
            continue;
        APPEND(snapshot->strings, snapshot->string_count, dump_offset(dump) - 1);
        if (c == ']')
            return true;
        while ((c = dump_byte(dump)) != '"' && !dump->is_short)
            dump_skip(dump, c == '\\');
    }
    return false;
}

bool v8_open(V8Snapshot *snapshot, Graph *graph)
{
    Dump *dump = snapshot->dump;
    size_t node_count;
    if (!read_head(snapshot, graph->names, &node_count))
        return false;
    read_nodes(snapshot, graph, node_count);
    find_list(dump, "\"edges\"", NULL);
    snapshot->edges_offset = dump_offset(dump);
    const bool is_whole = find_list(dump, "\"strings\"", NULL) && find_strings(snapshot);
    dump_seek(dump, snapshot->edges_offset);
    return is_whole && snapshot->node_count;
}

V8Edge v8_next_edge(V8Snapshot *snapshot)
{
    uint64_t fields[MOST_FIELDS] = {0};
    read_numbers(snapshot->dump, fields, snapshot->edge_fields);
    const uint64_t to = fields[EDGE_TO] / snapshot->node_fields;
    return (V8Edge){snapshot->edge_kinds[fields[EDGE_TYPE] % V8_MOST_TYPES],
                    (uint32_t)fields[EDGE_NAME],
                    to < snapshot->node_count ? (uint32_t)to : NO_OBJECT};
}

V8Text v8_text(const V8Snapshot *snapshot, uint32_t string)
{
    V8Text found = {""};
    if ((size_t)string + 1 >= snapshot->string_count)
        return found;
    const uint64_t offset = snapshot->strings[string];
    dump_peek_text(snapshot->dump, offset, (size_t)(snapshot->strings[string + 1] - offset),
                   found.text, sizeof found.text);
    json_t *text = json_loads(found.text, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);
    snprintf(found.text, sizeof found.text, "%s", text ? json_string_value(text) : "");
    json_decref(text);
    return found;
}

/* Most strings can be passed over by their length alone. */
uint32_t v8_find_text(const V8Snapshot *snapshot, const char *word)
{
    for (uint32_t i = 0; (size_t)i + 1 < snapshot->string_count; i++)
        if (snapshot->strings[i + 1] - snapshot->strings[i] - strlen(word) <= strlen("\"\",\n") &&
            string_equal(v8_text(snapshot, i).text, word))
            return i;
    return UINT32_MAX;
}

void v8_close(V8Snapshot *snapshot)
{
    free(snapshot->nodes);
    free(snapshot->strings);
}
