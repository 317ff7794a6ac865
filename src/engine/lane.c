#include "engine/famine.h"
#include "engine/state.h"

static bool unit_before(const struct heap_entry *a, const struct heap_entry *b)
{
    return unit_goes_before(CONTAINER_OF(a, struct unit, in_lane),
                            CONTAINER_OF(b, struct unit, in_lane));
}

static bool lane_before(const struct heap_entry *a, const struct heap_entry *b)
{
    return unit_goes_before(lane_first(CONTAINER_OF(a, struct lane, for_share)),
                            lane_first(CONTAINER_OF(b, struct lane, for_share)));
}

void lanes_init(struct lanes *lanes, struct timers *timers, struct order *order)
{
    *lanes = (struct lanes){.awaiting_share.before = lane_before, .timers = timers, .order = order};
}

void lanes_free(struct lanes *lanes)
{
    heap_free(&lanes->awaiting_share);
    lines_free(&lanes->lines);
}

static struct lane *create_lane(struct lanes *lanes, const struct lane_key *key)
{
    struct lane *lane = xcalloc(1, sizeof(*lane));

    lane->key = *key;
    if (key->shape)
        shape_retain(key->shape);
    atom_retain(key->role);
    if (key->identity)
        identity_retain(key->identity);
    atom_retain(key->owner);
    lane->units.stragglers.before = unit_before;
    map_put_bytes(&lanes->by_key, &lane->key, sizeof(*key), lane);
    list_append(&lanes->by_state[LANE_AWAKE], &lane->in_state);
    return lane;
}

static void stop_awaiting_quota(struct lane *lane)
{
    if (lane->awaited_quota)
        list_remove(lane->awaited_quota, &lane->on_quota);
    lane->awaited_quota = NULL;
}

void lane_contend(struct lanes *lanes, struct lane *lane)
{
    lane->contends = true;
    list_append(&lanes->contenders, &lane->as_contender);
    order_note_lane(lanes->order, lane);
}

void lane_withdraw(struct lanes *lanes, struct lane *lane)
{
    lane->contends = false;
    list_remove(&lanes->contenders, &lane->as_contender);
    order_note_lane(lanes->order, lane);
}

/* A lane is in the heap while it awaits both a share and room. */
static void list_for_share(struct lanes *lanes, struct lane *lane)
{
    if (lane->awaits_share && !lane->for_share.position &&
        (lane->state == LANE_SHORT_OF_ROOM || lane->state == LANE_HINDERED))
        heap_push(&lanes->awaiting_share, &lane->for_share);
}

void lane_await_share(struct lanes *lanes, struct lane *lane)
{
    lane->awaits_share = true;
    list_for_share(lanes, lane);
}

void lane_unwatch(struct lanes *lanes, struct lane *lane)
{
    if (lane->line)
        line_leave(lanes, lane);
    else if (lane->famine)
        famine_leave(lanes, lane);
    else if (lane->contends)
        lane_withdraw(lanes, lane);
    else
        list_discard(&lanes->unwatched, &lane->in_watch);
}

static void stop_awaiting_room(struct lanes *lanes, struct lane *lane)
{
    lane_unwatch(lanes, lane);
    list_discard(&lanes->passed_over, &lane->passed_over);
}

static void destroy_lane(struct lanes *lanes, struct lane *lane)
{
    lanes->share_on_offer |= lane->awaits_share;
    stop_awaiting_room(lanes, lane);
    map_remove_bytes(&lanes->by_key, &lane->key, sizeof(lane->key));
    list_remove(&lanes->by_state[lane->state], &lane->in_state);
    order_drop_lane(lanes->order, lane);
    stop_awaiting_quota(lane);
    list_discard(&lanes->to_report, &lane->to_report);
    list_discard(&lanes->awaiting_news, &lane->awaiting_news);
    timer_cancel(lanes->timers, &lane->wake_timer);
    timer_cancel(lanes->timers, &lane->announce_timer);
    shape_release(lane->key.shape);
    identity_release(lane->key.identity);
    atom_release(lane->key.owner);
    atom_release(lane->key.role);
    waitlist_free(&lane->units);
    text_free(&lane->diagnosis.message);
    free(lane);
}

