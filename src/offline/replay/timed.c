/* Pods come and go at their times, on a clock that jumps from each event to the next.
 *
 * It always ends. A spell is the time between two arrivals or endings, of which there are only so
 * many. Within one, a pod is evicted only so often, and an empty cluster is waited on only so long.
 */
#include "offline/replay/stage.h"

/* Millions of years away, and far enough from NEVER that no sum of times overflows. */
#define END_OF_TIME (INT64_C(1) << 60)

enum {
    MOST_EVICTIONS_IN_A_SPELL = 100
};

struct playback {
    struct stage *stage;
    struct actors by_arrival;
    size_t arrived;
    struct heap running; /* by when they end */
    uint64_t spell;
    millis last_change;
    size_t settled; /* pods that have ended, or have been given up */
};

static millis arrival_of(const struct actor *actor)
{
    return actor->fate->pod->arrival;
}

static millis end_of(const struct actor *actor)
{
    return MIN(actor->fate->start + actor->fate->pod->run_time, END_OF_TIME);
}

static int compare_arrivals(const void *left, const void *right)
{
    const struct actor *a = *(struct actor *const *)left;
    const struct actor *b = *(struct actor *const *)right;

    return arrival_of(a) != arrival_of(b) ? COMPARE(arrival_of(a), arrival_of(b)) : COMPARE(a, b);
}

static bool ends_before(const struct heap_entry *left, const struct heap_entry *right)
{
    const struct actor *a = CONTAINER_OF(left, struct actor, ending);
    const struct actor *b = CONTAINER_OF(right, struct actor, ending);

    return end_of(a) != end_of(b) ? end_of(a) < end_of(b) : a < b;
}

static struct actor *first_to_end(const struct playback *playback)
{
    return CONTAINER_OF(heap_top(&playback->running), struct actor, ending);
}

static millis next_ending(const struct playback *playback)
{
    return heap_top(&playback->running) ? end_of(first_to_end(playback)) : NEVER;
}

static millis next_arrival(const struct playback *playback)
{
    if (playback->arrived == playback->by_arrival.count)
        return NEVER;
    return arrival_of(playback->by_arrival.items[playback->arrived]);
}

/* True if there were any. */
static bool apply_what_is_due(struct playback *playback)
{
    struct stage *stage = playback->stage;
    uint64_t spell = playback->spell;

    for (; next_ending(playback) <= stage->now; playback->spell++) {
        struct actor *actor = first_to_end(playback);

        heap_remove(&playback->running, &actor->ending);
        stage_finish(stage, actor);
        playback->settled++;
    }
    for (; next_arrival(playback) <= stage->now; playback->spell++)
        stage_arrive(stage, playback->by_arrival.items[playback->arrived++]);
    return playback->spell != spell;
}

static void evict(struct playback *playback, struct actor *actor)
{
    struct stage *stage = playback->stage;

    heap_remove(&playback->running, &actor->ending);
    stage_restart(stage, actor);
    if (actor->evicted_in_spell != playback->spell)
        actor->spell_evictions = 0;
    actor->evicted_in_spell = playback->spell;
    if (++actor->spell_evictions < MOST_EVICTIONS_IN_A_SPELL)
        return;
    stage_remove(stage, actor);
    actor->fate->reason = "EvictedInALoop";
    actor->fate->message = arena_atom(
        &stage->replay->arena, "it was evicted again and again while no pod arrived or ended");
    playback->settled++;
}

/* Does all that happens at this moment. True if any pod came, went or started. */
static bool play_moment(struct playback *playback)
{
    struct stage *stage = playback->stage;
    bool changed = false;

    for (bool more = true; more;) {
        changed |= apply_what_is_due(playback);
        more = stage_step(stage);
        VECTOR_EACH (actor, &stage->started)
            heap_push(&playback->running, &(*actor)->ending);
        VECTOR_EACH (actor, &stage->evicted)
            evict(playback, *actor);
        changed |= stage->started.count || stage->evicted.count;
    }
    return changed;
}

/* On an empty cluster, all that can still let a pod in is the end of another's reservation. */
static millis patience(const struct policy *policy)
{
    return saturating_multiply(
        saturating_add(policy->reservation.delay, policy->reservation.expiry), 2);
}

/* NEVER once the replay is over. */
static millis next_moment(const struct playback *playback)
{
    const struct stage *stage = playback->stage;
    millis due = MIN(next_arrival(playback), next_ending(playback));
    millis wake = stage_next_wake(stage);

    if (due == NEVER && (!stage->level.waiting ||
                         wake - playback->last_change > patience(engine_policy(stage->engine))))
        return NEVER;
    return MIN(due, wake);
}

void play_timed(struct stage *stage)
{
    struct playback playback = {.stage = stage, .running.before = ends_before};

    for (size_t i = 0; i < stage->replay->fates.count; i++)
        vector_push(&playback.by_arrival, &stage->actors[i]);
    vector_sort(&playback.by_arrival, compare_arrivals);
    for (millis moment = 0; moment != NEVER; moment = next_moment(&playback)) {
        stage->now = moment;
        if (play_moment(&playback)) {
            playback.last_change = moment;
            stage_record_level(stage, moment);
        }
        stage_report_progress(stage, playback.settled);
    }
    VECTOR_EACH (actor, &playback.by_arrival) {
        if ((*actor)->state == ACTOR_WAITING)
            stage_note_cause(stage, *actor);
    }
    vector_free(&playback.by_arrival);
    heap_free(&playback.running);
}
