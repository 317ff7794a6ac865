#include "engine/hand_on.h"

#include "engine/custody.h"
#include "engine/eviction_plan.h"
#include "engine/search.h"
#include "engine/seating.h"
#include "engine/territory.h"

/* Room may look free from here and be reserved there. These two bound what that costs in writes. */
#define PROMISE_TIME SECONDS(30)
enum {
    MOST_PROMISES = 512
};

/* At the limit, lanes wait silently for as long as the others are likely to catch up. */
#define PATIENCE SECONDS(2)
#define PATIENT_RETRY 50

/* One unit's tour of the other instances. */
struct tour {
    struct engine *engine;
    struct unit *unit;
    struct crew *crew;
    int *seats; /* see seating.h */
    bool seated;
    bool hindered;
    millis retry_at;
};

typedef bool (*trial)(struct tour *tour);

static bool may_move(const struct engine *engine, struct unit *unit)
{
    if (!engine->shards || engine->shards->members.count < 2)
        return false;

    const struct unit *whole = unit_as_a_whole(unit);

    if (unit->hold && unit->hold->kind != HOLD_RESERVATION)
        return false;
    if (!whole->of_gang)
        return true;
    /* Members that were placed in this step have not been tallied yet. */
    LIST_EACH (task, &unit_gang(whole)->members, struct task, in_gang) {
        if (task_is_staying(task))
            return false;
    }
    return !whole->hold || whole->hold->kind == HOLD_RESERVATION;
}

static struct tour tour_begin(struct engine *engine, struct unit *unit)
{
    struct crew *crew = crew_acquire(unit);

    return (struct tour){engine, unit, crew, xcalloc(crew->members.count, sizeof(int)),
                         .retry_at = NEVER};
}

static void tour_end(struct tour *tour)
{
    crew_release(tour->unit, tour->crew);
    free(tour->seats);
}

/* Trials */

static bool has_room(struct tour *tour)
{
    struct search search;

    search_begin(&search, tour->engine, tour->crew, NULL);
    tour->seated = search_run(&search) == FIT_YES;
    tour->hindered |= search.hindered;
    crew_note_seats(tour->crew, tour->seats);
    search_undo(&search);
    search_end(&search);
    return tour->seated;
}

static bool has_victims(struct tour *tour)
{
    struct eviction_plan plan;

    tour->seated = eviction_plan_make(&plan, tour->engine, tour->unit, NULL);
    if (tour->seated)
        memcpy(tour->seats, plan.seats, tour->crew->members.count * sizeof(int));
    tour->retry_at = MIN(tour->retry_at, plan.bid.retry_at);
    eviction_plan_end(&plan);
    return tour->seated;
}

static bool is_large_enough(struct tour *tour)
{
    return crew_could_ever_fit(tour->engine, tour->crew);
}

static void enter(struct tour *tour, const struct territory *territory)
{
    VECTOR_EACH (member, &tour->crew->members)
        member->task->pipeline =
            pipeline_in_territory(tour->engine, member->task->pipeline, territory);
}

/* Each instance begins with the one after itself, so that they don't all pick the same. */
static const struct shard *find_instance(struct tour *tour, trial passes)
{
    const struct shards *shards = tour->engine->shards;
    const struct shard *found = NULL;
    size_t own = 0;

    while (shards->members.items[own] != shards->self)
        own++;
    for (size_t i = 1; i < shards->members.count && !found; i++) {
        const struct shard *other = shards->members.items[(own + i) % shards->members.count];

        enter(tour, &other->territory);
        if (other->bulletin.serving && passes(tour))
            found = other;
    }
    enter(tour, &tour->engine->territory);
    return found;
}

/* Resting */

static void end_rests(struct engine *engine, struct timer *timer);

static void wake_after_rest(struct engine *engine, millis due)
{
    struct timer *timer = &engine->shards->rest_over;

    if (!timer_is_set(timer) || due < timer->due)
        timer_set(&engine->timers, timer, due, end_rests);
}

static void end_rests(struct engine *engine, struct timer *timer)
{
    (void)timer;
    for (enum lane_state state = LANE_SHORT_OF_ROOM; state <= LANE_OVER_QUOTA; state++) {
        LIST_EACH (lane, &engine->lanes.by_state[state], struct lane, in_state) {
            if (lane->rests_until > engine->now) {
                wake_after_rest(engine, lane->rests_until);
            } else if (lane->rests_until) {
                lane->rests_until = 0;
                lane->bid = (struct bid_schedule){0};
                lane_set_state(&engine->lanes, lane, LANE_AWAKE);
            }
        }
    }
}

