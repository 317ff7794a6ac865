/* main.c - picks the verb. */
#include <errno.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/reference.h"
#include "plugins/scan.h"

static int completion_command(int argc, char **argv);
static int manual_command(int argc, char **argv);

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
    {"replay", replay_command, "Run a cluster's history through the scheduler, and report on it"},
    {"check", check_command, "Check configuration, and print it as berth's own"},
    {"completion", completion_command, "Print a script that completes commands in a shell"},
    {"manual", manual_command, "Print the manual page, in roff"},
    {"version", version_command, "Print berth's version"},
};

static int completion_command(int argc, char **argv)
{
    static const char *const shells[] = {"bash", "zsh", "fish", NULL};
    struct words operands = {0};
    const struct usage usage = {
        .verb = "completion",
        .synopsis = "SHELL",
        .description = "Print a script with which bash, zsh or fish completes berth's commands.",
        .examples = "  source <(berth completion bash)\n"
                    "  berth completion fish > ~/.config/fish/completions/berth.fish",
        .operands = &operands,
        .operand_choices = shells,
    };
    int status = EXIT_DONE;

    if (flags_parse(&usage, argc, argv, &status)) {
        if (operands.count == 1 && string_listed(operands.items[0], shells))
            reference_print(reference_format_find(operands.items[0]), verbs, ARRAY_LEN(verbs));
        else
            status = usage_complain(&usage, "completion takes one shell: bash, zsh or fish");
    }
    vector_free(&operands);
    return status;
}

static int manual_command(int argc, char **argv)
{
    const struct usage usage = {
        .verb = "manual",
        .synopsis = "[flags]",
        .description = "Print the manual page, in roff.",
        .examples = "  berth manual | man -l -",
    };
    int status = EXIT_DONE;

    if (flags_parse(&usage, argc, argv, &status))
        reference_print(&manual_format, verbs, ARRAY_LEN(verbs));
    return status;
}

static void print_overview(FILE *stream)
{
    fputs("berth is a batch scheduler for Kubernetes.\n\n"
          "Usage: berth COMMAND [flags]\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; i < ARRAY_LEN(verbs); i++)
        fprintf(stream, "  %-12s%s\n", verbs[i].name, verbs[i].summary);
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
