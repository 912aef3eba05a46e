#include "harness/store/flatten.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* A column goes after the others, and before a key of several columns. */
static void add_column(char **create, const char *column)
{
    const char *key = strstr(*create, "PRIMARY KEY (");
    const char *end = key ? key : strrchr(*create, ')');
    while (key && *end != ',')
        end--;
    char *longer = string_printf("%.*s, %s%s", (int)(end - *create), *create, column, end);
    free(*create);
    *create = longer;
}

/* False if the statement must stay as it is. */
static bool merge(Strings *earlier, const char *statement)
{
    char table[64], start[96];
    int column = 0;
    if (sscanf(statement, "ALTER TABLE %63s ADD %n", table, &column) != 1 || !column)
        return false;
    snprintf(start, sizeof start, "CREATE TABLE %s (", table);
    for (size_t i = 0; i < earlier->count; i++) {
        if (string_starts(earlier->items[i], start)) {
            add_column(&earlier->items[i], statement + column);
            return true;
        }
    }
    return false;
}

char *flatten_schema(const char *script)
{
    Strings statements = {0};
    char *copy = string_copy(script);
    for (char *rest = copy, *statement; (statement = strsep(&rest, ";"));)
        if (!merge(&statements, statement))
            strings_add(&statements, statement);
    Text flat = {0};
    for (size_t i = 0; i < statements.count; i++)
        text_printf(&flat, "%s;", statements.items[i]);
    strings_free(&statements);
    free(copy);
    return text_take(&flat);
}
