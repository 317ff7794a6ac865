#include "engine/nomination.h"

#include "engine/leavers.h"
#include "engine/seating.h"

enum {
    /* The highest priority that a user can give. */
    SHELTERED_RANK = 1000000000
};

/* A backstop: the unit then plans again, and reckons on the same pods leaving if they still are. */
#define LONGEST_HOLD SECONDS(3600)

static void update_guard(struct engine *engine, int change)
{
    engine->preemption.nominations += (size_t)change;
    engine->placer.guard = engine->preemption.nominations ? nominations_guard : NULL;
    engine->placer.guard_context = engine;
}

static atom role_name(const struct crew *crew, const struct member *member)
{
    size_t role = crew->kinds.items[member->kind].role;

    return member->absent ? crew->gang->rules->roles.items[role].name : NULL;
}

/* Whether a pod of higher priority in another queue may be unable to evict a nominee's victims. It
 * must not get their room by the back door. */
static bool queues_shelter(const struct engine *engine)
{
    return engine->policy->preemption.reclaim || engine->policy->preemption.within_queue;
}

static bool gives_way(const struct unit_hold *hold, const struct unit *unit)
{
    return hold->kind == HOLD_EVICTION && !hold->reclaimed &&
           hold->unit->priority < unit->priority &&
           unit_job(hold->unit)->queue == unit_job(unit)->queue;
}

void nominations_give_way(struct engine *engine, const struct unit *unit)
{
    if (!engine->preemption.nominations || !queues_shelter(engine))
        return;
    VECTOR_EACH (hold, &engine->holds.ranked) {
        if (gives_way(unit_hold_of(*hold), unit))
            holds_excuse(&engine->holds, *hold);
    }
}

void nominations_note_rival(struct engine *engine, const struct unit *unit, int node)
{
    if (!engine->preemption.nominations || !queues_shelter(engine))
        return;
    VECTOR_EACH (hold, &engine->holds.ranked) {
        if (!gives_way(unit_hold_of(*hold), unit))
            continue;
        VECTOR_EACH (seat, &(*hold)->seats) {
            if (seat->node == node && seat->claimant)
                allocation_task(seat->claimant)->overruled = true;
        }
    }
}

static bool is_overruled(const struct unit_hold *hold)
{
    VECTOR_EACH (seat, &hold->hold.seats) {
        if (seat->claimant && allocation_task(seat->claimant)->overruled)
            return true;
    }
    return false;
}

/* Granting and cancelling */

void nomination_grant(struct engine *engine, const struct crew *crew, const int *seats,
                      bool reclaimed)
{
    struct unit *unit = crew->unit;
    struct standing standing = unit_standing(unit);

    if (queues_shelter(engine))
        standing.priority = MAX(standing.priority, SHELTERED_RANK);
    if (!unit->of_gang) {
        struct lane_key key = unit->lane->key;

        key.only = unit;
        lanes_join(&engine->lanes, unit, &key);
    }

    struct unit_hold *hold =
        hold_create_ranked(engine, HOLD_EVICTION, unit, standing, engine->now + LONGEST_HOLD);

    hold->reclaimed = reclaimed;
    hold->hold.may_give_way = queues_shelter(engine) && !reclaimed;
    VECTOR_EACH (member, &crew->members) {
        struct task *task = member->task;
        struct seat seat = {seats[member->seniority], task->pod->shape, role_name(crew, member),
                            member->absent ? NULL : &task->allocation};
        bool seated = seat.node != NO_NODE;

        if (seated) {
            holds_add_seat(&engine->holds, &hold->hold, seat);
            nominations_note_rival(engine, unit, seat.node);
        }
        task->nominated_by_share = reclaimed;
        if (!member->absent)
            atom_assign(&task->nominated,
                        seated ? engine->world.cluster.sites[seat.node]->name : NULL);
    }
    update_guard(engine, 1);
    preemption_note_change(engine);
    lane_set_state(&engine->lanes, unit->lane, LANE_AWAKE);
    lane_tell_again(unit);
}

void nomination_forget(struct engine *engine, struct task *task)
{
    atom_assign(&task->nominated, NULL);
    task->overruled = false;
    list_discard(&engine->preemption.nominees, &task->as_nominee);
}

void nomination_cancel(struct engine *engine, struct unit *unit)
{
    if (!unit_is_nominated(unit))
        return;
    VECTOR_EACH (seat, &unit->hold->hold.seats) {
        if (seat->claimant)
            nomination_forget(engine, allocation_task(seat->claimant));
    }
    hold_drop(engine, unit->hold, "");
}

/* Taking the seats */

static int nominated_node(const struct engine *engine, const struct task *task)
{
    const struct site *site =
        task->nominated ? cluster_find_site(&engine->world.cluster, task->nominated) : NULL;

    return site ? site->index : NO_NODE;
}

/* Gives each stand-in of the kind the next seat that was held for its role. */
static void seat_the_absent(const struct crew *crew, size_t kind, int *seats)
{
    const struct hold *hold = &crew->unit->hold->hold;
    size_t next = 0;

    VECTOR_EACH (member, &crew->members) {
        if (!member->absent || member->kind != kind)
            continue;
        while (next < hold->seats.count && hold->seats.items[next].role != role_name(crew, member))
            next++;
        if (next < hold->seats.count)
            seats[member->seniority] = hold->seats.items[next++].node;
    }
}

/* The caller frees them. */
static int *find_seats(const struct engine *engine, const struct crew *crew)
{
    int *seats = xcalloc(crew->members.count, sizeof(*seats));

    VECTOR_EACH (member, &crew->members)
        seats[member->seniority] = nominated_node(engine, member->task);
    for (size_t kind = 0; unit_is_nominated(crew->unit) && kind < crew->kinds.count; kind++)
        seat_the_absent(crew, kind, seats);
    return seats;
}

