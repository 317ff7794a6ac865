#include "engine/attempt.h"

#include "engine/baton.h"
#include "engine/gang_start.h"
#include "engine/hand_on.h"
#include "engine/incidents.h"
#include "engine/nomination.h"
#include "engine/reservation.h"
#include "engine/search.h"
#include "engine/seating.h"
#include "engine/territory.h"
#include "engine/verdicts.h"

/* Tracing */

static bool is_traced(const struct engine *engine, const struct task *task)
{
    return engine->trace.out && strcmp(engine->trace.pod_uid, task->pod->object.uid) == 0;
}

/* The task must not have its room yet. */
static void trace(struct engine *engine, const struct task *task, int node,
                  const struct bitmap *within)
{
    struct request request = {task->pod, task->pipeline, within};
    struct explanation *out = engine->trace.out;
    atom name = engine->world.cluster.sites[node]->name;

    *out = (struct explanation){
        .state = STATE_PLACED, .node = arena_copy(engine->trace.arena, name), .message = ""};
    verdicts_collect(&engine->placer, &request, engine->trace.arena, out);
    engine->trace.out = NULL;
}

/* Winds the search back to just before the traced member, and then plays it forward again. */
static void trace_member(struct search *search)
{
    struct engine *engine = search->engine;
    struct txn *txn = &engine->txn;
    size_t index = search->mark;
    VECTOR(struct txn_entry) later = {0};

    while (index < txn->log.count &&
           !is_traced(engine, allocation_task(txn->log.items[index].allocation)))
        index++;
    if (index == txn->log.count)
        return;

    struct txn_entry traced = txn->log.items[index];

    for (size_t i = index; i < txn->log.count; i++)
        vector_push(&later, txn->log.items[i]);
    txn_undo(txn, index);
    trace(engine, allocation_task(traced.allocation), traced.node,
          search->bounds.word_count ? &search->bounds : NULL);
    VECTOR_EACH (entry, &later)
        txn_place(txn, entry->allocation, entry->node);
    vector_free(&later);
}

/* Success */

static void note_placed(struct engine *engine, const struct unit *unit, struct task *task)
{
    nominations_note_rival(engine, unit, allocation_node(&task->allocation));
    lanes_leave(&engine->lanes, &task->unit);
    task->placed_at = engine->now;
    engine->usage_changed = true;
    preemption_note_room(engine, task);
    news_of_pod(&engine->news, task->pod);
    incident_if_on_reserved_node(engine, task);
    if (task->gang)
        gang_note_placed(engine, task);
}

static void hold_for_absent_members(struct engine *engine, struct gang *gang)
{
    const struct crew *crew = gang->crew;

    VECTOR_EACH (member, &crew->members) {
        struct allocation *allocation = &member->task->allocation;

        if (!member->absent)
            continue;

        const struct role *role = &gang->rules->roles.items[crew->kinds.items[member->kind].role];
        struct seat seat = {allocation_node(allocation), role->shape, .role = role->name};

        if (!gang->unit.hold)
            hold_create(engine, HOLD_MEMBERS, &gang->unit, gang->hold_until);
        cluster_release(&engine->world.cluster, allocation);
        holds_add_seat(&engine->holds, &gang->unit.hold->hold, seat);
        /* Members that wait alone can now see that the seat is theirs. */
        news_of_room(&engine->news, seat.node);
    }
}

static size_t start_gang(struct engine *engine, struct gang *gang, struct effects *out)
{
    VECTOR(struct task *) placed = {0};

    txn_commit(&engine->txn);
    VECTOR_EACH (member, &gang->crew->members) {
        if (member_is_placed(member) && !member->absent) {
            note_placed(engine, &gang->unit, member->task);
            vector_push(&placed, member->task);
        }
    }
    nomination_cancel(engine, &gang->unit);
    hold_drop(engine, gang->unit.hold, "it was placed");
    gang_begin_start(engine, gang);
    hold_for_absent_members(engine, gang);
    lanes_leave(&engine->lanes, &gang->unit);
    gang_disturb(engine, gang);
    binding_start(engine, gang, placed.items, placed.count, out);

    size_t count = placed.count;

    vector_free(&placed);
    return count;
}

/* Failure */

