/* plan.c - the verbs `plan` and `explain`, which share their flags. */
#include <unistd.h>

#include "cli/commands.h"
#include "cli/configure.h"
#include "cli/flags.h"
#include "cli/plan_output.h"

struct options {
    struct words paths;
    struct words configs;
    struct words scheduler_names;
    struct words operands;
    const char *output;
    bool all;
};

/* One who has given --config knows of it, and may well have named a file of the input's folder. */
static void print_notes(const struct notes *notes, bool configured)
{
    struct text line = {0};

    for (enum note_topic topic = 0; topic < NOTE_TOPIC_COUNT; topic++) {
        text_truncate(&line, 0);
        if ((topic != NOTE_CONFIGURATION || !configured) && notes_describe(notes, topic, &line))
            command_say("note: %s", text_string(&line));
    }
    text_free(&line);
}

static int make_and_print(const struct options *options, const char *explained)
{
    struct policy *policy = configure_policy(&options->configs);

    if (!policy)
        return EXIT_BAD_INPUT;
    policy_set_scheduler_names(policy, options->scheduler_names.items,
                               options->scheduler_names.count);

    const struct plan_request request = {
        .paths = {options->paths.items, options->paths.count},
        .policy = policy,
        .explained = explained,
    };
    bool json = string_equal(options->output, "json");
    struct error error;
    struct plan *plan = plan_create(&request, &error);

    if (!plan) {
        command_say("%s", error.message);
        return EXIT_BAD_INPUT;
    }
    print_notes(&plan->manifests.notes, options->configs.count > 0);
    if (explained && json)
        print_explanation_json(plan);
    else if (explained)
        print_explanation_tables(plan, options->all);
    else if (json)
        print_plan_json(plan);
    else
        print_plan_tables(plan, options->all);
    plan_free(plan);
    return EXIT_DONE;
}

/* In `explain -f a.yaml ml/train-0`, -f has taken the pod: it is the word that names no file. */
static void recover_pod_from_paths(struct options *options)
{
    for (size_t i = options->paths.count; i-- > 1;) {
        const char *word = options->paths.items[i];

        if (!string_equal(word, "-") && access(word, F_OK) != 0) {
            vector_push(&options->operands, word);
            vector_remove_value(&options->paths, word);
            return;
        }
    }
}

static int explain_operand(const struct usage *usage, struct options *options)
{
    if (!options->operands.count)
        recover_pod_from_paths(options);
    if (options->operands.count != 1)
        return usage_complain(usage, "explain needs one pod, as NAMESPACE/POD");

    const char *pod = options->operands.items[0];
    struct text id = {0};

    text_format(&id, "%s%s", strchr(pod, '/') ? "" : "default/", pod);

    int status = make_and_print(options, text_string(&id));

    text_free(&id);
    return status;
}

static int run_offline_verb(struct usage usage, bool explains, int argc, char **argv)
{
    static const char *const formats[] = {"table", "json", NULL};
    struct options options = {.output = "table"};
    const struct flag flags[] = {
        {"filename", 'f', "PATH",
         "YAML or JSON files, folders of them, or - for standard input. May be repeated.",
         .list = &options.paths, .greedy = true},
        config_flag(&options.configs),
        {"scheduler-name", 0, "NAME",
         "Place only the pods that name this scheduler. May be repeated. Without it, every pod is "
         "berth's.",
         .list = &options.scheduler_names},
        {"output", 'o', "FORMAT", "table (the default) or json.", .text = &options.output,
         .choices = formats},
        {"all", 0, NULL, "List everything in the tables, however long.", .on = &options.all},
    };
    int status;

    usage.flags = flags;
    usage.flag_count = ARRAY_LEN(flags);
    usage.operands = explains ? &options.operands : NULL;
    if (flags_parse(&usage, argc, argv, &status)) {
        if (!options.paths.count)
            status = usage_complain(&usage, "%s needs input: -f PATH", usage.verb);
        else
            status = explains ? explain_operand(&usage, &options) : make_and_print(&options, NULL);
    }
    vector_free(&options.paths);
    vector_free(&options.configs);
    vector_free(&options.scheduler_names);
    vector_free(&options.operands);
    return status;
}

int plan_command(int argc, char **argv)
{
    const struct usage usage = {
        .verb = "plan",
        .synopsis = "-f PATH... [flags]",
        .description =
            "Show where berth would place pods, which it would evict, and why the rest would\n"
            "wait. It needs no cluster and changes nothing. The input holds nodes, pods,\n"
            "PriorityClasses, and workloads such as Deployments and Jobs, in any order.",
        .examples = "  berth plan -f nodes.yaml jobs/\n"
                    "  kubectl get nodes,pods -A -o json | berth plan -f - new-job.yaml\n"
                    "  berth plan -f cluster/ -o json | jq .pending",
    };

    return run_offline_verb(usage, false, argc, argv);
}

int explain_command(int argc, char **argv)
{
    const struct usage usage = {
        .verb = "explain",
        .synopsis = "NAMESPACE/POD -f PATH... [flags]",
        .description =
            "Make the same plan as 'berth plan', and show how every node was judged for one\n"
            "pod: the scores that chose its node, or why each node refuses it. A workload's\n"
            "pods are called NAME-0, NAME-1 and so on.",
        .examples = "  berth explain ml/train-0 -f nodes.yaml jobs/\n"
                    "  kubectl get nodes,pods -A -o json | berth explain ml/stuck -f -",
    };

    return run_offline_verb(usage, true, argc, argv);
}
