#include "engine/baton.h"

#include "base/hash.h"
#include "engine/custody.h"

/* A holder keeps the baton this long though another wants it, and this long though it is idle. */
#define TURN SECONDS(1)
#define IDLE_TIME SECONDS(60)
#define PROOF_RETRY SECONDS(1)
#define PROOF_PATIENCE SECONDS(30)
#define CLOSING_POLL 100
/* A shorter wait is not worth a write to each pod. */
#define QUIET_WAIT SECONDS(5)

enum baton_state {
    BATON_AWAITED,
    BATON_ASKED,   /* the bulletin that takes it has yet to come back */
    BATON_GRANTED, /* and now the proof */
    BATON_HELD,
    BATON_CLOSING, /* only units that were promised quota may go on */
};

struct baton {
    atom queue;
    struct link link;
    enum baton_state state;
    millis since;
    int64_t ticket;
    int64_t serial; /* of the bulletin that took it, and so the proof */
    atom witness;   /* the UID of the pod on which that was last written; may be NULL */
    millis proved_at;
    millis wanted_at; /* when a unit last spent its quota, or was woken to */
    millis checked_at;
    struct list lanes;
    millis quiet_until; /* of those lanes */
};

/* What the other instances say of one queue. */
struct rivals {
    bool holding;
    const struct shard *next; /* the first of those that await it; may be NULL */
    int64_t next_ticket;
    int64_t last_ticket;
};

/* Which queues have one */

/* NULL if nothing caps the job. */
static atom baton_queue(const struct job *job)
{
    atom path = NULL;

    for (const struct queue *queue = job->queue; queue; queue = queue->parent) {
        if (queue_has_cap(queue))
            path = queue->path;
    }
    return path;
}

static struct baton *find_baton(const struct engine *engine, atom queue)
{
    return map_get(&engine->shards->batons.by_queue, queue);
}

/* The others */

static bool goes_before(int64_t ticket, const struct shard *instance, const struct rivals *rivals)
{
    if (!rivals->next)
        return true;
    if (ticket != rivals->next_ticket)
        return ticket < rivals->next_ticket;
    return strcmp(instance->name, rivals->next->name) < 0;
}

static void note_request(struct batons *batons, const struct shard *instance,
                         const struct baton_request *request)
{
    struct rivals *rivals = map_get(&batons->rivals, request->queue);

    if (!rivals) {
        rivals = arena_new(&batons->rivals_arena, struct rivals);
        map_put(&batons->rivals, request->queue, rivals);
    }
    rivals->holding |= !request->ticket;
    rivals->last_ticket = MAX(rivals->last_ticket, request->ticket);
    if (request->ticket && goes_before(request->ticket, instance, rivals)) {
        rivals->next = instance;
        rivals->next_ticket = request->ticket;
    }
}

void batons_read_lineup(struct engine *engine)
{
    struct shards *shards = engine->shards;

    map_free(&shards->batons.rivals);
    arena_reset(&shards->batons.rivals_arena);
    VECTOR_EACH (member, &shards->members) {
        if (*member == shards->self)
            continue;
        VECTOR_EACH (request, &(*member)->bulletin.batons)
            note_request(&shards->batons, *member, request);
    }
}

static const struct rivals *rivals_for(const struct engine *engine, const struct baton *baton)
{
    static const struct rivals none;
    const struct rivals *rivals = map_get(&engine->shards->batons.rivals, baton->queue);

    return rivals ? rivals : &none;
}

/* Lanes */

static void put_to_sleep(struct engine *engine, struct baton *baton, struct lane *lane)
{
    lane_set_state(&engine->lanes, lane,
                   engine->now < baton->quiet_until ? LANE_DEFERRED : LANE_OVER_QUOTA);
    lane->awaited_quota = &baton->lanes;
    lane->awaits_nodes = false;
    list_append(&baton->lanes, &lane->on_quota);
}

static void wake_lanes(struct engine *engine, struct baton *baton)
{
    if (baton->lanes.count)
        baton->wanted_at = engine->now;
    LIST_EACH (lane, &baton->lanes, struct lane, on_quota)
        lane_set_state(&engine->lanes, lane, LANE_AWAKE);
}

/* Sees that the batons are reviewed by then, if that is still to come. */
static void review_by(struct engine *engine, millis due)
{
    struct timer *review = &engine->shards->batons.review;

    if (due > engine->now && (!timer_is_set(review) || due < review->due))
        timer_set(&engine->timers, review, due, timer_only_wakes);
}

/* If it has not, the batons are reviewed again when it does. */
static bool has_come(struct engine *engine, millis due)
{
    review_by(engine, due);
    return due <= engine->now;
}