/* It gets a lane of its own, since those behind it may be free to go. */
static void rest(struct engine *engine, struct unit *unit, millis until)
{
    struct lane_key key = unit->lane->key;

    key.only = unit;
    lanes_join(&engine->lanes, unit, &key)->rests_until = until;
    wake_after_rest(engine, until);
}

/* Moving */

static void promise_seats(const struct tour *tour)
{
    struct engine *engine = tour->engine;
    struct unit_hold *hold = hold_create_unowned(engine, HOLD_PROMISE, unit_standing(tour->unit),
                                                 engine->now + PROMISE_TIME);

    VECTOR_EACH (member, &tour->crew->members) {
        const struct pod *pod = member->task->pod;
        struct seat seat = {tour->seats[member->seniority], .shape = pod->shape};

        if (seat.node == NO_NODE)
            continue;
        holds_add_seat(&engine->holds, &hold->hold, seat);
        if (!member->absent) {
            atom_release(hold->promised_to);
            hold->promised_to = atom_intern(pod->object.uid);
        }
    }
    engine->shards->promises++;
    engine->shards->promised_at = engine->now;
}

static bool move_to(struct tour *tour, const struct shard *instance, struct effects *out)
{
    struct engine *engine = tour->engine;
    struct unit *unit = tour->unit;

    if (!instance)
        return false;
    if (unit_as_a_whole(unit)->rests_until > engine->now) {
        rest(engine, unit, unit_as_a_whole(unit)->rests_until);
        return false;
    }
    if (tour->seated && engine->shards->promises >= MOST_PROMISES) {
        if (engine->now >= engine->shards->promised_at + PATIENCE)
            return false;
        lane_set_state(&engine->lanes, unit->lane, LANE_DEFERRED);
        lane_wake_at(&engine->lanes, unit->lane, engine->now + PATIENT_RETRY);
        return true;
    }
    if (tour->seated)
        promise_seats(tour);
    custody_hand_on(engine, unit, instance, out);
    return true;
}

bool hand_on_for_room(struct engine *engine, struct unit *unit, bool *hindered, struct effects *out)
{
    if (!may_move(engine, unit))
        return false;

    struct tour tour = tour_begin(engine, unit);
    const struct shard *instance = find_instance(&tour, has_room);

    /* Only there can it reserve. */
    if (!instance && !is_large_enough(&tour))
        instance = find_instance(&tour, is_large_enough);

    bool moved = move_to(&tour, instance, out);

    if (hindered)
        *hindered |= tour.hindered;
    tour_end(&tour);
    return moved;
}

bool hand_on_for_victims(struct engine *engine, struct unit *unit, struct effects *out)
{
    if (!may_move(engine, unit))
        return false;

    struct tour tour = tour_begin(engine, unit);
    const struct shard *instance = find_instance(&tour, has_victims);
    struct bid_schedule *schedule = &unit->lane->bid;

    /* The next in its lane may do as well. */
    if (instance && unit_as_a_whole(unit)->rests_until <= engine->now)
        *schedule = (struct bid_schedule){0};
    else
        schedule->retry_at = MIN(schedule->retry_at, tour.retry_at);

    bool moved = move_to(&tour, instance, out);

    tour_end(&tour);
    return moved;
}

void hand_on_review(struct engine *engine)
{
    if (!engine->shards->promises)
        return;
    engine->shards->promises = 0;
    for (size_t i = engine->holds.ranked.count; i-- > 0;) {
        struct unit_hold *hold = unit_hold_of(engine->holds.ranked.items[i]);

        if (hold->kind != HOLD_PROMISE)
            continue;

        const struct task *task = hold->promised_to ? task_find(engine, hold->promised_to) : NULL;

        if (task && task->elsewhere && !task->allocation.site)
            engine->shards->promises++;
        else
            hold_drop(engine, hold, "");
    }
}

void hand_on_describe(const struct engine *engine, const struct unit *unit, struct text *message)
{
    const struct gang *gang = unit->of_gang ? unit_gang(unit) : unit_task(unit)->gang;

    if (!engine->shards)
        return;
    text_format(message, " It waits with the instance for %s, ", engine->territory.text);
    if (gang && gang->total.staying)
        text_append(message, "and stays there while members of its gang run.");
    else
        text_format(message, "and moves if another has room for %s.",
                    gang ? "the whole gang" : "it");
}