static void sleep_until_helped(struct engine *engine, struct lane *lane, enum lane_state state)
{
    bool awaits_share = lane->awaits_share;

    lane_set_state(&engine->lanes, lane, state);
    if (lane->found_no_seats)
        list_append(&engine->lanes.awaiting_news, &lane->awaiting_news);
    else if (!lane_first(lane)->hold && !awaits_share && lane->reserve_after > engine->now)
        lane_wake_at(&engine->lanes, lane, lane->reserve_after);
    lane->found_no_seats = false;
    news_watch(engine, lane);
}

/* Puts to sleep the units for which this one's failure speaks. */
static void park_task(struct engine *engine, struct task *task)
{
    bool has_room =
        placer_has_room(&engine->placer, task->pod->shape, pipeline_anywhere(task->pipeline));
    struct lane_key key = task->unit.lane->key;

    if (has_room) {
        key.identity = task->pod->identity;
        key.owner = task->pod->owner.uid;
        lanes_join(&engine->lanes, &task->unit, &key);
    }
    if (reservation_consider(engine, &task->unit)) {
        key.only = &task->unit;
        lanes_join(&engine->lanes, &task->unit, &key);
    }
    sleep_until_helped(engine, task->unit.lane, has_room ? LANE_HINDERED : LANE_SHORT_OF_ROOM);
}

/* A unit reserves only while it is within its quota. The state says what else wakes it. */
static void park_over_quota(struct engine *engine, struct unit *unit,
                            const struct overdraft *overdraft, enum lane_state state)
{
    if (unit->hold && unit->hold->kind == HOLD_RESERVATION)
        hold_drop(engine, unit->hold, "it is over its quota");
    engine->lanes.share_on_offer |= unit->lane->awaits_share;
    unit->lane->awaits_share = false;
    lane_set_state(&engine->lanes, unit->lane, state);
    quota_await(unit->lane, overdraft);
}

/* Starts the clock of the gang's time-out if a member would fit. Adds the caps that stop members to
 * *awaited, and returns true if the clock still waits for nothing but room. */
static bool look_for_partial_fit(struct engine *engine, struct gang *gang,
                                 struct overdraft *awaited)
{
    bool lacks_room = false;

    VECTOR_EACH (kind, &gang->crew->kinds) {
        const struct task *example = kind->example;
        struct overdraft own = quota_check(engine, gang->job, &example->pod->shape->request);

        if (own.quota)
            overdraft_join(engine, awaited, &own);
        else if (placer_has_room(&engine->placer, example->pod->shape, example->pipeline))
            gang_note_partial_fit(engine, gang);
        else
            lacks_room = true;
    }
    return lacks_room && gang_awaits_partial_fit(gang);
}

/* Where there is a choice of members, a cheaper set than the first may be within quota. */
static bool has_choice(const struct gang *gang)
{
    return gang->crew->kinds.count > 1 && gang->crew->members.count > gang->shortfall;
}

static void park_gang(struct search *search, const struct overdraft *overdraft)
{
    struct engine *engine = search->engine;
    struct gang *gang = search->crew->gang;
    enum lane_state state =
        search->hindered || gang->crew->locality ? LANE_HINDERED : LANE_SHORT_OF_ROOM;
    struct overdraft awaited = search->overdraft;
    bool clock_awaits_room =
        gang_awaits_partial_fit(gang) && look_for_partial_fit(engine, gang, &awaited);

    overdraft_join(engine, &awaited, overdraft);
    if (overdraft->quota) {
        park_over_quota(engine, &gang->unit, &awaited,
                        has_choice(gang) || clock_awaits_room ? state : LANE_OVER_QUOTA);
    } else {
        reservation_consider(engine, &gang->unit);
        sleep_until_helped(engine, gang->unit.lane, state);
        if (awaited.quota)
            quota_await(gang->unit.lane, &awaited);
    }
    admission_note_failure(engine, gang);
    gang_update_status(engine, gang);
}

/* Attempts */

/* A reservation takes a nominee's quota no more than it takes its room. */
static struct overdraft check_quota(struct engine *engine, const struct unit *unit)
{
    if (!unit_is_nominated(unit))
        return quota_check_unit(engine, unit);
    holds_show_to_nominee(engine, unit);

    struct overdraft overdraft = quota_check_unit(engine, unit);

    holds_show_to(engine, unit);
    return overdraft;
}

static bool takes_nominated_seats(struct engine *engine, struct crew *crew)
{
    if (!unit_is_nominated(crew->unit))
        return false;
    if (nomination_take_seats(engine, crew))
        return true;
    holds_show_to(engine, crew->unit);
    return false;
}

