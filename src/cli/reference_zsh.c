/* reference_zsh.c - completion for zsh, which may be sourced or put in $fpath as _berth. */
#include <stdio.h>

#include "cli/reference.h"

static void print_summary(const char *help)
{
    reference_print_summary(help, "\\[]:", "'\\''");
}

static void begin(const struct verb *verbs, size_t count)
{
    puts("#compdef berth\n"
         "# Completion for berth, printed by `berth completion zsh`.\n"
         "\n"
         "_berth() {\n"
         "    local -a verbs=(");
    for (size_t i = 0; i < count; i++) {
        printf("        '%s:", verbs[i].name);
        print_summary(verbs[i].summary);
        puts("'");
    }
    puts("        'help:Show help'\n"
         "    )\n"
         "    if ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
         "        _describe command verbs\n"
         "        return\n"
         "    fi\n"
         "    shift words\n"
         "    ((CURRENT--))\n"
         "    case $words[1] in");
}

/* What follows the flag's name in a specification for _arguments. */
static void describe_meaning(const struct flag *flag)
{
    putchar('[');
    print_summary(flag->help);
    putchar(']');
    if (flag->value_name) {
        putchar(':');
        print_summary(flag->value_name);
        putchar(':');
    }
    if (flag_takes_path(flag)) {
        fputs("_files", stdout);
    } else if (flag->choices) {
        putchar('(');
        reference_print_words(flag->choices);
        putchar(')');
    }
    puts("' \\");
}

static void describe_flag(const struct flag *flag)
{
    const char *repeats = flag->list ? "*" : "";

    if (flag->letter) {
        printf("            '%s-%c%s", repeats, flag->letter, flag->value_name ? "+" : "");
        describe_meaning(flag);
    }
    printf("            '%s--%s%s", repeats, flag->name, flag->value_name ? "=" : "");
    describe_meaning(flag);
}

static void describe(const struct usage *usage)
{
    bool takes_more_paths = false;

    printf("    %s)\n        _arguments \\\n", usage->verb);
    for (size_t i = 0; i < usage->flag_count; i++) {
        describe_flag(&usage->flags[i]);
        takes_more_paths |= usage->flags[i].greedy && flag_takes_path(&usage->flags[i]);
    }
    if (usage->operand_choices) {
        fputs("            '1:argument:(", stdout);
        reference_print_words(usage->operand_choices);
        puts(")' \\");
    }
    if (takes_more_paths)
        puts("            '*:path:_files' \\");
    puts("            '(- *)'{-h,--help}'[Show help]'\n        ;;");
}

static void end(void)
{
    puts("    esac\n"
         "}\n"
         "\n"
         "if [[ $funcstack[1] == _berth ]]; then\n"
         "    _berth \"$@\"\n"
         "else\n"
         "    compdef _berth berth\n"
         "fi");
}

const struct reference_format zsh_format = {"zsh", begin, describe, end};
