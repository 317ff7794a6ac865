/* flags.h - a verb's command line and its --help, from one table.
 *
 * A flag may stand anywhere, as `--name value`, `--name=value`, `-n value`, `-n=value` or
 * `-nvalue`. After `--` everything is an operand. Values are borrowed from argv. A target keeps
 * what the caller put in it unless its flag is given; the caller frees each struct words with
 * vector_free.
 */
#pragma once

#include "base/util.h"
#include "base/vector.h"

struct words {
    const char **items;
    size_t count;
    size_t capacity;
};

struct flag {
    const char *name;       /* without the dashes */
    char letter;            /* 0 if it has no short form */
    const char *value_name; /* for the help: "PATH"; NULL for a switch */
    const char *help;       /* one sentence, which the help wraps */

    /* Exactly one of these targets is set. */
    bool *on;           /* --name, --name=true or --name=false */
    const char **text;  /* the last one given wins */
    int64_t *number;    /* a whole number from `least` to `most` */
    millis *duration;   /* above zero, such as 15s or 500ms */
    struct words *list; /* may be repeated */

    const char *const *choices; /* text: the values allowed, ending in NULL; NULL allows any */
    int64_t least;
    int64_t most;
    bool greedy; /* list: also takes the words that follow, up to the next flag */
};

struct usage {
    const char *verb;
    const char *synopsis;    /* what follows "berth VERB " */
    const char *description; /* printed as it is, so it has its own line breaks */
    const char *examples;    /* likewise; may be NULL */
    const struct flag *flags;
    size_t flag_count;
    struct words *operands;             /* NULL if the verb takes none */
    const char *const *operand_choices; /* for completion, ending in NULL; may be NULL */
};

/* True if the verb should go on. Otherwise the help or a complaint has been printed, and *status is
 * the exit status. */
bool flags_parse(const struct usage *usage, int argc, char **argv, int *status);
/* Prints a complaint about the command line, with a pointer to the help. Gives EXIT_BAD_INPUT. */
int usage_complain(const struct usage *usage, const char *format, ...) PRINTF_LIKE(2);
