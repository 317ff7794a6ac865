/* unit.h - what is placed in one go: a gang's waiting members, or a lone pod.
 * A task embeds the unit of its pod, and a gang that of its members. */
#pragma once

#include "base/heap.h"
#include "base/list.h"
#include "ledger/holds.h"

struct unit {
    struct heap_entry in_lane;
    struct lane *lane; /* NULL unless it waits */
    struct link untold;
    uint64_t told_cause;    /* of a task: the last cause reported; 0 for none */
    struct unit_hold *hold; /* may be NULL */
    millis created;
    uint64_t sequence; /* order of arrival */
    /* Those of its application or gang, so that one job's pods go together; else its own. */
    millis job_created;
    uint64_t job_sequence;
    millis due; /* when its job's wait limit ends, or NEVER */
    millis waiting_since;
    millis rests_until; /* it is not handed on before then */
    int32_t priority;
    bool repair; /* its gang is running short of its minimum */
    bool of_gang;
};

static inline struct standing unit_standing(const struct unit *unit)
{
    return (struct standing){unit->priority, unit->repair, unit->created, unit->sequence};
}

/* Repairs go first, then the highest priority, then the soonest due, then the oldest. */
static inline bool unit_goes_before(const struct unit *a, const struct unit *b)
{
    if (a->repair != b->repair)
        return a->repair;
    if (a->priority != b->priority)
        return a->priority > b->priority;
    if (a->due != b->due)
        return a->due < b->due;
    if (a->job_created != b->job_created)
        return a->job_created < b->job_created;
    if (a->job_sequence != b->job_sequence)
        return a->job_sequence < b->job_sequence;
    if (a->created != b->created)
        return a->created < b->created;
    return a->sequence < b->sequence;
}
