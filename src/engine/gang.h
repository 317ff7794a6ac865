/* gang.h - the engine's record of a gang: its members, and whether they go together or one by one.
 *
 * A gang exists while it has a member or an object of its own. It borrows its members' tasks,
 * finished ones too. Changes only mark it unsettled; a step settles it before deciding anything.
 *
 * Invariant of a settled gang: a member that waits, and is not barred for a cause of its own, is in
 * a lane of its own exactly when the stage is GANG_LOOSE. Otherwise the gang's unit waits for it.
 */
#pragma once

#include "engine/admission.h"
#include "engine/placer.h"
#include "engine/task.h"
#include "model/effect.h"

enum gang_stage {
    GANG_UNDEFINED, /* its object doesn't exist */
    GANG_REFUSED,   /* its rules can't be honoured, or no queue takes it */
    GANG_UNADMITTED,
    GANG_GATHERING, /* too few members are ready */
    GANG_TOGETHER,  /* its unit waits for room */
    GANG_LOOSE,     /* members go one by one; its unit may wait for room for declared ones */
    GANG_TIMED_OUT,
};

enum gang_start {
    START_NONE,    /* no member has room, or nothing is known of how they got it */
    START_BINDING, /* the binds of its first start are under way */
    START_BROKEN,  /* it provably never started whole */
    START_WHOLE,   /* it did, or may have */
};

struct role_tally {
    size_t staying; /* have room, and are not on their way out */
    size_t succeeded;
    size_t ready;   /* wait, and could be placed now */
    size_t delayed; /* back off after a failed bind */
    size_t arrived; /* have had room since the gang started; never falls */
};

struct gang {
    struct gang_key {
        atom namespace;
        struct gang_name name;
    } key;
    struct link link;
    uint64_t sequence;
    struct list members;
    const struct gang_rules *rules; /* a reference; NULL while nothing defines it */
    struct job *job;                /* NULL while it has only other schedulers' pods */
    struct admission admission;
    struct unit unit;
    struct crew *crew; /* exactly while its unit waits for room */

    struct link unsettled;
    bool members_changed; /* since it was last settled, in a way that bears on placement */
    enum gang_stage stage;
    struct role_tally total;
    VECTOR(struct role_tally) roles; /* the rules', then one for members with no role */
    size_t shortfall;                /* how many more must get room to reach its minimum */
    bool gave_up;                    /* the last search ended without a proof */
    bool warned_of_size;
    bool elsewhere; /* it is another instance's: see custody.h */

    /* See gang_start.h. */
    enum gang_start start;
    struct start_mark mark;
    bool ever_started;
    millis short_since;   /* 0 unless it could come to be released */
    millis clock_started; /* of its time-out; 0 until then */
    millis hold_until;    /* room for declared members is not held past this */
    bool timed_out;
    struct timer deadline;

    /* See gang_status.c. */
    struct gang_status status;
    uint64_t reported_cause;
    bool status_owed;
    struct link to_report;
};

struct gangs {
    struct map by_key;
    struct list all;
    struct list unsettled;
    struct list to_report;
};

/* Puts the task in the gang that its pod names, if any, taking it from any other. */
void gang_enrol(struct engine *engine, struct task *task);
/* Call it before the task or its pod goes. Does nothing to a task in no gang. */
void gang_withdraw(struct engine *engine, struct task *task);
/* A member has changed in a way that bears on placement. */
void gang_disturb(struct engine *engine, struct gang *gang);
/* Anything else about the gang has changed. */
void gang_unsettle(struct engine *engine, struct gang *gang);
/* Takes its unit out of its lane, and drops its hold for them, until it is next settled. */
void gang_stop_waiting(struct engine *engine, struct gang *gang);
/* A gang's object or a priority class has changed; `another` if it came, went or has a new UID. */
void gangs_note_object(struct engine *engine, const struct object *object, bool another);
void gangs_settle(struct engine *engine, struct effects *out);
/* Of that, only frees the gangs that have neither members nor an object. */
void gangs_drop_unused(struct engine *engine);
/* Every task must have been withdrawn. */
void gangs_free(struct engine *engine);

/* Counts a member that has just got room. */
void gang_note_placed(struct engine *engine, struct task *task);
/* Recounts the members and decides the stage; for gangs_settle. */
void gang_update_stage(struct engine *engine, struct gang *gang, struct effects *out);
void gang_update_status(struct engine *engine, struct gang *gang);
/* Returns how many effects it appended. */
size_t gangs_report(struct engine *engine, size_t limit, struct effects *out);
/* Why the gang's unit waits. */
void gang_diagnose(struct engine *engine, struct gang *gang, struct diagnosis *out);
struct search;
/* Places as many members as fit, and returns the request of one that didn't, for the caller to
 * examine before ending the search. Its pod is NULL if they all fit. */
struct request gang_find_obstacle(struct search *search, struct bitmap *bounds);

/* NULL if it has no object. */
const struct gang_object *gang_object_of(const struct engine *engine, const struct gang *gang);
/* NULL if it asks for none. */
const struct locality *gang_locality(const struct gang *gang);
/* Whether its members are declared, so that it can start before they exist. */
bool gang_declares_members(const struct gang *gang);
/* The index of the member's tally among the roles. */
size_t gang_role_of(const struct gang *gang, const struct task *task);
/* NULL if none waits. */
const struct task *gang_first_waiting(const struct gang *gang);

static inline struct gang *unit_gang(const struct unit *unit)
{
    return CONTAINER_OF(unit, struct gang, unit);
}
