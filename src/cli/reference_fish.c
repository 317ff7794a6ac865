/* reference_fish.c - completion for fish. */
#include <stdio.h>

#include "cli/reference.h"

static void print_summary(const char *help)
{
    fputs(" -d '", stdout);
    reference_print_summary(help, "\\", "\\'");
    puts("'");
}

static void print_choices(const char *const *choices)
{
    fputs(" -a '", stdout);
    reference_print_words(choices);
    putchar('\'');
}

static void print_condition(const struct usage *usage)
{
    printf("complete -c berth -n '__berth_verb_is %s'", usage->verb);
}

static void begin(const struct verb *verbs, size_t count)
{
    puts("# Completion for berth, printed by `berth completion fish`.\n"
         "\n"
         "function __berth_verb_is\n"
         "    set -l words (commandline -opc)\n"
         "    contains -- \"$words[2]\" $argv\n"
         "end\n"
         "\n"
         "complete -c berth -f\n"
         "complete -c berth -s h -l help -d 'Show help'\n"
         "complete -c berth -n '__berth_verb_is \"\"' -a help -d 'Show help'");
    for (size_t i = 0; i < count; i++) {
        printf("complete -c berth -n '__berth_verb_is \"\" help' -a %s", verbs[i].name);
        print_summary(verbs[i].summary);
    }
}

static void describe_flag(const struct usage *usage, const struct flag *flag)
{
    print_condition(usage);
    if (flag->letter)
        printf(" -s %c", flag->letter);
    printf(" -l %s", flag->name);
    if (flag->value_name)
        fputs(flag_takes_path(flag) ? " -r -F" : " -x", stdout);
    if (flag->choices)
        print_choices(flag->choices);
    print_summary(flag->help);
    if (flag->greedy && flag_takes_path(flag)) {
        print_condition(usage);
        puts(" -F");
    }
}

static void describe(const struct usage *usage)
{
    for (size_t i = 0; i < usage->flag_count; i++)
        describe_flag(usage, &usage->flags[i]);
    if (usage->operand_choices) {
        print_condition(usage);
        print_choices(usage->operand_choices);
        putchar('\n');
    }
}

const struct reference_format fish_format = {"fish", begin, describe, NULL};
