#include "harness/upload/destination.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "harness/upload/credential.h"
#include "harness/upload/refusal.h"
#include "harness/upload/url.h"
#include "os/file.h"
#include "reports/documents/json.h"

static const char WEBHOOK_FILE[] = "webhook=";

static void write_report(Text *out, const Runs *runs)
{
    json_write(out, json_of_runs(runs));
}

/* A batch of samples is about 0.5 MB of line protocol, or 2 MB of OTLP. */
static const DestinationKind KINDS[] = {
    /* The timestamps are always in InfluxDB's default precision, nanoseconds. */
    {"influx", "POST", "text/plain; charset=utf-8", "Token", "SOAK_INFLUX_TOKEN",
     .unwanted_parameter = "precision=", .batch_readings = 25000, .most_runs = 1,
     .write_samples = influx_write_samples, .write_findings = influx_write_findings,
     .refusal = refusal_by_influx},
    {"pushgateway", "PUT", "text/plain; version=0.0.4", "Bearer", "SOAK_PUSHGATEWAY_TOKEN",
     .write_findings = prometheus_write_findings, .most_runs = 1, .add_path = prometheus_add_group,
     .refusal = refusal_by_pushgateway},
    {"otlp", "POST", "application/json", "Bearer", "SOAK_OTLP_TOKEN",
     .write_samples = otlp_write_samples, .batch_readings = 5000,
     .write_findings = otlp_write_findings, .most_runs = 1, .refusal = refusal_by_otlp},
    {"http", "POST", "application/json", "Bearer", "SOAK_HTTP_TOKEN",
     .write_findings = write_report, .most_runs = 100},
    {"webhook", "POST", "application/json", .url_variable = "SOAK_WEBHOOK_URL",
     .write_findings = webhook_write_findings, .most_runs = SIZE_MAX, .waits_for_suite = true},
};

static bool explain_form(Error *error)
{
    return error_input(error, "a destination is KIND=URL, as in "
                              "influx=http://localhost:8086/write?db=soak, or is 'webhook'.");
}

bool destination_refuse_typed_url(Error *error)
{
    return error_input(error, "a webhook's URL is a secret, and others can see a command line. Put "
                              "it in SOAK_WEBHOOK_URL, or in a file and write webhook=FILE.");
}

static bool find_kind(Destination *destination, const char *text, Error *error)
{
    const size_t length = strcspn(text, "=:/");
    if (text[length] && text[length] != '=')
        return explain_form(error);
    char *name = string_printf("%.*s", (int)length, text);
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        suggestion_offer(&suggestion, KINDS[i].name);
        destination->kind = strcmp(KINDS[i].name, name) == 0 ? &KINDS[i] : destination->kind;
    }
    if (!destination->kind) {
        error_set(error, ERROR_INPUT, "there is no kind of destination '%s'.", name);
        suggestion_give(&suggestion, error);
    }
    free(name);
    return destination->kind != NULL;
}

/* One --token-file serves all of a command's destinations. A URL in it is only the webhook's. */
static bool find_token(Destination *destination, const char *path, Error *error)
{
    const char *name = destination->kind->token_variable, *own = getenv(name);
    char **token = &destination->token;
    if (path && !credential_read_token(path, token, error))
        return false;
    if (!path || (*token && url_is_http(*token))) {
        free(*token);
        *token = credential_of_variable(own && *own ? name : "SOAK_TOKEN");
    }
    return credential_check_token(*token, error);
}

/* Catches a mistyped URL before the run, and not after it. */
static bool take_url(Destination *destination, const char *url, Error *error)
{
    const DestinationKind *kind = destination->kind;
    if (!url)
        return explain_form(error);
    if (!url_is_valid(url))
        return error_input(error,
                           "the URL for %s is not valid. Give all of it, from http:// or https://.",
                           kind->name);
    if (url_has_credential(url))
        return error_input(
            error,
            "the URL for %s holds a credential, and URLs are stored. Take it out, and put the "
            "token, or USER:PASSWORD, in SOAK_TOKEN or a --token-file.",
            kind->name);
    destination->url =
        kind->unwanted_parameter ? url_without(url, kind->unwanted_parameter) : string_copy(url);
    return true;
}

/* No message quotes the path, in case it is the URL without its scheme. */
static bool find_secret_url(Destination *destination, const char *own_file, const char *token_file,
                            Error *error)
{
    const char *path = own_file ? own_file : token_file;
    char **url = &destination->url;
    if (path && strstr(path, "://"))
        return destination_refuse_typed_url(error);
    if (path && !credential_of_file(path, url))
        return error_input(error, "cannot read the file with the webhook's URL: %s.",
                           strerror(errno));
    if (!own_file && !(*url && url_is_http(*url))) {
        free(*url);
        *url = credential_of_variable(destination->kind->url_variable);
    }
    if (!*url)
        return error_input(error,
                           "the webhook has no URL. Put all of it in %s, or in a file and write "
                           "webhook=FILE.",
                           destination->kind->url_variable);
    return url_is_valid(*url) ||
           error_input(error,
                       "the webhook's URL is not valid. Give all of it, from http:// or https://.");
}

char *destination_name(const char *typed)
{
    if (!string_starts(typed, WEBHOOK_FILE))
        return string_copy(typed);
    char *path = os_path_absolute(typed + strlen(WEBHOOK_FILE));
    char *name = string_printf("%s%s", WEBHOOK_FILE, path);
    free(path);
    return name;
}

bool destination_open(Destination *destination, const Delivery *delivery, Error *error)
{
    *destination = (Destination){.ca_file = delivery->ca_file};
    if (!find_kind(destination, delivery->destination, error))
        return false;
    const char *equals = strchr(delivery->destination, '='), *place = equals ? equals + 1 : NULL;
    if (delivery->ca_file && !os_can_read(delivery->ca_file))
        return error_input(error, "cannot read the CA file %s: %s.", delivery->ca_file,
                           strerror(errno));
    if (destination->kind->url_variable)
        return find_secret_url(destination, place, delivery->token_file, error);
    return take_url(destination, place, error) &&
           find_token(destination, delivery->token_file, error);
}

void destination_close(Destination *destination)
{
    free(destination->url);
    free(destination->token);
}
