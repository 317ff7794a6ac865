#include "cli/findings.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/log.h"
#include "codec/json_writer.h"

/* These are a promise: add, but never rename. */
static const char *const kind_names[FINDING_KIND_COUNT] = {
    [FINDING_BIND] = "bind",       [FINDING_WAIT] = "wait",        [FINDING_EVICT] = "evict",
    [FINDING_FAIL] = "fail",       [FINDING_SAME_NODE] = "agrees", [FINDING_OTHER_NODE] = "differs",
    [FINDING_NO_NODE] = "differs",
};

static void write_json(const struct finding *finding, const char *pod, struct text *line)
{
    struct json_writer json = {.out = line};

    json_begin_object(&json, NULL);
    json_string(&json, "finding", kind_names[finding->kind]);
    json_string(&json, "pod", pod);
    json_string(&json, "node", finding->node);
    if (finding->kind >= FINDING_SAME_NODE)
        json_string(&json, "boundTo", finding->pod->node_name);
    if (finding->reason)
        json_string(&json, "reason", finding->reason);
    if (finding->message)
        json_string(&json, "message", finding->message);
    json_end_object(&json);
}

static void write_words(const struct finding *finding, const char *pod, struct text *line)
{
    struct text words = {0};

    text_format(&words, "%-7s %s", kind_names[finding->kind], pod);
    if (finding->kind >= FINDING_SAME_NODE)
        text_format(&words, " was bound to %s", finding->pod->node_name);
    if (finding->kind == FINDING_BIND)
        text_format(&words, " to %s", finding->node);
    else if (finding->kind == FINDING_EVICT)
        text_format(&words, " from %s", finding->node);
    else if (finding->kind == FINDING_OTHER_NODE)
        text_format(&words, ", not %s", finding->node);
    else if (finding->kind == FINDING_NO_NODE)
        text_append(&words, ", where it would have waited");
    if (finding->reason)
        text_format(&words, " (%s)", finding->reason);
    if (finding->message)
        text_format(&words, ": %s", finding->message);
    text_append_plain(line, text_string(&words));
    text_free(&words);
}

void findings_print(void *context, const struct finding *finding)
{
    struct findings *findings = context;
    struct text pod = {0};
    struct text line = {0};

    findings->counts[finding->kind]++;
    text_format(&pod, "%s/%s", finding->pod->object.namespace, finding->pod->object.name);
    if (findings->json)
        write_json(finding, text_string(&pod), &line);
    else
        write_words(finding, text_string(&pod), &line);
    puts(text_string(&line));
    fflush(stdout);
    text_free(&pod);
    text_free(&line);
}

void findings_log_sum(const struct findings *findings)
{
    const uint64_t *counts = findings->counts;

    log_info("dry run (would bind: %" PRIu64 ", would evict: %" PRIu64
             "; then bound by another to the same node: %" PRIu64 ", to another node: %" PRIu64
             ", where it would have waited: %" PRIu64 ")",
             counts[FINDING_BIND], counts[FINDING_EVICT], counts[FINDING_SAME_NODE],
             counts[FINDING_OTHER_NODE], counts[FINDING_NO_NODE]);
}
