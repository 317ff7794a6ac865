/* reference.h - the manual page and the shells' completions, printed from the tables of verbs and
 * flags that parse the command line, so that they cannot differ from it.
 *
 * A verb's flags exist only while it runs. So each verb is run with `--help=FORMAT`, at which
 * flags_parse prints that verb's part. Everything goes to standard output.
 */
#pragma once

#include "base/text.h"
#include "cli/commands.h"
#include "cli/flags.h"

#define REFERENCE_FLAG "--help="

struct reference_format {
    const char *name;
    void (*begin)(const struct verb *verbs, size_t count);
    void (*describe)(const struct usage *usage);
    void (*end)(void); /* may be NULL */
};

extern const struct reference_format manual_format;
extern const struct reference_format bash_format;
extern const struct reference_format zsh_format;
extern const struct reference_format fish_format;

/* NULL if there is none of that name. */
const struct reference_format *reference_format_find(const char *name);
void reference_print(const struct reference_format *format, const struct verb *verbs, size_t count);

/* Whether the flag's value names a file or folder. */
bool flag_takes_path(const struct flag *flag);
/* Prints the words with spaces between. The list ends with NULL, and may be NULL. */
void reference_print_words(const char *const *words);
/* Prints the first sentence, without its full stop. Each character in `special` gets a backslash,
 * and each apostrophe becomes `apostrophe`. */
void reference_print_summary(const char *help, const char *special, const char *apostrophe);
