#include "base/secrets.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"

static const char MASK[] = "[redacted]";
enum { SHORTEST_SECRET = 6 };

/* Whether the name's last word marks a secret: API_KEY and --db-password do, max_tokens does not.
 */
static bool names_a_secret(const char *name, size_t length)
{
    static const char *const ENDINGS[] = {
        "token",       "secret",        "password",  "passwd",        "passphrase",  "credentials",
        "credential",  "_key",          "-key",      "apikey",        "_pass",       "_pwd",
        "auth",        "cookie",        "_dsn",      "--pass",        "requirepass", "webhook_url",
        "webhook-url", "secretkey",     "accesskey", "privatekey",    "accountkey",  "signingkey",
        "licensekey",  "authorization", "signature", "encryptionkey", "api.key",     "storepass",
        "keypass",     "--pwd",         "jwt"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        const size_t size = strlen(ENDINGS[i]);
        if (length >= size && strncasecmp(name + length - size, ENDINGS[i], size) == 0)
            return true;
    }
    return false;
}

/* Whether the end of a name makes it a fact about a secret: where it is, its kind or its amount. */
static bool only_describes(const char *rest, size_t length)
{
    static const char *const ENDINGS[] = {"_file",   "_sock",  "_mode",   "_type",
                                          "_count",  "_limit", "_budget", "_size",
                                          "_length", "_len",   "_dim"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        if (length == strlen(ENDINGS[i]) && strncasecmp(rest, ENDINGS[i], length) == 0)
            return true;
    return false;
}

/* A variable's name may go on after that word, as in TOKEN_PROD. */
static bool variable_is_secret(const char *name, size_t length)
{
    for (size_t end = 1; end <= length; end++)
        if ((end == length || name[end] == '_') && names_a_secret(name, end))
            return !only_describes(name + end, length - end);
    return false;
}

/* Masking a secret that is part of another first would leave the rest of that one. */
static int longest_first(const void *a, const void *b)
{
    const size_t first = strlen(*(char *const *)a), second = strlen(*(char *const *)b);
    return (first < second) - (first > second);
}

/* A short value would be found everywhere by chance. */
static void learn_whole(Secrets *secrets, const char *value, size_t length)
{
    Strings *values = &secrets->values;
    if (length < SHORTEST_SECRET)
        return;
    strings_take(values, string_printf("%.*s", (int)length, value));
    qsort(values->items, values->count, sizeof *values->items, longest_first);
}

/* Its lines are learned too, since the stored output may begin or end among them. */
static void learn(Secrets *secrets, const char *value, size_t length)
{
    learn_whole(secrets, value, length);
    for (size_t at = 0, size; at < length; at += size + 1) {
        size = MIN_OF(strcspn(value + at, "\r\n"), length - at);
        if (size < length)
            learn_whole(secrets, value + at, size);
    }
}

void secrets_learn_variables(Secrets *secrets, const char *const *variables)
{
    for (; *variables; variables++) {
        const char *equals = strchr(*variables, '=');
        if (equals && variable_is_secret(*variables, (size_t)(equals - *variables)))
            learn(secrets, equals + 1, strlen(equals + 1));
    }
}

void secrets_learn(Secrets *secrets, const char *value)
{
    if (value)
        learn(secrets, value, strlen(value));
}

void secrets_learn_pairs(Secrets *secrets, const Pairs *pairs)
{
    for (const Pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++)
        if (variable_is_secret(pair->key, strlen(pair->key)))
            learn(secrets, pair->value, strlen(pair->value));
}

void secrets_free(Secrets *secrets)
{
    strings_free(&secrets->values);
}

void secrets_mask(char **text, const char *secret)
{
    string_substitute(text, secret, MASK);
}

/* In a command, capitals tell a variable from an option. */
static bool assigns_a_secret(const char *name, size_t length)
{
    if (string_starts(name, "--no-"))
        return false;
    const bool is_variable = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") >= length;
    return names_a_secret(name, length) || (is_variable && variable_is_secret(name, length));
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

/* The first two are secrets only in a URL's query. PWD is a folder. */
static bool is_secret_parameter(const char *start, const char *name, size_t length)
{
    const bool is_in_query = name > start && strchr("?&;", name[-1]);
    return (is_in_query && (is_word(name, length, "key") || is_word(name, length, "sig"))) ||
           is_word(name, length, "pass") ||
           (is_word(name, length, "pwd") && (is_in_query || !string_starts(name, "PWD")));
}

/* One word as a shell would read it, with its quotes and escapes. */
static size_t value_length(const char *value)
{
    size_t length = 0;
    while (value[length] && !strchr(" \t\n&", value[length])) {
        const bool is_quote = value[length] == '\'' || value[length] == '"';
        const char *close = is_quote ? strchr(value + length + 1, value[length]) : NULL;
        if (is_quote && !close)
            break; /* it ends a quotation that the secret is part of */
        const bool escapes = value[length] == '\\' && value[length + 1];
        length = close ? (size_t)(close - value) + 1 : length + (escapes ? 2 : 1);
    }
    return length;
}

static size_t name_length_before(const char *start, const char *end)
{
    const char *name = end;
    while (name > start && (isalnum((unsigned char)name[-1]) || strchr("_-.%", name[-1])))
        name--;
    return (size_t)(end - name);
}

/* Whoever has the rest of such a URL can post to its channel. */
static bool follows_webhook_host(const char *start, const char *at)
{
    static const char *const STARTS[] = {"hooks.slack.com/", "discord.com/api/webhooks/"};
    for (size_t i = 0; i < COUNT_OF(STARTS); i++)
        if ((size_t)(at - start) >= strlen(STARTS[i]) &&
            string_starts(at - strlen(STARTS[i]), STARTS[i]))
            return true;
    return false;
}

/* A password may hold '/' and '@', so the user's part of a URL ends at the last '@'. With no ':'
 * before the path, it is a token or a user's name, and a name is not worth the risk. */
static size_t secret_in_url(const char *start, const char *at)
{
    const char *authority = at;
    if (at[-1] == ':')
        for (authority--; authority > start && !strchr(":/@ \t\n", authority[-1]);)
            authority--;
    if (authority - start < 3 || !string_starts(authority - 3, "://"))
        return 0;
    const size_t host = strcspn(at, "/ \t\n'\"");
    const bool is_port = at[-1] == ':' && host > 0 && strspn(at, "0123456789") == host;
    if (at[-1] == '/' ? memchr(at, ':', host) != NULL : is_port)
        return 0;
    size_t length = memchr(at, '@', host) || at[-1] == '/' ? host : strcspn(at, " \t\n'\"");
    while (length && at[length - 1] != '@')
        length--;
    return length ? length - 1 : 0;
}

/* The value in `Name: value` or `"name": "value"`. A header's runs to the end of its line or its
 * quotation. Prose has colons too, so a bare name must be a header's, or "password". */
static size_t secret_after_colon(const char *start, const char *at)
{
    const bool is_quoted = strchr("'\"", at[-1]);
    const char *colon = at - 1 - is_quoted;
    colon -= is_quoted && colon > start && *colon == '\\';
    while (colon > start && *colon == ' ')
        colon--;
    if (colon <= start || *colon != ':' || strchr(" '\"\\/{[", *at))
        return 0;
    const char *end = colon;
    while (end > start && strchr("'\"\\", end[-1]))
        end--;
    const size_t length = name_length_before(start, end);
    const char *name = end - length;
    const bool is_header = memchr(name, '-', length) || is_word(name, length, "authorization") ||
                           is_word(name, length, "cookie") || is_word(name, length, "password") ||
                           is_word(name, length, "apikey") ||
                           (name == start && is_word(name, length, "token"));
    if (!names_a_secret(name, length) || !(is_header || is_quoted || end < colon))
        return 0;
    if (!is_quoted && end < colon) /* a number */
        return strspn(at, "0123456789");
    if (!is_quoted) /* to the end of its line, or of the quotation that it began in */
        return strcspn(at, name > start && name[-1] == '"'    ? "\r\n\""
                           : name > start && name[-1] == '\'' ? "\r\n'"
                                                              : "\r\n");
    const char *close = at;
    while (*close && *close != '\n' && (*close != at[-1] || (close[-1] == '\\' && at[-2] != '\\')))
        close++;
    return (size_t)(close - at) - (close[-1] == '\\');
}

/* curl's flags for USER:PASSWORD, which may end a run of short ones, as in -sSu. */
static bool takes_login(const char *flag, size_t length)
{
    return (length >= 2 && length <= 6 && flag[0] == '-' && flag[1] != '-' &&
            strchr("uU", flag[length - 1])) ||
           is_word(flag, length, "--user") || is_word(flag, length, "--proxy-user");
}

/* docker's --user takes UID:GID, and other programs' -u a URL or a path. */
static bool is_password(const char *after_colon)
{
    enum { LONGEST_ID = 5 };
    const size_t length = strcspn(after_colon, " \t\n'\"");
    return !strchr("/\\", *after_colon) && length &&
           (length > LONGEST_ID || length > strspn(after_colon, "0123456789"));
}

static size_t secret_in_login(const char *start, const char *at)
{
    const char *user = at - 1;
    while (user > start && !strchr(" =:'\"", user[-1]))
        user--;
    const bool is_quoted = user > start && strchr("'\"", user[-1]);
    const char *gap = user - is_quoted;
    const size_t length =
        gap > start && strchr(" =", gap[-1]) ? name_length_before(start, gap - 1) : 0;
    const bool is_login =
        (length && takes_login(gap - 1 - length, length)) || string_starts(user, "-u");
    if (!is_login || !is_password(at))
        return 0;
    return is_quoted ? strcspn(at, user[-1] == '"' ? "\"" : "'") : value_length(at);
}

/* Short flags that take a secret only in these programs. To others, -p is a port or -print. */
static const struct {
    const char *program, *flag;
    bool is_joined; /* to its value */
} SHORT_FLAGS[] = {{"mysql", "-p", true},
                   {"mysqldump", "-p", true},
                   {"mysqladmin", "-p", true},
                   {"mariadb", "-p", true},
                   {"mariadb-dump", "-p", true},
                   {"redis-cli", "-a"},
                   {"redis-benchmark", "-a"},
                   {"valkey-cli", "-a"},
                   {"sshpass", "-p"},
                   {"login", "-p"},
                   {"mongosh", "-p"},
                   {"mongo", "-p"},
                   {"curl", "-b"}};

static bool has_word(const char *text, size_t length, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)) && at < text + length; at++)
        if ((at == text || strchr(" '\"(;|", at[-1]) ||
             (at - text >= 4 && string_starts(at - 4, "bin/"))) &&
            strchr(" ", at[strlen(word)]))
            return true;
    return false;
}

