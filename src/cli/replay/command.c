/* The verb `replay`. */
#include <inttypes.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/configure.h"
#include "cli/replay/comparison.h"
#include "cli/replay/contenders.h"
#include "cli/replay/progress.h"
#include "cli/table.h"
#include "net/loop.h"

struct options {
    const char *nodes;
    const char *pods;
    bool fill;
    struct words configs;
    struct words compared;
    int64_t speedup;
    int64_t node_percent;
    const char *output;
};

static millis clock_millis(void)
{
    return steady_nanos() / NANOS_PER_MILLI;
}

static void advance(void *progress, size_t done, size_t total)
{
    progress_show(progress, done, total, clock_millis());
}

static bool read_trace(struct trace *trace, const struct options *options)
{
    struct error error;

    if (!trace_read_nodes(trace, (struct trace_file){.path = options->nodes}, &error) ||
        !trace_read_pods(trace, (struct trace_file){.path = options->pods}, !options->fill,
                         &error)) {
        command_say("%s", error.message);
        return false;
    }
    trace_keep_nodes(trace, options->node_percent);
    trace_compress_arrivals(trace, options->speedup);
    VECTOR_EACH (note, &trace->notes)
        command_say("note: %s", *note);
    return true;
}

static void describe_subject(struct text *out, const struct trace *trace,
                             const struct options *options)
{
    size_t gpus = (size_t)(trace_capacity(trace).gpu / WHOLE_DEVICE);

    text_format(out, "%s %zu pod%s from %s, on %zu node%s with %zu GPU%s",
                options->fill ? "A fill with" : "A replay of", trace->pods.count,
                plural(trace->pods.count), options->pods, trace->nodes.count,
                plural(trace->nodes.count), gpus, plural(gpus));
    if (options->node_percent < 100)
        text_format(out, " (%" PRId64 "%% of each kind)", options->node_percent);
    if (options->speedup > 1)
        text_format(out, ", with arrivals %" PRId64 " times as fast", options->speedup);
    text_append_char(out, '.');
}

static bool add_report(struct comparison *comparison, struct contender *contender, bool json)
{
    bool redraws = isatty(STDERR_FILENO) && !string_equal(getenv("TERM"), "dumb");
    struct progress progress = progress_begin(contender->name, redraws, clock_millis());
    const struct replay_request request = {
        .trace = comparison->trace,
        .policy = contender->policy,
        .fill = comparison->fill,
        .skips_causes = json, /* the JSON of a fill has none */
        .progress = {advance, &progress},
    };
    struct error error;
    struct replay *replay = replay_run(&request, &error);

    contender->policy = NULL;
    progress_end(&progress);
    if (!replay) {
        command_say("%s", error.message);
        return false;
    }
    vector_push(&comparison->reports, report_make(contender->name, replay));
    return true;
}

static int replay_and_print(const struct options *options)
{
    struct contenders contenders = {0};
    struct trace trace = {0};
    struct text subject = {0};
    struct comparison comparison = {.trace = &trace, .fill = options->fill};
    bool json = string_equal(options->output, "json");
    bool good = contenders_read(&contenders, &options->configs, &options->compared) &&
                read_trace(&trace, options);

    VECTOR_EACH (contender, &contenders.list)
        good = good && add_report(&comparison, contender, json);
    if (good) {
        describe_subject(&subject, &trace, options);
        comparison.subject = text_string(&subject);
        if (json)
            print_replay_json(&comparison);
        else if (string_equal(options->output, "html"))
            print_replay_html(&comparison);
        else
            print_replay_tables(&comparison);
    }
    VECTOR_EACH (report, &comparison.reports)
        report_free(report);
    vector_free(&comparison.reports);
    text_free(&subject);
    trace_free(&trace);
    contenders_free(&contenders);
    return good ? EXIT_DONE : EXIT_BAD_INPUT;
}

static int check_and_replay(const struct usage *usage, const struct options *options)
{
    if (!options->nodes || !options->pods)
        return usage_complain(usage, "replay needs a trace: --nodes FILE and --pods FILE");
    if (string_equal(options->nodes, "-") && string_equal(options->pods, "-"))
        return usage_complain(usage, "only one of --nodes and --pods can be standard input");
    if (options->fill && options->speedup > 1)
        return usage_complain(usage, "--speedup doesn't go with --fill, which reads no times");
    return replay_and_print(options);
}

int replay_command(int argc, char **argv)
{
    static const char *const formats[] = {"table", "json", "html", NULL};
    struct options options = {.speedup = 1, .node_percent = 100, .output = "table"};
    const struct flag flags[] = {
        {"nodes", 0, "FILE", "The nodes, as CSV: sn, cpu_milli, memory_mib, gpu and model.",
         .text = &options.nodes},
        {"pods", 0, "FILE",
         "The pods, as CSV: name, cpu_milli, memory_mib, num_gpu, gpu_milli, creation_time and "
         "deletion_time. It may also have scheduled_time, duration, gpu_spec, queue, priority, "
         "gang and min_members.",
         .text = &options.pods},
        {"fill", 0, NULL,
         "Ignore times: pods arrive in the file's order and never leave, and one that doesn't fit "
         "is dropped.",
         .on = &options.fill},
        config_flag(&options.configs),
        {"compare", 0, "FILE",
         "Replay once more with this configuration on top, in the same report. May be repeated. "
         "NAME=FILE names the policy, and files with one name merge.",
         .list = &options.compared},
        {"speedup", 0, "N", "Make pods arrive N times as fast. They run as long as before.",
         .number = &options.speedup, .least = 1, .most = 1000000000},
        {"node-percent", 0, "N", "Keep only N percent of the nodes of each kind.",
         .number = &options.node_percent, .least = 1, .most = 100},
        {"output", 'o', "FORMAT", "table (the default), json, or html for one file with charts.",
         .text = &options.output, .choices = formats},
    };
    const struct usage usage = {
        .verb = "replay",
        .synopsis = "--nodes FILE --pods FILE [flags]",
        .description =
            "Run a cluster's history through the scheduler on a virtual clock, and report\n"
            "allocation over time, waits, and work lost to eviction. It needs no cluster.",
        .examples =
            "  berth replay --nodes nodes.csv --pods pods.csv --config policy.yaml\n"
            "  berth replay --nodes nodes.csv --pods pods.csv --fill -o json\n"
            "  berth replay --nodes nodes.csv --pods pods.csv --compare new.yaml -o html > r.html",
        .flags = flags,
        .flag_count = ARRAY_LEN(flags),
    };
    int status;

    if (flags_parse(&usage, argc, argv, &status))
        status = check_and_replay(&usage, &options);
    vector_free(&options.configs);
    vector_free(&options.compared);
    return status;
}
