/* plan.c - the verbs `plan` and `explain`, which share their flags. */
#include <unistd.h>

#include "cli/commands.h"
#include "cli/configure.h"
#include "cli/explain_output.h"
#include "cli/explain_remote.h"
#include "cli/flags.h"
#include "cli/plan_output.h"

struct options {
    struct words paths;
    struct words configs;
    struct words scheduler_names;
    struct words operands;
    const char *output;
    bool all;
    struct remote_question remote;
};

enum {
    REMOTE_FLAGS = 3 /* the last of the flags, which only `explain` has */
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

/* The process is about to end, which frees a large plan far sooner than plan_free does. A build
 * that looks for leaks still takes the long way. */
static void abandon(struct plan *plan)
{
#if defined(__SANITIZE_ADDRESS__) || defined(BERTH_FUZZ)
    plan_free(plan);
#else
    (void)plan;
#endif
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
        print_explanation_json(&plan->explanation);
    else if (explained)
        print_explanation_tables(&plan->explanation, options->all);
    else if (json)
        print_plan_json(plan);
    else
        print_plan_tables(plan, options->all);
    abandon(plan);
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

    struct remote_question *remote = &options->remote;

    remote->id = text_string(&id);
    remote->json = string_equal(options->output, "json");
    remote->all = options->all;

    int status = remote->server ? explain_remotely(remote) : make_and_print(options, remote->id);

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
        {"server", 0, "URL",
         "Ask the berth that runs there, such as http://127.0.0.1:9080, in place of reading files. "
         "The name may then also be that of a gang or job.",
         .text = &options.remote.server},
        {"token-file", 0, "FILE", "A bearer token for that server. The default is $BERTH_TOKEN.",
         .text = &options.remote.token_file},
        {"certificate-authority", 0, "FILE",
         "The certificates to trust for that server. The default is the system's.",
         .text = &options.remote.authority_file},
    };
    int status;

    usage.flags = flags;
    usage.flag_count = ARRAY_LEN(flags) - (explains ? 0 : REMOTE_FLAGS);
    usage.operands = explains ? &options.operands : NULL;
    if (flags_parse(&usage, argc, argv, &status)) {
        if (options.remote.server &&
            (options.paths.count || options.configs.count || options.scheduler_names.count))
            status = usage_complain(&usage,
                                    "--server goes with none of -f, --config and --scheduler-name");
        else if (!options.paths.count && !options.remote.server)
            status = usage_complain(&usage, "%s needs input: -f PATH%s", usage.verb,
                                    explains ? " or --server URL" : "");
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
        .synopsis = "NAMESPACE/POD (-f PATH... | --server URL) [flags]",
        .description =
            "Show how every node is judged for one pod: the scores that chose its node, or\n"
            "why it waits, its place in line and the least that it lacks. With -f it makes\n"
            "the same plan as 'berth plan'; a workload's pods are called NAME-0, NAME-1 and\n"
            "so on. With --server it asks a running berth.",
        .examples = "  berth explain ml/train-0 -f nodes.yaml jobs/\n"
                    "  berth explain ml/train --server http://127.0.0.1:9080\n"
                    "  kubectl get nodes,pods -A -o json | berth explain ml/stuck -f -",
    };

    return run_offline_verb(usage, true, argc, argv);
}
