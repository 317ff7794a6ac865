/* lane.h - waiting units, grouped so that one failure answers for many.
 *
 * A lane holds units that would all fail for the same cause. It is awake, and competes for a turn
 * with its first unit, or it sleeps until something that could help it has changed. So a hundred
 * thousand alike pods that don't fit cost one try, and nothing after it.
 *
 * A lane exists while it has units. It holds references to its key's values, and borrows its units.
 */
#pragma once

#include "engine/pipeline.h"
#include "engine/timers.h"
#include "model/reason.h"

struct task;

/* What is placed in one go. Its owner embeds it. */
struct unit {
    struct heap_entry in_lane;
    struct lane *lane; /* NULL unless it waits */
    struct link untold;
    uint64_t told_cause; /* the last cause reported; 0 for none */
    int32_t priority;
    millis created;
    uint64_t sequence; /* order of arrival */
};

struct lane_key {
    const struct shape *shape;
    const struct pipeline *pipeline;
    int64_t priority;
    /* These are NULL until a unit fails for a cause that its shape alone doesn't decide. */
    const struct identity *identity;
    atom owner;
    const struct unit *only; /* for a cause that no other unit shares */
};

enum lane_state {
    LANE_AWAKE,
    LANE_SHORT_OF_ROOM, /* no node takes the shape; wakes when one might */
    LANE_HINDERED,      /* other pods or objects stand in the way; wakes when they change too */
    LANE_BARRED,        /* nothing in the cluster can help; wakes only by its timer */
    LANE_STATE_COUNT,
};

struct diagnosis {
    enum reason reason;
    uint64_t cause; /* never 0; changes with the cause, but not with the counts in the message */
    struct text message;
};

struct lane {
    struct lane_key key;
    struct heap units;
    enum lane_state state;
    struct link in_state;
    struct heap_entry turn; /* while awake */
    struct timer wake_timer;

    /* What its units are told while it sleeps: see reports.h. */
    struct diagnosis diagnosis;
    bool diagnosis_stale;
    bool announcement_owed; /* the cause has changed since its units were last all told */
    millis announced_at;    /* 0 if they never were */
    struct list untold;
    struct link to_report;
    struct timer announce_timer;
};

struct lanes {
    struct map by_key;
    struct list by_state[LANE_STATE_COUNT];
    struct heap turns;
    struct list to_report; /* sleeping lanes with a stale diagnosis or untold units */
    struct timers *timers; /* borrowed */
};

void lanes_init(struct lanes *lanes, struct timers *timers);
/* Every unit must have left. */
void lanes_free(struct lanes *lanes);

/* Puts a unit in the lane with this key, taking it from any other. A new lane is awake. */
struct lane *lanes_join(struct lanes *lanes, struct unit *unit, const struct lane_key *key);
/* Does nothing to a unit that is in no lane. */
void lanes_leave(struct lanes *lanes, struct unit *unit);
/* The unit whose turn it is: the highest priority, then the oldest. NULL if all lanes sleep. */
struct unit *lanes_next(const struct lanes *lanes);

void lane_set_state(struct lanes *lanes, struct lane *lane, enum lane_state state);
/* Notes that a sleeping lane's cause may have changed. */
void lane_doubt_diagnosis(struct lanes *lanes, struct lane *lane);

static inline struct unit *lane_first(const struct lane *lane)
{
    return CONTAINER_OF(heap_top(&lane->units), struct unit, in_lane);
}
