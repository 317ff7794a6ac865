/* replay.c - the verb `replay`. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/configure.h"
#include "codec/json_writer.h"
#include "offline/replay/replay.h"

static void print_placements(const struct replay *replay)
{
    struct text text = {0};
    struct json_writer json = {.out = &text};

    json_begin_object(&json, NULL);
    json_begin_array(&json, "placed");
    VECTOR_EACH (start, &replay->starts) {
        const struct pod_fate *fate = *start;
        struct text id = {0};

        text_format(&id, "%s/%s", trace_pod_namespace(fate->pod), fate->pod->name);
        json_begin_object(&json, NULL);
        json_string(&json, "pod", text_string(&id));
        json_string(&json, "node", fate->node);
        json_begin_array(&json, "gpus");
        for (int device = 0; device < MOST_DEVICES; device++) {
            if (fate->devices >> device & 1)
                json_integer(&json, NULL, device);
        }
        json_end_array(&json);
        json_end_object(&json);
        text_free(&id);
    }
    json_end_array(&json);
    json_end_object(&json);
    puts(text_string(&text));
    text_free(&text);
}

static int fill_and_print(const char *nodes, const char *pods, struct policy *policy)
{
    struct trace trace = {0};
    struct replay *replay = NULL;
    struct error error;

    if (trace_read_nodes(&trace, (struct trace_file){.path = nodes}, &error) &&
        trace_read_pods(&trace, (struct trace_file){.path = pods}, false, &error))
        replay = replay_run(
            &(struct replay_request){&trace, policy, .fill = true, .skips_causes = true}, &error);
    else
        policy_free(policy);

    int status = replay ? EXIT_DONE : EXIT_BAD_INPUT;

    if (replay)
        print_placements(replay);
    else
        command_say("%s", error.message);
    replay_free(replay);
    trace_free(&trace);
    return status;
}

int replay_command(int argc, char **argv)
{
    static const char *const formats[] = {"json", NULL};
    struct words configs = {0};
    const char *nodes = NULL;
    const char *pods = NULL;
    const char *output = "json";
    bool fill = false;
    const struct flag flags[] = {
        {"nodes", 0, "FILE", "The nodes, as CSV.", .text = &nodes},
        {"pods", 0, "FILE", "The pods, as CSV.", .text = &pods},
        {"fill", 0, NULL, "Pods arrive one at a time and never leave.", .on = &fill},
        config_flag(&configs),
        {"output", 'o', "FORMAT", "json.", .text = &output, .choices = formats},
    };
    const struct usage usage = {
        .verb = "replay",
        .synopsis = "--nodes FILE --pods FILE --fill [flags]",
        .description = "Run a trace through the scheduler.",
        .flags = flags,
        .flag_count = ARRAY_LEN(flags),
    };
    int status;

    if (flags_parse(&usage, argc, argv, &status)) {
        if (nodes && pods && fill) {
            struct policy *policy = configure_policy(&configs);

            status = policy ? fill_and_print(nodes, pods, policy) : EXIT_BAD_INPUT;
        } else {
            status = usage_complain(&usage, "replay needs --nodes, --pods and --fill");
        }
    }
    vector_free(&configs);
    return status;
}
