/* Makes a script that builds a schema quicker to run. SQLite reads the whole schema again after
 * each ALTER TABLE, which would be most of the time that a new database takes. */
#pragma once

/* Moves each "ALTER TABLE t ADD column" into the script's "CREATE TABLE t (". The script must put
 * no rows into its tables. The caller frees the result. */
char *flatten_schema(const char *script);
