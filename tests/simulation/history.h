/* history.h - one seeded run: a cluster, berth, and all that befalls them.
 *
 * Time is simulated, and jumps to whatever is due next. Every choice comes from the seed, so make
 * one roll to a statement: C leaves the order of a call's arguments to the compiler.
 */
#pragma once

#include "base/random.h"
#include "instance.h"
#include "objects.h"
#include "server.h"
#include "writes.h"

/* 2026-01-01T00:00:00Z */
#define HISTORY_EPOCH SECONDS(1767225600)

/* What histories have exercised. */
enum feat {
    FEAT_STEP,
    FEAT_BIND,
    FEAT_GANG_START,
    FEAT_PREEMPTION,
    FEAT_RECLAIM,
    FEAT_RELEASE,
    FEAT_TIMEOUT,
    FEAT_RESERVATION,
    FEAT_FAILED_WRITE,
    FEAT_AMBIGUOUS_WRITE,
    FEAT_RELIST,
    FEAT_RESTART,
    FEAT_TAKEOVER,
    FEAT_NODE_LOSS,
    FEAT_RELOAD,
    FEAT_JUDGED_WAIT,
    FEATS,
};

struct outcome {
    uint64_t feats[FEATS];
    uint64_t digest; /* of every decision, and its time */
};

struct history;
typedef void chore_function(struct history *history, int subject);

struct chore {
    millis due;
    chore_function *run;
    int subject;
};

/* Drawn for each history, so that some are calm and others dwell on a few kinds of trouble. */
struct climate {
    int write_faults; /* per cent */
    millis longest_lag;
    bool tight_limits;
    bool rising_priorities;  /* later workloads outrank those that fill the cluster */
    unsigned workload_kinds; /* bits */
    unsigned mishaps;        /* bits */
};

struct history {
    uint64_t seed;
    bool traced;
    struct random random;
    millis now;
    struct climate climate;
    bool calm;          /* no write fails and no mishap comes */
    millis last_change; /* of an object, or when a write was last answered */
    VECTOR(struct chore) chores;

    struct configuration configuration;
    struct workload workloads[MOST_WORKLOADS];
    bool deleted_workloads[MOST_WORKLOADS];
    bool won_by_share[MOST_WORKLOADS]; /* it has evicted a higher priority, or one that had */
    int workload_count;
    struct templates templates;

    struct server server;
    struct instance *leader;
    struct instance *standby; /* may be NULL */
    struct writes writes;
    struct outcome outcome;
};

/* Plays one history to its end. It returns only if every check holds. */
struct outcome history_play(uint64_t seed, bool traced);

/* Chores that are due together run in the order in which they were planned. */
void history_plan(struct history *history, millis delay, chore_function *run, int subject);

static inline int roll(struct history *history, int lowest, int highest)
{
    return (int)random_between(&history->random, lowest, highest);
}

static inline bool chance(struct history *history, int percent)
{
    return roll(history, 0, 99) < percent;
}

/* Often nothing, and else whole tenths of a second, so that things often coincide. */
static inline millis roll_delay(struct history *history, millis longest)
{
    return chance(history, 50) ? 0 : 100 * (millis)roll(history, 0, (int)(longest / 100));
}

static inline const struct workload *workload_of(const struct history *history,
                                                 const struct record *pod)
{
    return &history->workloads[pod->pod.workload];
}
