/* reference_bash.c - completion for bash. It needs nothing from the bash-completion package. */
#include <stdio.h>

#include "cli/reference.h"

static void begin(const struct verb *verbs, size_t count)
{
    puts("# Completion for berth, printed by `berth completion bash`.\n"
         "\n"
         "# Sets what $verb takes, and what kind of value follows $flag.\n"
         "_berth_describe() {\n"
         "    case $verb in");
    fputs("    '' | help) operands='", stdout);
    for (size_t i = 0; i < count; i++)
        printf("%s ", verbs[i].name);
    puts("help' ;;");
}

static void describe_value(const struct flag *flag)
{
    fputs("        ", stdout);
    if (flag->letter)
        printf("-%c | ", flag->letter);
    printf("--%s) ", flag->name);
    if (flag_takes_path(flag)) {
        printf("value=%s ;;\n", flag->greedy ? "paths" : "path");
    } else {
        fputs("value=word choices='", stdout);
        reference_print_words(flag->choices);
        puts("' ;;");
    }
}

static void describe(const struct usage *usage)
{
    printf("    %s)\n        flags='", usage->verb);
    for (size_t i = 0; i < usage->flag_count; i++)
        printf("--%s ", usage->flags[i].name);
    fputs("--help'\n        operands='", stdout);
    reference_print_words(usage->operand_choices);
    puts("'\n        case $flag in");
    for (size_t i = 0; i < usage->flag_count; i++) {
        if (usage->flags[i].value_name)
            describe_value(&usage->flags[i]);
    }
    puts("        esac\n        ;;");
}

static void end(void)
{
    puts("    esac\n"
         "}\n"
         "\n"
         "_berth() {\n"
         "    local word=$2 verb='' flag='' has_value='' index\n"
         "    local flags='--help --version' operands='' value='' choices=''\n"
         "    ((COMP_CWORD == 1)) || verb=${COMP_WORDS[1]}\n"
         "    # bash splits --name=value into three words.\n"
         "    for ((index = COMP_CWORD - 1; index > 1 && ${#flag} == 0; index--)); do\n"
         "        case ${COMP_WORDS[index]} in\n"
         "        -?*) flag=${COMP_WORDS[index]} ;;\n"
         "        =) ;;\n"
         "        *) has_value=yes ;;\n"
         "        esac\n"
         "    done\n"
         "    _berth_describe\n"
         "    [[ -z $has_value || $value == paths ]] || value=''\n"
         "\n"
         "    local source=(-W \"${operands:-$flags}\")\n"
         "    if [[ $word == -* ]]; then\n"
         "        source=(-W \"$flags\")\n"
         "    elif [[ $value == word ]]; then\n"
         "        source=(-W \"$choices\")\n"
         "    elif [[ -n $value ]]; then\n"
         "        source=(-f)\n"
         "        compopt -o filenames\n"
         "    fi\n"
         "    mapfile -t COMPREPLY < <(compgen \"${source[@]}\" -- \"$word\")\n"
         "}\n"
         "\n"
         "complete -F _berth berth");
}

const struct reference_format bash_format = {"bash", begin, describe, end};
