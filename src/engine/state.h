/* state.h - the inside of the engine, shared by its parts and hidden from its drivers. */
#pragma once

#include "engine/binding.h"
#include "engine/engine.h"
#include "engine/gang.h"
#include "engine/job.h"
#include "engine/news.h"
#include "engine/preemption.h"
#include "engine/task.h"
#include "engine/unit_hold.h"
#include "ledger/txn.h"

struct source {
    uint32_t generation; /* of its latest list */
    bool listing;
};

struct pattern {
    const char *source;  /* the policy's */
    struct regex *regex; /* NULL if it doesn't compile */
};

struct engine {
    millis now;
    struct policy *policy;
    struct arena pipeline_arena;
    SLICE(struct pipeline) pipelines; /* one for each of the policy's profiles */
    void **plugin_states;
    /* Made on demand from the policy: see reconfigure.h. */
    struct arena derived_arena;
    struct map queue_pipelines;
    struct map bounded_pipelines;
    VECTOR(struct pattern) patterns;

    struct territory territory; /* zeroed if it has every node */
    struct arena territory_arena;
    struct shards *shards; /* NULL unless it shares the cluster */

    struct world world;
    struct source sources[EVENT_MAX_SOURCES];
    size_t open_lists;
    struct map tasks_by_uid;
    struct list tasks;
    struct roll task_roll;
    struct waitlist waiting; /* see backlog.h */
    uint64_t next_sequence;
    bool trim_due;        /* the caches may hold what no pod has any more */
    size_t trims_put_off; /* of the rankings */

    struct queue_tree queues;
    bool queues_stale;
    struct jobs jobs;
    struct admissions admissions;
    struct tally totals; /* see cluster_total */
    uint64_t totals_epoch;
    bool usage_changed; /* see queue_reports.c */
    millis usage_reviewed_at;
    struct timer usage_review;

    struct gangs gangs;
    struct bindings bindings;
    struct holds holds;
    struct roll hold_roll;
    struct map replacements; /* the first hold of each chain, by key */
    bool sure_starts_known;  /* see reservation.h */
    struct preemption preemption;
    struct effects incidents;
    struct chronicler chronicler;

    struct txn txn; /* empty between attempts */
    struct placer placer;
    struct timers timers;
    struct lanes lanes;
    struct order order;
    struct news news;

    struct {
        const char *pod_uid;
        struct arena *arena;
        struct explanation *out;
    } trace;
};

/* A unit that waits always has one. */
static inline struct job *unit_job(const struct unit *unit)
{
    return unit->of_gang ? unit_gang(unit)->job : unit_task(unit)->job;
}
