/* theatre.h - stands in for the API server and the kubelets, between a replay and its engine.
 * It keeps the fates and levels; fill.c and timed.c decide when pods come and go. */
#pragma once

#include "base/heap.h"
#include "engine/engine.h"
#include "offline/replay/replay.h"

enum actor_state {
    ACTOR_ABSENT,
    ACTOR_WAITING,
    ACTOR_RUNNING,
    ACTOR_SUCCEEDED, /* a gang's member, whose pod stays as its controller would leave it */
};

/* One row of the trace. Each time that it is submitted, it is a new pod with a new UID. */
struct actor {
    struct pod_fate *fate;
    enum actor_state state;
    millis submitted;
    struct start_mark mark;
    struct actor *next_in_gang;
    /* For timed.c. */
    struct heap_entry ending;
    uint64_t evicted_in_spell;
    int64_t spell_evictions;
};

/* The actors of one gang. */
struct troupe {
    struct actor *first; /* of the members that have arrived */
    int32_t arrived;
    int32_t present; /* those that wait or run */
};

struct actors {
    struct actor **items;
    size_t count;
    size_t capacity;
};

struct theatre {
    struct replay *replay;
    struct engine *engine;
    struct progress_listener progress;
    millis now;
    struct actor *actors;   /* one for each of the trace's pods */
    struct troupe *troupes; /* one for each of its gangs */
    struct level level;
    struct effects effects;
    /* Of the last step. Those that were evicted still run, until they are removed. */
    struct actors started;
    struct actors evicted;
};

/* Takes the request's policy. After a failure too, the theatre must be closed. */
bool theatre_open(struct theatre *theatre, struct replay *replay,
                  const struct replay_request *request, struct error *error);
void theatre_close(struct theatre *theatre);

/* Submits the actor for the first time. */
void theatre_arrive(struct theatre *theatre, struct actor *actor);
/* Deletes a running actor's pod, counts its work as lost, and submits a new one. */
void theatre_restart(struct theatre *theatre, struct actor *actor);
/* Ends a running actor's run. */
void theatre_finish(struct theatre *theatre, struct actor *actor);
/* Deletes the actor's pod for good. */
void theatre_remove(struct theatre *theatre, struct actor *actor);

/* Takes a step, and carries out its binds. True if another should follow at once. */
bool theatre_step(struct theatre *theatre);
/* Asks the engine why a waiting actor waits, and keeps that as its fate. */
void theatre_note_cause(struct theatre *theatre, struct actor *actor);
/* When the engine's next timer is due, or NEVER. */
millis theatre_next_wake(const struct theatre *theatre);
/* Records the level as it is now. `at` must not go backwards. */
void theatre_record_level(struct theatre *theatre, int64_t at);
void theatre_report_progress(const struct theatre *theatre, size_t done);

/* NULL unless it is in a gang. */
struct troupe *theatre_troupe_of(const struct theatre *theatre, const struct actor *actor);

/* The two ways to play a trace. */
void play_fill(struct theatre *theatre, bool skips_causes);
void play_timed(struct theatre *theatre);
