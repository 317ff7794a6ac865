/* unit_hold.h - the life of a hold: who it is for, when it expires, and who is woken when it goes.
 * The engine owns every hold. A unit has at most one, and every hold has an expiry. */
#pragma once

#include "engine/timers.h"
#include "engine/unit.h"

struct pod;
struct task;

enum hold_kind {
    HOLD_RESERVATION, /* room that a waiting unit needs, as pods end */
    HOLD_EVICTION,    /* room that has been cleared for a waiting unit: see nomination.h */
    HOLD_MEMBERS,     /* for members of a started gang that are declared, or whose bind failed */
    HOLD_REPLACEMENT, /* the place of a deleted pod, for the next with its key */
    HOLD_PROMISE, /* on another instance's nodes, for a unit that was handed on: see hand_on.h */
};

struct unit_hold {
    struct hold hold;
    enum hold_kind kind;
    struct unit *unit; /* NULL for a replacement or a promise */
    struct timer expiry;
    uint64_t number; /* in the engine's roll */

    /* A reservation's. */
    size_t node_count;
    double shortage; /* when last measured */

    bool reclaimed; /* an eviction's: its claim rests on its queue's share, not on its priority */

    atom promised_to; /* a promise's: a reference to the UID of one of its pods; may be NULL */

    /* A replacement's. Holds with one key form a chain. */
    struct replacement_key {
        atom namespace;
        atom key;
    } replaces;
    struct unit_hold *next_alike;
};

/* Replaces any hold that the unit has. It starts with no seats. */
struct unit_hold *hold_create(struct engine *engine, enum hold_kind kind, struct unit *unit,
                              millis until);
/* The same, with a standing other than the unit's. */
struct unit_hold *hold_create_ranked(struct engine *engine, enum hold_kind kind, struct unit *unit,
                                     struct standing standing, millis until);
/* One that no unit has. */
struct unit_hold *hold_create_unowned(struct engine *engine, enum hold_kind kind,
                                      struct standing standing, millis until);
/* Accepts NULL. `why` ends the sentence of an Unreserved event. */
void hold_drop(struct engine *engine, struct unit_hold *hold, const char *why);
/* Gives up what is held on a node that is about to go, or no longer suits the holders. */
void holds_vacate_node(struct engine *engine, int node, bool gone);

/* Keeps the room of a pod that is going, if it asks for that. */
void hold_for_replacement(struct engine *engine, const struct task *task);
/* The hold of another unit, or of none, that has a seat for this lone task; else NULL. */
struct unit_hold *hold_with_seat_for(const struct engine *engine, const struct task *task);
/* Sets the bits of the nodes where the hold has a seat for the task. */
void hold_mark_seats(const struct unit_hold *hold, const struct task *task, struct bitmap *nodes);
/* Shrinks the hold, now that the task has its room. */
void hold_give_seat(struct engine *engine, struct unit_hold *hold, const struct task *task);

/* Sets the ledger to what the unit should see. */
void holds_show_to(struct engine *engine, const struct unit *unit);
/* For its own seats only. Pods have died for those, so no later reservation takes them. */
void holds_show_to_nominee(struct engine *engine, const struct unit *unit);
/* As placer_node_takes, with nothing held on the node. The present view is kept. */
bool node_takes_but_for_holds(struct engine *engine, const struct shape *shape,
                              const struct pipeline *pipeline, int node);

/* Whether the unit holds seats for the very crew that it waits with. */
static inline bool unit_holds_for_its_crew(const struct unit *unit)
{
    return unit->hold && unit->hold->kind != HOLD_MEMBERS;
}

static inline struct unit_hold *unit_hold_of(const struct hold *hold)
{
    return CONTAINER_OF(hold, struct unit_hold, hold);
}
