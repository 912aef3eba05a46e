#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/version.h"
#include "harness/attach/entrant.h"
#include "harness/cli/commands.h"
#include "os/self.h"

static bool dispatch(const Options *options, Result *result)
{
    if (options->version)
        return puts("soak " SOAK_VERSION) >= 0;
    if (options->command && !options->help)
        return options->command->run(options, result);
    Text help = {0};
    const bool asked = options->help || options->manual;
    if (options->manual)
        (string_equal(options->manual, "man") ? manual_write_page : manual_write_completion)(&help);
    else
        help_write(&help, options->command);
    fputs(help.data, asked ? stdout : stderr);
    text_free(&help);
    result->code = asked ? EXIT_HELD : EXIT_USAGE;
    return true;
}

static void end_for_lack_of_memory(void)
{
    fputs("soak: out of memory. Nothing that was stored is lost. Allow it more, or give it less at "
          "a time, such as every tenth row of a log.\n",
          stderr);
    _Exit(EXIT_SOAK_FAILED);
}

int main(int argc, char **argv)
{
    os_self_prepare();
    memory_on_exhaustion = end_for_lack_of_memory;
    if (argc > 1 && string_equal(argv[1], GUARD_ARGUMENT))
        return entrant_be_guard(argc - 2, argv + 2);
    Options options;
    Result result = {0};
    bool ok = options_parse(&options, argc, argv, &result.error) && dispatch(&options, &result);
    options_free(&options);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok && !result.signal) {
        fputc('\n', stdout); /* fails again, to tell why */
        fflush(stdout);
        if (os_reader_has_left())
            result.signal = OS_SIGNAL_BROKEN_PIPE;
        else
            ok = error_system(&result.error, "cannot write the results: %s", strerror(errno));
    }
    if (!ok)
        fprintf(stderr, "soak: %s\n", result.error.message);
    if (result.signal)
        os_signals_end_by(result.signal);
    if (!ok)
        return result.error.kind == ERROR_INPUT ? EXIT_USAGE : EXIT_SOAK_FAILED;
    return (int)result.code;
}
