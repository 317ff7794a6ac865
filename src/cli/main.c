/* main.c - picks the verb. */
#include <errno.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "plugins/scan.h"

struct verb {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
};

static int version_command(int argc, char **argv)
{
    const struct usage usage = {
        .verb = "version", .synopsis = "[flags]", .description = "Print berth's version."};
    int status = EXIT_DONE;

    if (flags_parse(&usage, argc, argv, &status))
        puts("berth " BERTH_VERSION);
    return status;
}

static const struct verb verbs[] = {
    {"run", run_command, "Schedule pods on a cluster"},
    {"plan", plan_command, "Show where pods would go, from files and with no cluster"},
    {"explain", explain_command, "Show how every node is judged for one pod"},
    {"check", check_command, "Check configuration, and print it as berth's own"},
    {"version", version_command, "Print berth's version"},
};

static void print_overview(FILE *stream)
{
    fputs("berth is a batch scheduler for Kubernetes.\n\n"
          "Usage: berth COMMAND [flags]\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; i < ARRAY_LEN(verbs); i++)
        fprintf(stream, "  %-9s%s\n", verbs[i].name, verbs[i].summary);
    fputs("\nRun 'berth COMMAND --help' for a command's flags.\n", stream);
}

static int run_verb(const char *name, int argc, char **argv)
{
    for (size_t i = 0; i < ARRAY_LEN(verbs); i++) {
        if (string_equal(name, verbs[i].name))
            return verbs[i].run(argc, argv);
    }
    if (name[0] == '-')
        command_say("the command comes first, before %s", name);
    else
        command_say("unknown command \"%s\"", name);
    fputs("Run 'berth --help' for the commands.\n", stderr);
    return EXIT_BAD_INPUT;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }

    const char *first = argv[1];

    if (string_equal(first, "help") && argc > 2) {
        char help_flag[] = "--help";
        char *arguments[] = {argv[2], help_flag, NULL};

        return run_verb(argv[2], 2, arguments);
    }
    if (string_equal(first, "help") || string_equal(first, "--help") || string_equal(first, "-h")) {
        print_overview(stdout);
        return EXIT_DONE;
    }
    return run_verb(string_equal(first, "--version") ? "version" : first, argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    if (string_equal(getenv("BERTH_PORTABLE"), "1"))
        scan_allow_vectors(false);

    int status = dispatch(argc, argv);

    if (fflush(stdout) != 0 || ferror(stdout)) {
        command_say("cannot write to standard output: %s", strerror(errno));
        return EXIT_FAILED;
    }
    return status;
}
