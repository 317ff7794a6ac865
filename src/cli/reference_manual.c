/* reference_manual.c - berth(1), in roff. */
#include <stdio.h>

#include "cli/reference.h"

/* Hyphens, apostrophes and tildes are spelled so that what is shown can be pasted into a shell. */
static void print_escaped(const char *string)
{
    for (const char *next = string; *next; next++) {
        if (*next == '.' && (next == string || next[-1] == '\n'))
            fputs("\\&", stdout);
        switch (*next) {
        case '\\':
            fputs("\\e", stdout);
            break;
        case '-':
            fputs("\\-", stdout);
            break;
        case '\'':
            fputs("\\(aq", stdout);
            break;
        case '~':
            fputs("\\(ti", stdout);
            break;
        default:
            putchar(*next);
        }
    }
}

static void print_line(const char *string)
{
    print_escaped(string);
    putchar('\n');
}

static void begin(const struct verb *verbs, size_t count)
{
    puts(".TH BERTH 1 \"\" \"berth " BERTH_VERSION "\" \"User Commands\"\n"
         ".nh\n"
         ".ad l\n"
         ".SH NAME\n"
         "berth \\- batch scheduler for Kubernetes\n"
         ".SH SYNOPSIS\n"
         "\\fBberth\\fR \\fICOMMAND\\fR [flags]\n"
         ".SH DESCRIPTION\n"
         "berth starts gangs of pods whole, shares a cluster between queues, packs whole and\n"
         "shared GPUs, and tells every waiting pod why it waits.\n"
         "With no cluster, it can plan from manifests and replay a trace.");
    for (size_t i = 0; i < count; i++) {
        printf(".TP 12\n.B %s\n", verbs[i].name);
        print_line(verbs[i].summary);
    }
    puts(".PP\n"
         "A flag may stand anywhere after the command, as \\fB\\-\\-name value\\fR or\n"
         "\\fB\\-\\-name=value\\fR.\n"
         "Every command takes \\fB\\-h\\fR and \\fB\\-\\-help\\fR.\n"
         ".SH COMMANDS");
}

static void describe_flag(const struct flag *flag)
{
    puts(".TP");
    if (flag->letter)
        printf("\\fB\\-%c\\fR, ", flag->letter);
    fputs("\\fB\\-\\-", stdout);
    print_escaped(flag->name);
    if (flag->value_name) {
        fputs(" \\fI", stdout);
        print_escaped(flag->value_name);
    }
    printf("\\fR%s\n", flag->greedy ? "..." : "");
    print_line(flag->help);
}

static void describe(const struct usage *usage)
{
    printf(".SS berth %s ", usage->verb);
    print_line(usage->synopsis);
    print_line(usage->description);
    for (size_t i = 0; i < usage->flag_count; i++)
        describe_flag(&usage->flags[i]);
    if (usage->examples) {
        puts(".PP\nExamples:\n.PP\n.EX");
        print_line(usage->examples);
        puts(".EE");
    }
}

static void end(void)
{
    puts(".SH EXIT STATUS\n"
         ".TP\n.B 0\nThe command did its job, even if pods were left waiting.\n"
         ".TP\n.B 1\nIt failed while running.\n"
         ".TP\n.B 2\nThe command line or the input was wrong.\n"
         ".SH ENVIRONMENT\n"
         ".TP\n.B KUBECONFIG\nThe kubeconfig files to merge, with colons between them.\n"
         ".TP\n.BR HTTPS_PROXY \", \" NO_PROXY\n"
         "The proxy for the API server, unless the kubeconfig names one.\n"
         ".TP\n.B BERTH_TOKEN\nThe bearer token for \\fBberth explain \\-\\-server\\fR.\n"
         ".TP\n.B OTEL_EXPORTER_OTLP_ENDPOINT\n"
         "The OpenTelemetry collector to which \\fBberth run\\fR sends traces.\n"
         ".TP\n.B COLUMNS\nThe width at which text wraps.\n"
         ".TP\n.B NO_COLOR\nTurns colour off.\n"
         ".SH SEE ALSO\n"
         ".BR kubectl (1)\n"
         ".PP\n"
         "The full manual, examples and a Helm chart are in \\fIshare/doc/berth\\fR, under the\n"
         "prefix where berth is installed.");
}

const struct reference_format manual_format = {"roff", begin, describe, end};
