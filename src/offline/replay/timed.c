/* Pods come and go at their times, on a clock that jumps from each event to the next.
 *
 * It always ends. A spell is the time between two arrivals or endings, of which there are only so
 * many. Within one, a pod is evicted only so often, and an empty cluster is waited on only so long.
 */
#include "offline/replay/theatre.h"

/* Millions of years away, and far enough from NEVER that no sum of times overflows. */
#define END_OF_TIME (INT64_C(1) << 60)

enum {
    MOST_EVICTIONS_IN_A_SPELL = 100
};

struct playback {
    struct theatre *theatre;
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
    struct theatre *theatre = playback->theatre;
    uint64_t spell = playback->spell;

    for (; next_ending(playback) <= theatre->now; playback->spell++) {
        struct actor *actor = first_to_end(playback);

        heap_remove(&playback->running, &actor->ending);
        theatre_finish(theatre, actor);
        playback->settled++;
    }
    for (; next_arrival(playback) <= theatre->now; playback->spell++)
        theatre_arrive(theatre, playback->by_arrival.items[playback->arrived++]);
    return playback->spell != spell;
}

static void evict(struct playback *playback, struct actor *actor)
{
    struct theatre *theatre = playback->theatre;

    heap_remove(&playback->running, &actor->ending);
    theatre_restart(theatre, actor);
    if (actor->evicted_in_spell != playback->spell)
        actor->spell_evictions = 0;
    actor->evicted_in_spell = playback->spell;
    if (++actor->spell_evictions < MOST_EVICTIONS_IN_A_SPELL)
        return;
    theatre_remove(theatre, actor);
    actor->fate->reason = "EvictedInALoop";
    actor->fate->message = arena_atom(
        &theatre->replay->arena, "it was evicted again and again while no pod arrived or ended");
    playback->settled++;
}

/* Does all that happens at this moment. True if any pod came, went or started. */
static bool play_moment(struct playback *playback)
{
    struct theatre *theatre = playback->theatre;
    bool changed = false;

    for (bool more = true; more;) {
        changed |= apply_what_is_due(playback);
        more = theatre_step(theatre);
        VECTOR_EACH (actor, &theatre->started)
            heap_push(&playback->running, &(*actor)->ending);
        VECTOR_EACH (actor, &theatre->evicted)
            evict(playback, *actor);
        changed |= theatre->started.count || theatre->evicted.count;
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
    const struct theatre *theatre = playback->theatre;
    millis due = MIN(next_arrival(playback), next_ending(playback));
    millis wake = theatre_next_wake(theatre);

    if (due == NEVER && (!theatre->level.waiting ||
                         wake - playback->last_change > patience(engine_policy(theatre->engine))))
        return NEVER;
    return MIN(due, wake);
}

void play_timed(struct theatre *theatre)
{
    struct playback playback = {.theatre = theatre, .running.before = ends_before};

    for (size_t i = 0; i < theatre->replay->fates.count; i++)
        vector_push(&playback.by_arrival, &theatre->actors[i]);
    vector_sort(&playback.by_arrival, compare_arrivals);
    for (millis moment = 0; moment != NEVER; moment = next_moment(&playback)) {
        theatre->now = moment;
        if (play_moment(&playback)) {
            playback.last_change = moment;
            theatre_record_level(theatre, moment);
        }
        theatre_report_progress(theatre, playback.settled);
    }
    VECTOR_EACH (actor, &playback.by_arrival) {
        if ((*actor)->state == ACTOR_WAITING)
            theatre_note_cause(theatre, *actor);
    }
    vector_free(&playback.by_arrival);
    heap_free(&playback.running);
}