static void end_quiet_wait(struct engine *engine, struct baton *baton)
{
    if (!baton->lanes.count || !baton->quiet_until || !has_come(engine, baton->quiet_until))
        return;
    baton->quiet_until = 0;
    for (size_t left = baton->lanes.count; left; left--)
        put_to_sleep(engine, baton, LIST_FIRST_ITEM(&baton->lanes, struct lane, on_quota));
}

/* Passing */

static void set_state(struct engine *engine, struct baton *baton, enum baton_state state)
{
    engine->shards->bulletin_owed |= (state == BATON_AWAITED) != (baton->state == BATON_AWAITED);
    baton->state = state;
    baton->since = engine->now;
    if (state == BATON_GRANTED || state == BATON_HELD)
        wake_lanes(engine, baton);
}

static void join_the_line(struct engine *engine, struct baton *baton)
{
    baton->ticket = saturating_add(rivals_for(engine, baton)->last_ticket, 1);
    set_state(engine, baton, BATON_AWAITED);
    engine->shards->bulletin_owed = true;
}

static void destroy(struct engine *engine, struct baton *baton)
{
    struct shards *shards = engine->shards;

    wake_lanes(engine, baton);
    map_remove(&shards->batons.by_queue, baton->queue);
    list_remove(&shards->batons.all, &baton->link);
    atom_release(baton->queue);
    atom_release(baton->witness);
    free(baton);
    shards->bulletin_owed = true;
}

static void ask_if_next(struct engine *engine, struct baton *baton)
{
    const struct rivals *rivals = rivals_for(engine, baton);

    if (rivals->holding || !goes_before(baton->ticket, engine->shards->self, rivals))
        return;
    set_state(engine, baton, BATON_ASKED);
    baton->serial = engine->shards->serial + 1;
    baton->proved_at = 0;
    atom_assign(&baton->witness, NULL);
}

static bool proof_has_come_back(const struct engine *engine, const struct baton *baton)
{
    const struct task *task = baton->witness ? task_find(engine, baton->witness) : NULL;
    const struct assignment *shown = task ? task->pod->assignment : NULL;

    return shown && shown->term == engine->shards->self->term && shown->proof == baton->serial;
}

static bool takes_quota(const struct unit_hold *hold)
{
    return hold && (hold->kind == HOLD_EVICTION || hold->kind == HOLD_MEMBERS);
}

/* Whether it has spent, or promised, quota that the other instances can't see yet. */
static bool has_unseen_spending(const struct engine *engine, const struct baton *baton)
{
    VECTOR_EACH (item, &engine->holds.ranked) {
        const struct unit_hold *hold = unit_hold_of(*item);

        if (takes_quota(hold) && baton_queue(unit_job(hold->unit)) == baton->queue)
            return true;
    }
    LIST_EACH (job, &engine->jobs.all, struct job, link) {
        if (!job->payer.allocations || baton_queue(job) != baton->queue)
            continue;
        LIST_EACH (task, &job->tasks, struct task, in_job) {
            if (task->allocation.site && !task->allocation.bound)
                return true;
        }
    }
    return false;
}

/* Each of these three returns whether to let the baton go. */

static bool review_granted(struct engine *engine, struct baton *baton)
{
    if (proof_has_come_back(engine, baton)) {
        set_state(engine, baton, BATON_HELD);
        review_by(engine, engine->now + TURN);
        return false;
    }
    if (rivals_for(engine, baton)->next && has_come(engine, baton->since + PROOF_PATIENCE))
        return true;
    if (baton->lanes.count && has_come(engine, baton->proved_at + PROOF_RETRY)) {
        wake_lanes(engine, baton);
        review_by(engine, engine->now + TURN);
        return false;
    }
    return !baton->lanes.count && has_come(engine, baton->wanted_at + TURN);
}

static bool review_closing(struct engine *engine, struct baton *baton)
{
    if (baton->lanes.count && !rivals_for(engine, baton)->next) {
        set_state(engine, baton, BATON_HELD);
        return false;
    }
    if (!has_come(engine, baton->checked_at + CLOSING_POLL))
        return false;
    baton->checked_at = engine->now;
    review_by(engine, engine->now + CLOSING_POLL);
    return !has_unseen_spending(engine, baton);
}

static bool review_held(struct engine *engine, struct baton *baton)
{
    bool is_contested = rivals_for(engine, baton)->next != NULL;

    if (!has_come(engine, is_contested ? baton->since + TURN : baton->wanted_at + IDLE_TIME))
        return false;
    set_state(engine, baton, BATON_CLOSING);
    return review_closing(engine, baton);
}