/* Whether the text before `at` is one of those programs with such a flag. A mapping of ports is
 * none. */
static bool follows_short_flag(const char *start, const char *at)
{
    const bool is_joined = at[-1] != ' ';
    const char *flag = at - (is_joined ? 2 : 3);
    if (at - start < 5 || flag[-1] != ' ' || *flag != '-' ||
        (isdigit((unsigned char)*at) && at[strspn(at, "0123456789")] == ':'))
        return false;
    for (size_t i = 0; i < COUNT_OF(SHORT_FLAGS); i++)
        if (SHORT_FLAGS[i].is_joined == is_joined && string_starts(flag, SHORT_FLAGS[i].flag) &&
            has_word(start, (size_t)(flag - start), SHORT_FLAGS[i].program))
            return true;
    return false;
}

static size_t secret_after_name(const char *start, const char *at)
{
    const size_t length = name_length_before(start, at - 1);
    const char *name = at - 1 - length;
    if (at[-1] == '=' && is_secret_parameter(start, name, length))
        return MIN_OF(value_length(at), strcspn(at, ";"));
    if (at[-1] == '=' || (*name == '-' && *at != '-'))
        return assigns_a_secret(name, length) ? value_length(at) : 0;
    return is_word(name, length, "bearer") ? strcspn(at, " \t\n&'\"") : 0;
}

