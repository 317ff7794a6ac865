/* lane.h - waiting units, grouped so that one failure answers for many.
 *
 * A lane holds units that would all fail for the same cause. It is awake, and competes for a turn
 * with its first unit, or it sleeps until something that could help it has changed. So a hundred
 * thousand alike pods that don't fit cost one try, and nothing after it. A sleeping lane that is
 * offered room contends: it competes too, and wakes only if that room lasts until its turn.
 *
 * A lane exists while it has units. It holds references to its key's values, and borrows its units.
 */
#pragma once

#include "base/waitlist.h"
#include "engine/lines.h"
#include "engine/order.h"
#include "engine/pipeline.h"
#include "engine/timers.h"
#include "engine/unit.h"
#include "model/reason.h"

struct lane_key {
    const struct shape *shape; /* NULL for a gang's unit */
    const struct pipeline *pipeline;
    int32_t priority;
    int16_t repair;
    int16_t never_preempts;
    millis run_limit;
    const struct queue *queue;
    const struct job *job; /* only if that sets itself apart */
    /* For a member whose gang decides where it may go, or holds room for it. */
    const struct gang *gang;
    atom role;
    /* These are NULL until a unit fails for a cause that its shape alone doesn't decide. */
    const struct identity *identity;
    atom owner;
    const struct job *kin;
    const struct unit *only; /* for a cause that no other unit shares */
};

enum lane_state {
    LANE_AWAKE,
    LANE_SHORT_OF_ROOM, /* no node takes the shape; wakes when one might */
    LANE_HINDERED,      /* other pods or objects stand in the way; wakes when they change too */
    LANE_OVER_QUOTA,    /* wakes when the quota that it awaits may have room */
    LANE_DEFERRED,      /* for a moment, on other instances; its units are told nothing */
    LANE_BARRED,        /* nothing in the cluster can help; wakes only by its timer */
    LANE_STATE_COUNT,
};

struct diagnosis {
    enum reason reason;
    uint64_t cause; /* never 0; changes with the cause, but not with the counts in the message */
    struct text message;
};

/* When a lane's first unit may next bid: see bidders.h. Zeroed, it may at once. */
struct bid_schedule {
    uint64_t epoch; /* at the last failure */
    millis failed_at;
    millis backoff;
    millis retry_at; /* even if nothing changes */
    int32_t priority;
};

struct lane {
    struct lane_key key;
    struct waitlist units;
    enum lane_state state;
    struct link in_state;
    struct turn turn; /* in its pool */
    struct turn cluster_turn;
    struct pod_reach *reach;    /* NULL until it has competed */
    struct list *awaited_quota; /* the list of a quota's that it is in; may be NULL */
    struct link on_quota;
    bool awaits_nodes; /* that quota grows with the cluster */
    struct timer wake_timer;

    /* A lane that awaits room is watched by a line or a famine, or else is unwatched. */
    struct line *line;
    size_t place_in_line;
    bool contends; /* it is in the order although it sleeps */
    struct link as_contender;
    struct famine *famine;
    struct link in_watch; /* in its famine, or among the unwatched */
    struct link passed_over;
    uint64_t room_news_seen;

    /* When its first unit may reserve: see reservation.h. */
    millis reserve_after;
    millis reserve_backoff;
    bool awaits_share;
    size_t share_wanted; /* the nodes of its last plan */
    struct heap_entry for_share;
    bool found_no_seats; /* in the attempt that is ending */
    struct link awaiting_news;
    struct bid_schedule bid;
    millis rests_until; /* when its one unit may be handed on; 0 unless it awaits that */

    /* What its units are told while it sleeps: see reports.h. */
    struct diagnosis diagnosis;
    bool diagnosis_stale;
    bool announcement_owed; /* the cause has changed since its units were last all told */
    millis diagnosed_at;
    millis announced_at; /* 0 if they never were */
    struct list untold;
    struct link to_report;
    struct timer announce_timer;
};

struct lanes {
    struct map by_key;
    struct list by_state[LANE_STATE_COUNT];
    struct list to_report;      /* sleeping lanes with a stale diagnosis or untold units */
    struct list awaiting_news;  /* sleeping lanes that can't reserve unless something changes */
    struct heap awaiting_share; /* sleeping lanes, by their first units: see reservation.h */
    bool share_on_offer;        /* some may have come free, or been declined */
    struct list contenders;
    struct lines lines;
    struct list famines;
    struct list unwatched;   /* lanes short of room that must be shown all news of it */
    struct list passed_over; /* watched lanes, the one diagnosed longest ago first */
    uint64_t room_news;      /* deliveries that had any */
    millis rechecked_until;  /* see reports.c */
    struct timer recheck;
    struct timers *timers; /* borrowed, as is the order */
    struct order *order;
};

void lanes_init(struct lanes *lanes, struct timers *timers, struct order *order);
/* There must be no lane left. */
void lanes_free(struct lanes *lanes);

/* NULL if there is none. */
struct lane *lanes_find(const struct lanes *lanes, const struct lane_key *key);
/* Puts a unit in the lane with this key, taking it from any other. A new lane is awake. */
struct lane *lanes_join(struct lanes *lanes, struct unit *unit, const struct lane_key *key);
/* Does nothing to a unit that is in no lane. */
void lanes_leave(struct lanes *lanes, struct unit *unit);

void lane_set_state(struct lanes *lanes, struct lane *lane, enum lane_state state);
/* Enters a sleeping lane in the order, for room that may be gone by its turn; or takes it out. */
void lane_contend(struct lanes *lanes, struct lane *lane);
void lane_withdraw(struct lanes *lanes, struct lane *lane);
/* Notes that it can't reserve for want of a share of the cluster. */
void lane_await_share(struct lanes *lanes, struct lane *lane);
/* Takes it out of its line or famine, or from among the unwatched. */
void lane_unwatch(struct lanes *lanes, struct lane *lane);
/* For a lane that has just been put to sleep. */
void lane_wake_at(struct lanes *lanes, struct lane *lane, millis due);
/* Has the unit told its cause again, unless that is the one that it was last told. */
void lane_tell_again(struct unit *unit);
/* Notes that a sleeping lane's cause may have changed. */
void lane_doubt_diagnosis(struct lanes *lanes, struct lane *lane);

static inline bool lane_competes(const struct lane *lane)
{
    return lane->state == LANE_AWAKE || lane->contends;
}

static inline bool lanes_compete(const struct lanes *lanes)
{
    return lanes->by_state[LANE_AWAKE].count || lanes->contenders.count;
}

static inline bool lane_has_a_cause(const struct lane *lane)
{
    return lane->state != LANE_AWAKE && lane->state != LANE_DEFERRED;
}

static inline struct unit *lane_first(const struct lane *lane)
{
    return CONTAINER_OF(waitlist_first(&lane->units), struct unit, in_lane);
}
