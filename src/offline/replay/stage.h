/* stage.h - stands in for the API server and the kubelets, between a replay and its engine.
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

struct stage {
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

/* Takes the request's policy. After a failure too, the stage must be closed. */
bool stage_open(struct stage *stage, struct replay *replay, const struct replay_request *request,
                struct error *error);
void stage_close(struct stage *stage);

/* Submits the actor for the first time. */
void stage_arrive(struct stage *stage, struct actor *actor);
/* Deletes a running actor's pod, counts its work as lost, and submits a new one. */
void stage_restart(struct stage *stage, struct actor *actor);
/* Ends a running actor's run. */
void stage_finish(struct stage *stage, struct actor *actor);
/* Deletes the actor's pod for good. */
void stage_remove(struct stage *stage, struct actor *actor);

/* Takes a step, and carries out its binds. True if another should follow at once. */
bool stage_step(struct stage *stage);
/* Asks the engine why a waiting actor waits, and keeps that as its fate. */
void stage_note_cause(struct stage *stage, struct actor *actor);
/* When the engine's next timer is due, or NEVER. */
millis stage_next_wake(const struct stage *stage);
/* Records the level as it is now. `at` must not go backwards. */
void stage_record_level(struct stage *stage, int64_t at);
void stage_report_progress(const struct stage *stage, size_t done);

/* NULL unless it is in a gang. */
struct troupe *stage_troupe_of(const struct stage *stage, const struct actor *actor);

/* The two ways to play a trace. */
void play_fill(struct stage *stage, bool skips_causes);
void play_timed(struct stage *stage);