/* The length of the secret that starts at `at`, or 0. */
static size_t secret_at(const char *start, const char *at)
{
    if (at == start || string_starts(at, MASK))
        return 0;
    size_t length = 0;
    if (at[-1] == '/' && follows_webhook_host(start, at))
        return strcspn(at, " \t\n'\"");
    if (follows_short_flag(start, at))
        return value_length(at);
    if (strchr(":/", at[-1]))
        length = secret_in_url(start, at);
    if (!length && at[-1] == ':')
        length = secret_in_login(start, at);
    if (!length && at[-1] == ':' &&
        string_starts(at + strcspn(at, "@: \t\n"), "@tcp(")) /* Go's form */
        length = strcspn(at, "@");
    if (!length && strchr(": '\"", at[-1]))
        length = secret_after_colon(start, at);
    return !length && strchr("= ", at[-1]) ? secret_after_name(start, at) : length;
}

static void learn_from_text(Secrets *secrets, const char *text)
{
    for (const char *at = text; *at; at++) {
        const size_t length = secret_at(text, at);
        const size_t quotes = length > 1 && strchr("'\"", *at) && at[length - 1] == *at ? 1 : 0;
        learn(secrets, at + quotes, length - 2 * quotes);
    }
}

void secrets_redact(const Secrets *secrets, char **text)
{
    if (!*text)
        return;
    for (size_t i = 0; i < secrets->values.count; i++)
        secrets_mask(text, secrets->values.items[i]);
    Text masked = {0};
    for (const char *at = *text; *at;) {
        const size_t length = secret_at(*text, at);
        text_add_bytes(&masked, length ? MASK : at, length ? sizeof MASK - 1 : 1);
        at += length ? length : 1;
    }
    free(*text);
    *text = text_take(&masked);
}

