#include "dialect/berth/start_mark.h"

#include <inttypes.h>
#include <stdio.h>

#include "dialect/pod_readers.h"

#define VERSION "v1,"

const char *start_mark_format(const struct start_mark *mark,
                              char buffer[static START_MARK_TEXT_SIZE])
{
    snprintf(buffer, START_MARK_TEXT_SIZE, VERSION "%" PRId32 ",%" PRId64 ",%016" PRIx64,
             mark->minimum, mark->newest, mark->digest);
    return buffer;
}

struct start_mark start_mark_parse(const char *text)
{
    if (!text || !string_starts_with(text, VERSION))
        return (struct start_mark){0};

    char *end;
    char canonical[START_MARK_TEXT_SIZE];
    struct start_mark mark = {.minimum = (int32_t)strtol(text + strlen(VERSION), &end, 10)};

    if (*end == ',')
        mark.newest = strtoll(end + 1, &end, 10);
    if (*end == ',')
        mark.digest = strtoull(end + 1, &end, 16);
    /* A mark can lead to evictions, so anything cut short or out of range is none. */
    if (mark.minimum <= 0 || mark.newest < 0 ||
        !string_equal(text, start_mark_format(&mark, canonical)))
        return (struct start_mark){0};
    return mark;
}

/* Only a Binding puts a mark on a pod, so one on a waiting pod was copied from another. */
void berth_read_start_mark(const struct pod_reading *reading)
{
    struct membership *membership = (struct membership *)reading->pod->membership;

    if (membership && reading->pod->node_name)
        membership->mark = start_mark_parse(pod_annotation(reading, START_MARK_KEY));
}
