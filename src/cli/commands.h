/* commands.h - the verbs, and what they have in common.
 *
 * Each verb takes its own arguments, with argv[0] as its name, and returns the exit status. Results
 * go to standard output and all else to standard error.
 */
#pragma once

#include "base/util.h"

enum exit_status {
    EXIT_DONE = 0,      /* the verb did its job, pending pods included */
    EXIT_FAILED = 1,    /* a failure at run time */
    EXIT_BAD_INPUT = 2, /* bad usage or input */
};

struct verb {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
};

int run_command(int argc, char **argv);
int plan_command(int argc, char **argv);
int explain_command(int argc, char **argv);
int check_command(int argc, char **argv);
int replay_command(int argc, char **argv);

/* Writes "berth: MESSAGE" to standard error as one line of plain text. */
void command_say(const char *format, ...) PRINTF_LIKE(1);