/* How much of the line's end is the start of a known secret; 0 if too little to tell. */
static size_t cut_secret_length(const Secrets *secrets, const char *line, size_t length)
{
    for (size_t size = length; size >= SHORTEST_SECRET; size--)
        for (size_t i = 0; i < secrets->values.count; i++)
            if (strncmp(secrets->values.items[i], line + length - size, size) == 0)
                return size;
    return 0;
}

void secrets_redact_output(const Secrets *secrets, char **text)
{
    secrets_redact(secrets, text);
    Text masked = {0};
    for (const char *line = *text; *line;) {
        const size_t length = strcspn(line, "\n"), cut = cut_secret_length(secrets, line, length);
        text_printf(&masked, "%.*s%s%s", (int)(length - cut), line, cut ? MASK : "",
                    line[length] ? "\n" : "");
        line += length + (line[length] ? 1 : 0);
    }
    free(*text);
    *text = text_take(&masked);
}

void secrets_redact_pairs(const Secrets *secrets, Pairs *pairs)
{
    for (Pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        if (*pair->value && names_a_secret(pair->key, strlen(pair->key)))
            string_replace(&pair->value, MASK);
        secrets_redact(secrets, &pair->value);
        secrets_redact(secrets, &pair->key);
    }
}

static const char *secret_after_short_flag(const Strings *words, size_t position)
{
    const char *word = words->items[position], *secret = NULL;
    if (!position || !(*word == '-' || *words->items[position - 1] == '-'))
        return NULL;
    Text line = {0};
    for (size_t i = 0; i <= position; i++)
        text_printf(&line, "%s%s", i ? " " : "", words->items[i]);
    const char *at = line.data + line.length - strlen(word);
    if (*word != '-' && follows_short_flag(line.data, at))
        secret = word;
    else if (strlen(word) > 2 && *word == '-' && follows_short_flag(line.data, at + 2))
        secret = word + 2;
    text_free(&line);
    return secret;
}

/* Where a secret starts that takes up the rest of a word, whatever is in it; or NULL. */
static const char *secret_in_word(const Strings *words, size_t position)
{
    const char *word = words->items[position],
               *previous = position ? words->items[position - 1] : "";
    const char *colon = strchr(word, ':');
    if (takes_login(previous, strlen(previous)) && colon && (!colon[1] || is_password(colon + 1)))
        return colon[1] ? colon + 1 : word; /* with no password, the user's name is a key */
    const char *after_short_flag = secret_after_short_flag(words, position);
    if (after_short_flag)
        return after_short_flag;
    const bool after_flag = *previous == '-' && !strchr(previous, '=');
    if (after_flag && !string_starts(previous, "--no-") &&
        names_a_secret(previous, strlen(previous)) && !string_starts(word, "--"))
        return word;
    if (string_equal(previous, "--load") ||
        (after_flag && previous[1] != '-' && string_ends(previous, "c")))
        return NULL; /* a shell's script, in which the secret is one word of many */
    for (const char *at = word; *at && !isspace((unsigned char)*at) && *at != '?'; at++)
        if (*at == '=' && assigns_a_secret(word, (size_t)(at - word)))
            return at + 1;
    return NULL;
}

Strings secrets_redact_words(const Secrets *secrets, const Strings *words)
{
    Strings safe_words = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        const char *secret = secret_in_word(words, i);
        char *safe = secret && *secret ? string_printf("%.*s%s", (int)(secret - word), word, MASK)
                                       : string_copy(word);
        secrets_redact(secrets, &safe);
        strings_take(&safe_words, safe);
    }
    return safe_words;
}

char *secrets_quote_command(Secrets *secrets, const Strings *words)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *secret = secret_in_word(words, i);
        if (secret)
            learn(secrets, secret, strlen(secret));
        else
            learn_from_text(secrets, words->items[i]);
    }
    Text command = {0};
    Strings safe = secrets_redact_words(secrets, words);
    for (size_t i = 0; i < safe.count; i++) {
        text_add(&command, i ? " " : "");
        text_add_shell_word(&command, safe.items[i]);
    }
    strings_free(&safe);
    return text_take(&command);
}
