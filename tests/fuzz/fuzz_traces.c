/* The input as a trace: its nodes, a line of "---", and its pods. It is filled, and replayed in
 * time. */
#include "offline/replay/report.h"
#include "support/fuzz.h"

#define DIVIDER "\n---\n"

static void check_replay(const struct trace *trace, bool fill)
{
    struct replay_request request = {trace, policy_create_default(), .fill = fill};
    struct error error;

    /* Or a pod that waits for centuries would renew its reservation every hour. */
    request.policy->reservation.expiry = SECONDS(1000000000);

    struct replay *replay = replay_run(&request, &error);

    REQUIRE(replay, "%s", error.message);

    struct report report = report_make("default", replay);

    REQUIRE(report.peak.gpu <= 100 && report.peak.cpu <= 100 && report.peak.memory <= 100,
            "more was allocated than there is");
    REQUIRE(fill || !report.last.allocated.cpu, "a pod was left running");
    VECTOR_EACH (fate, &replay->fates) {
        REQUIRE(fate->done || fate->reason, "%s has no reason", fate->pod->name);
        REQUIRE(!fate->done || __builtin_popcountll(fate->devices) == fate->pod->gpu_count,
                "%s has the wrong number of GPUs", fate->pod->name);
    }
    report_free(&report);
}

static void check_trace(struct trace_file nodes, struct trace_file pods, bool fill)
{
    struct trace trace = {0};
    struct error error;

    if (trace_read_nodes(&trace, nodes, &error) && trace_read_pods(&trace, pods, !fill, &error))
        check_replay(&trace, fill);
    trace_free(&trace);
}

void fuzz_one(const char *bytes, size_t length)
{
    const char *divider = length ? memmem(bytes, length, DIVIDER, strlen(DIVIDER)) : NULL;

    if (!divider)
        return;

    const char *rest = divider + strlen(DIVIDER);
    struct trace_file nodes = {"nodes", bytes, (size_t)(divider - bytes)};
    struct trace_file pods = {"pods", rest, (size_t)(bytes + length - rest)};

    check_trace(nodes, pods, true);
    check_trace(nodes, pods, false);
}
