#include "base/secrets.h"
#include "base/random.h"
#include "tests/unit/test.h"

static void check_command(const char *const *words, const char *expected)
{
    Secrets secrets = {0};
    Strings list = {0};
    while (*words)
        strings_add(&list, *words++);
    char *command = secrets_quote_command(&secrets, &list);
    assert_string_equal(command, expected);
    free(command);
    strings_free(&list);
    secrets_free(&secrets);
}

TEST(a_command_loses_its_secrets_and_nothing_else)
{
    check_command((const char *[]){"x", "--token", "a b", "--max-tokens", "5", NULL},
                  "x --token '[redacted]' --max-tokens 5");
    check_command((const char *[]){"sh", "-c", "API_KEY='a b' run --auth \"c d\" now", NULL},
                  "sh -c 'API_KEY=[redacted] run --auth [redacted] now'");
    check_command((const char *[]){"--password=hunter22", "hunter22.log", NULL},
                  "'--password=[redacted]' '[redacted].log'");
}

TEST(no_part_of_a_secret_word_survives_whatever_is_in_it)
{
    static const char AWKWARD[] = "Z'\"\\ $!&=\n-;Z";
    static const char *const FORMS[][2] = {
        {"--password", ""}, {"x", "--token="}, {"--set", "api_key="}};
    for (uint64_t trial = 0, seed = 1; trial < 3000; trial++) {
        char secret[12] = "Z";
        for (size_t i = 1; i + 1 < sizeof secret; i++)
            secret[i] = AWKWARD[(size_t)(random_uniform(&seed) * (sizeof AWKWARD - 1))];
        Secrets secrets = {0};
        Strings words = {0};
        strings_add(&words, FORMS[trial % 3][0]);
        strings_take(&words, string_printf("%s%s", FORMS[trial % 3][1], secret));
        char *command = secrets_quote_command(&secrets, &words),
             *echo = string_printf("got %s.", secret);
        secrets_redact(&secrets, &echo);
        assert_null(strchr(command, 'Z'));
        assert_string_equal(echo, "got [redacted].");
        free(command);
        free(echo);
        strings_free(&words);
        secrets_free(&secrets);
    }
}

static void check_text(const char *const *variables, const char *text, const char *expected)
{
    Secrets secrets = {0};
    secrets_learn_variables(&secrets, variables);
    char *copy = string_copy(text);
    secrets_redact_output(&secrets, &copy);
    assert_string_equal(copy, expected);
    free(copy);
    secrets_free(&secrets);
}

TEST(a_name_that_only_describes_a_token_is_no_secret)
{
    check_text((const char *[]){"token_count=100000", "SOAK_OPTION_AUTH_MODE=oauth2",
                                "TOKEN_PROD=123456", NULL},
               "100000 oauth2 123456", "100000 oauth2 [redacted]");
}

static char *redacted(const char *text)
{
    char *copy = string_copy(text);
    secrets_redact(&(Secrets){0}, &copy);
    return copy;
}

TEST(the_usual_forms_of_a_header_a_url_and_a_login_lose_their_secret)
{
    static const char *const FORMS[] = {"-H 'X-Api-Key: hush1'",
                                        "Authorization: Basic hush1",
                                        "authorization:token hush1",
                                        "Cookie: a=b; sid=hush1",
                                        "PRIVATE-TOKEN: hush1",
                                        "{\"password\": \"a hush1\"}",
                                        "{'api_key':'hush1'}",
                                        "\"{\\\"token\\\":\\\"hush1\\\"}\"",
                                        "mysql -u me -phush1",
                                        "Server=db;Pwd=hush1;",
                                        "postgres://me:hush1/x@db/shop",
                                        "postgres://me:p@hush1@db/shop",
                                        "redis://:hush1@db",
                                        "https://hush1@git.example/r.git",
                                        "https://x.example/?a=1&key=hush1",
                                        "/blob?sig=hush1",
                                        "--secretKey hush1",
                                        "curl -u me:hush1 x",
                                        "curl --user='me:a hush1'",
                                        "curl -ume:hush1",
                                        "X-Amz-Signature=hush1",
                                        "redis-cli -h x -a hush1",
                                        "docker login -p hush1",
                                        "curl -sSu me:hush1",
                                        "java -Dapi.key=hush1",
                                        "Cookie: a=\"b\"; c=hush1",
                                        "me:hush1@tcp(db:3306)/shop",
                                        "Server=db; Pwd=hush1",
                                        "-d 'pass=hush1&u=1'"};
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        char *safe = redacted(FORMS[i]);
        if (strstr(safe, "hush1"))
            fail_msg("%s", safe);
        free(safe);
    }
}

TEST(what_only_looks_like_those_forms_is_kept)
{
    static const char *const TEXTS[] = {"http://localhost:8080/@scope/pkg",
                                        "https://x.example/a@b",
                                        "docker run -u 1000:1000 x",
                                        "find . -print",
                                        "Unexpected token: }",
                                        "PWD=/work",
                                        "-H 'Content-Type: text/plain'",
                                        "{\"max_tokens\": \"5\"}",
                                        "python -u C:\\x.py",
                                        "ab -u http://x/",
                                        "rsync -u host:/data",
                                        "find /var/lib/mysql -print",
                                        "docker run --name mysql -p3306:3306",
                                        "app --no-auth server.py"};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        char *safe = redacted(TEXTS[i]);
        assert_string_equal(safe, TEXTS[i]);
        free(safe);
    }
}