bool nomination_take_seats(struct engine *engine, struct crew *crew)
{
    holds_show_to_nominee(engine, crew->unit);

    size_t mark = txn_mark(&engine->txn);
    int *seats = find_seats(engine, crew);
    bool seated = seats_keep_locality(engine, crew, seats) && crew_take_seats(engine, crew, seats);

    if (!seated) {
        txn_undo(&engine->txn, mark);
        crew_recount(crew);
    }
    free(seats);
    return seated;
}

/* Restoring */

static void list_nominee(struct engine *engine, struct task *task)
{
    struct list *nominees = &engine->preemption.nominees;

    if (task->nominated && !list_holds(nominees, &task->as_nominee))
        list_append(nominees, &task->as_nominee);
}

void nomination_read(struct engine *engine, struct task *task)
{
    if (task->unit.told_cause || task->nominated == task->pod->nominated_node || !task_waits(task))
        return;
    atom_assign(&task->nominated, task->pod->nominated_node);
    task->nominated_by_share = engine->policy->preemption.reclaim; /* the pod doesn't say */
    list_nominee(engine, task);
}

void nomination_note_lost_hold(struct engine *engine, const struct unit_hold *hold)
{
    VECTOR_EACH (seat, &hold->hold.seats) {
        if (seat->claimant)
            list_nominee(engine, allocation_task(seat->claimant));
    }
    update_guard(engine, -1);
    news_of_object(&engine->news); /* for those whom the guard kept out */
    if (hold->unit->lane) {
        hold->unit->lane->bid = (struct bid_schedule){0};
        lane_tell_again(hold->unit);
        if (hold->unit->lane->state != LANE_BARRED)
            lane_set_state(&engine->lanes, hold->unit->lane, LANE_AWAKE);
    }
}

/* NULL if the task is in no unit that could hold room now. */
static struct unit *unit_to_restore(struct task *task)
{
    if (!task_is_ready(task) || !task->nominated)
        return NULL;
    if (task->unit.lane)
        return &task->unit;

    struct gang *gang = task->gang;

    return gang->crew && !(gang->unit.hold && gang->unit.hold->kind == HOLD_MEMBERS) ? &gang->unit
                                                                                     : NULL;
}

static void restore(struct engine *engine, struct unit *unit, bool reclaimed)
{
    struct crew *crew = crew_acquire(unit);
    int *seats = find_seats(engine, crew);

    nomination_grant(engine, crew, seats, reclaimed && engine->policy->preemption.reclaim);
    free(seats);
    crew_release(unit, crew);
}

bool nominations_restore(struct engine *engine)
{
    struct list *nominees = &engine->preemption.nominees;
    bool any = false;

    while (nominees->count) {
        struct task *task = LIST_FIRST_ITEM(nominees, struct task, as_nominee);
        struct unit *unit = unit_to_restore(task);

        list_remove(nominees, &task->as_nominee);
        if (!unit) {
            nomination_forget(engine, task);
        } else if (!unit_is_nominated(unit)) {
            restore(engine, unit, task->nominated_by_share);
            any = true;
        }
    }
    return any;
}

/* Verifying */

static bool still_stands(struct engine *engine, struct unit *unit, bool lifts, millis *first_stuck)
{
    struct crew *crew = crew_acquire(unit);
    size_t mark = txn_mark(&engine->txn);

    if (!crew)
        return false;

    millis stuck = lifts ? leavers_lift(engine, unit->priority) : NEVER;
    bool stands = nomination_take_seats(engine, crew);

    txn_undo(&engine->txn, mark);
    crew_recount(crew);
    crew_release(unit, crew);
    *first_stuck = MIN(*first_stuck, stuck);
    return stands;
}

/* Where two want the same room, the later gives way and the earlier then stands. */
static void cancel_the_fallen(struct engine *engine, bool only_overruled, millis *first_stuck)
{
    bool lifts = leavers_remain(engine);

    for (size_t i = engine->holds.ranked.count; i-- > 0;) {
        const struct unit_hold *hold = unit_hold_of(engine->holds.ranked.items[i]);

        if (hold->kind == HOLD_EVICTION && (!only_overruled || is_overruled(hold)) &&
            !still_stands(engine, hold->unit, lifts, first_stuck))
            nomination_cancel(engine, hold->unit);
    }
}

/* A nominee sleeps by what it sees with the reservations, which its seats don't heed. So the news
 * that frees those seats may pass it by. */
static void wake_those_whose_seats_are_free(struct engine *engine)
{
    millis unused = NEVER;

    VECTOR_EACH (item, &engine->holds.ranked) {
        const struct unit_hold *hold = unit_hold_of(*item);
        struct lane *lane = hold->kind == HOLD_EVICTION ? hold->unit->lane : NULL;

        if (lane && lane->state != LANE_AWAKE && lane->state < LANE_DEFERRED &&
            still_stands(engine, hold->unit, false, &unused))
            lane_set_state(&engine->lanes, lane, LANE_AWAKE);
    }
}

millis nominations_verify(struct engine *engine)
{
    if (!engine->preemption.nominations)
        return NEVER;
    wake_those_whose_seats_are_free(engine);

    size_t mark = txn_mark(&engine->txn);
    millis first_stuck = leavers_lift(engine, INT32_MIN); /* those that every unit waits for */

    /* The seat of one whose room was taken must not push out a bystander. */
    cancel_the_fallen(engine, true, &first_stuck);
    cancel_the_fallen(engine, false, &first_stuck);
    txn_undo(&engine->txn, mark);
    return engine->preemption.nominations ? first_stuck : NEVER;
}