static size_t attempt_gang(struct engine *engine, struct gang *gang, struct effects *out)
{
    struct search search;
    size_t writes = 0;

    search_begin(&search, engine, gang->crew, NULL);

    struct overdraft overdraft = check_quota(engine, &gang->unit);
    enum fit fit = FIT_NO;

    if (takes_nominated_seats(engine, gang->crew))
        fit = FIT_YES;
    else if (!overdraft.quota || has_choice(gang))
        fit = search_run(&search);

    gang->gave_up = fit == FIT_GAVE_UP;
    if (fit == FIT_YES && baton_is_lacking(engine, &gang->unit)) {
        search_undo(&search);
        baton_await(engine, &gang->unit, out);
    } else if (fit == FIT_YES) {
        trace_member(&search);
        writes = start_gang(engine, gang, out);
    } else if (!overdraft.quota && hand_on_for_room(engine, &gang->unit, &search.hindered, out)) {
        writes = 1;
    } else if (!preemption_consider(engine, &gang->unit, &writes, out)) {
        park_gang(&search, &overdraft);
    }
    search_end(&search);
    return writes;
}

static bool place_within(struct engine *engine, struct task *task, const struct bitmap *within)
{
    int node = placer_choose(&engine->placer, &(struct request){task->pod, task->pipeline, within});

    if (node == NO_NODE)
        return false;
    if (is_traced(engine, task))
        trace(engine, task, node, within);
    cluster_allocate(&engine->world.cluster, &task->allocation, node, NULL);
    return true;
}

/* The gang may have moved to another domain since the seat was kept. */
static bool keeps_locality(struct engine *engine, struct task *task, const struct bitmap *seats)
{
    int node = placer_choose(&engine->placer, &(struct request){task->pod, task->pipeline, seats});
    struct crew *crew = crew_of_one(task);
    bool kept = seats_keep_locality(engine, crew, &node);

    crew_free(crew);
    return kept;
}

static bool place_in_seat(struct engine *engine, struct task *task, const struct unit_hold *hold)
{
    struct bitmap seats = {0};

    bitmap_resize(&seats, engine->world.cluster.width);
    hold_mark_seats(hold, task, &seats);

    bool located = task->gang && gang_locality(task->gang);
    bool placed =
        (!located || keeps_locality(engine, task, &seats)) && place_within(engine, task, &seats);

    bitmap_free(&seats);
    return placed;
}

static bool place_as_crew(struct engine *engine, struct task *task)
{
    struct crew *crew = crew_of_one(task);
    struct search search;

    search_begin(&search, engine, crew, NULL);

    bool placed = takes_nominated_seats(engine, crew) || search_run(&search) == FIT_YES;

    if (placed) {
        trace_member(&search);
        txn_commit(&engine->txn);
    }
    search_end(&search);
    crew_free(crew);
    return placed;
}

static bool place_task(struct engine *engine, struct task *task, const struct unit_hold *seating)
{
    if (seating && place_in_seat(engine, task, seating))
        return true;
    if (unit_is_nominated(&task->unit) || (task->gang && gang_locality(task->gang)))
        return place_as_crew(engine, task);
    return place_within(engine, task, NULL);
}

static size_t attempt_task(struct engine *engine, struct task *task, struct effects *out)
{
    struct overdraft overdraft = check_quota(engine, &task->unit);
    struct unit_hold *seating = hold_with_seat_for(engine, task);
    size_t evicted = 0;

    if (overdraft.quota || !place_task(engine, task, seating)) {
        if (!overdraft.quota && hand_on_for_room(engine, &task->unit, NULL, out))
            return 1;
        if (preemption_consider(engine, &task->unit, &evicted, out))
            return evicted;
        if (overdraft.quota)
            park_over_quota(engine, &task->unit, &overdraft, LANE_OVER_QUOTA);
        else
            park_task(engine, task);
        return 0;
    }
    if (baton_is_lacking(engine, &task->unit)) {
        cluster_release(&engine->world.cluster, &task->allocation);
        baton_await(engine, &task->unit, out);
        return 0;
    }
    note_placed(engine, &task->unit, task);
    if (seating)
        hold_give_seat(engine, seating, task);
    hold_drop(engine, task->unit.hold, "it was placed");
    binding_start(engine, NULL, &task, 1, out);
    return 1;
}

size_t attempt_unit(struct engine *engine, struct unit *unit, struct effects *out)
{
    holds_show_to(engine, unit);
    if (unit->of_gang)
        return attempt_gang(engine, unit_gang(unit), out);
    return attempt_task(engine, unit_task(unit), out);
}