struct lane *lanes_find(const struct lanes *lanes, const struct lane_key *key)
{
    return map_get_bytes(&lanes->by_key, key, sizeof(*key));
}

struct lane *lanes_join(struct lanes *lanes, struct unit *unit, const struct lane_key *key)
{
    struct lane *lane = lanes_find(lanes, key);

    if (lane && lane == unit->lane)
        return lane;
    if (!lane)
        lane = create_lane(lanes, key);
    lanes_leave(lanes, unit);
    unit->lane = lane;
    waitlist_add(&lane->units, &unit->in_lane);
    list_append(&lane->untold, &unit->untold);
    /* An older unit sees past holds that stopped the others. */
    if (lane_first(lane) == unit)
        lane_set_state(lanes, lane, LANE_AWAKE);
    lane_doubt_diagnosis(lanes, lane);
    return lane;
}

/* Its place in the line was that of the unit which has left. */
static void step_out_of_line(struct lanes *lanes, struct lane *lane)
{
    if (line_owes_offer(lane)) {
        lane_set_state(lanes, lane, LANE_AWAKE);
        return;
    }
    stop_awaiting_room(lanes, lane);
    list_append(&lanes->unwatched, &lane->in_watch);
}

void lanes_leave(struct lanes *lanes, struct unit *unit)
{
    struct lane *lane = unit->lane;

    if (!lane)
        return;
    if (lane->line && lane_first(lane) == unit)
        step_out_of_line(lanes, lane);
    heap_remove(&lanes->awaiting_share, &lane->for_share);
    unit->lane = NULL;
    list_discard(&lane->untold, &unit->untold);
    waitlist_remove(&lane->units, &unit->in_lane);
    if (!lane->units.count) {
        destroy_lane(lanes, lane);
        return;
    }
    order_note_lane(lanes->order, lane);
    list_for_share(lanes, lane);
}

void lane_set_state(struct lanes *lanes, struct lane *lane, enum lane_state state)
{
    list_remove(&lanes->by_state[lane->state], &lane->in_state);
    stop_awaiting_room(lanes, lane);
    if (state == LANE_SHORT_OF_ROOM)
        list_append(&lanes->unwatched, &lane->in_watch);
    lane->state = state;
    if (state == LANE_BARRED && lane->awaits_share) {
        lane->awaits_share = false;
        lanes->share_on_offer = true;
    }
    heap_remove(&lanes->awaiting_share, &lane->for_share);
    list_for_share(lanes, lane);
    list_append(&lanes->by_state[state], &lane->in_state);
    timer_cancel(lanes->timers, &lane->wake_timer);
    list_discard(&lanes->awaiting_news, &lane->awaiting_news);
    stop_awaiting_quota(lane);
    order_note_lane(lanes->order, lane);
    if (!lane_has_a_cause(lane))
        list_discard(&lanes->to_report, &lane->to_report);
    else
        lane_doubt_diagnosis(lanes, lane);
}

static void wake(struct engine *engine, struct timer *timer)
{
    lane_set_state(&engine->lanes, CONTAINER_OF(timer, struct lane, wake_timer), LANE_AWAKE);
}

void lane_wake_at(struct lanes *lanes, struct lane *lane, millis due)
{
    timer_set(lanes->timers, &lane->wake_timer, due, wake);
}

void lane_tell_again(struct unit *unit)
{
    if (!list_holds(&unit->lane->untold, &unit->untold))
        list_append(&unit->lane->untold, &unit->untold);
}

void lane_doubt_diagnosis(struct lanes *lanes, struct lane *lane)
{
    if (!lane_has_a_cause(lane))
        return;
    lane->diagnosis_stale = true;
    if (!list_holds(&lanes->to_report, &lane->to_report))
        list_append(&lanes->to_report, &lane->to_report);
}