static bool should_let_go(struct engine *engine, struct baton *baton)
{
    switch (baton->state) {
    case BATON_AWAITED:
        ask_if_next(engine, baton);
        return !baton->lanes.count;
    case BATON_ASKED:
        if (engine->shards->self->bulletin.serial < baton->serial)
            return false;
        set_state(engine, baton,
                  rivals_for(engine, baton)->holding ? BATON_AWAITED : BATON_GRANTED);
        review_by(engine, engine->now + TURN);
        return false;
    case BATON_GRANTED:
        return review_granted(engine, baton);
    case BATON_HELD:
        return review_held(engine, baton);
    case BATON_CLOSING:
        return review_closing(engine, baton);
    }
    return false;
}

void batons_review(struct engine *engine)
{
    if (!engine->shards->serving)
        return;
    LIST_EACH (baton, &engine->shards->batons.all, struct baton, link) {
        bool letting_go = should_let_go(engine, baton);

        if (letting_go && !baton->lanes.count) {
            destroy(engine, baton);
            continue;
        }
        if (letting_go)
            join_the_line(engine, baton);
        end_quiet_wait(engine, baton);
    }
}

void batons_describe(const struct engine *engine, struct bulletin *out, struct arena *arena)
{
    const struct list *all = &engine->shards->batons.all;
    size_t next = 0;

    arena_slice(arena, &out->batons, all->count);
    LIST_EACH (baton, all, struct baton, link)
        out->batons.items[next++] = (struct baton_request){
            arena_retain(arena, baton->queue), baton->state == BATON_AWAITED ? baton->ticket : 0};
}

void batons_free(struct engine *engine)
{
    struct batons *batons = &engine->shards->batons;

    LIST_EACH (baton, &batons->all, struct baton, link)
        destroy(engine, baton);
    map_free(&batons->by_queue);
    map_free(&batons->rivals);
    arena_free(&batons->rivals_arena);
    timer_cancel(&engine->timers, &batons->review);
}

/* Units */

static bool was_promised_quota(const struct engine *engine, const struct unit *unit)
{
    return takes_quota(unit->hold) ||
           (!unit->of_gang && takes_quota(hold_with_seat_for(engine, unit_task(unit))));
}

bool baton_is_lacking(struct engine *engine, const struct unit *unit)
{
    atom queue = engine->shards ? baton_queue(unit_job(unit)) : NULL;

    if (!queue)
        return false;

    struct baton *baton = find_baton(engine, queue);

    if (!baton || baton->state < BATON_HELD ||
        (baton->state == BATON_CLOSING && !was_promised_quota(engine, unit)))
        return true;
    baton->wanted_at = engine->now;
    return false;
}

static struct baton *create(struct engine *engine, atom queue)
{
    struct batons *batons = &engine->shards->batons;
    struct baton *baton = xcalloc(1, sizeof(*baton));

    baton->queue = atom_retain(queue);
    map_put(&batons->by_queue, queue, baton);
    list_append(&batons->all, &baton->link);
    join_the_line(engine, baton);
    ask_if_next(engine, baton);
    baton->quiet_until = engine->now + QUIET_WAIT;
    return baton;
}

void baton_await(struct engine *engine, struct unit *unit, struct effects *out)
{
    atom queue = baton_queue(unit_job(unit));
    struct baton *baton = find_baton(engine, queue);

    if (!baton)
        baton = create(engine, queue);
    if (baton->state == BATON_CLOSING && !baton->lanes.count)
        baton->quiet_until = MAX(baton->since + QUIET_WAIT, engine->now);
    if (baton->state == BATON_GRANTED && engine->now >= baton->proved_at + PROOF_RETRY) {
        const struct pod *witness = custody_write_proof(engine, unit, baton->serial, out);

        atom_release(baton->witness);
        baton->witness = atom_intern(witness->object.uid);
        baton->proved_at = engine->now;
    }
    put_to_sleep(engine, baton, unit->lane);
    review_by(engine, engine->now + CLOSING_POLL);
}

bool baton_diagnose(const struct engine *engine, const struct unit *unit, struct diagnosis *out)
{
    if (!engine->shards || !unit->lane || !unit->lane->awaited_quota)
        return false;

    const struct baton *baton = find_baton(engine, baton_queue(unit_job(unit)));

    if (!baton || unit->lane->awaited_quota != &baton->lanes)
        return false;
    text_format(&out->message,
                "queue %s has a cap, so one instance at a time serves it, and the instance for %s "
                "awaits its turn",
                baton->queue, engine->territory.text);
    out->reason = REASON_QUEUE_QUOTA;
    out->cause = hash_string(text_string(&out->message), out->reason) | 1;
    return true;
}
