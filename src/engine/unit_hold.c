#include "engine/crew.h"
#include "engine/incidents.h"
#include "engine/nomination.h"
#include "engine/quota.h"
#include "engine/reservation.h"
#include "model/pod_set.h"

static void expire(struct engine *engine, struct timer *timer)
{
    struct unit_hold *hold = CONTAINER_OF(timer, struct unit_hold, expiry);

    if (hold->kind == HOLD_RESERVATION)
        reservation_review(engine, hold);
    else if (hold->kind == HOLD_EVICTION)
        nomination_cancel(engine, hold->unit);
    else
        hold_drop(engine, hold, "it expired");
}

struct unit_hold *hold_create_unowned(struct engine *engine, enum hold_kind kind,
                                      struct standing standing, millis until)
{
    struct unit_hold *hold = xcalloc(1, sizeof(*hold));

    hold->kind = kind;
    hold->number = roll_add(&engine->hold_roll, hold);
    hold->hold.standing = standing;
    hold->hold.standing.firm |= kind != HOLD_RESERVATION;
    holds_add(&engine->holds, &hold->hold);
    timer_set(&engine->timers, &hold->expiry, until, expire);
    return hold;
}

struct unit_hold *hold_create(struct engine *engine, enum hold_kind kind, struct unit *unit,
                              millis until)
{
    return hold_create_ranked(engine, kind, unit, unit_standing(unit), until);
}

struct unit_hold *hold_create_ranked(struct engine *engine, enum hold_kind kind, struct unit *unit,
                                     struct standing standing, millis until)
{
    hold_drop(engine, unit->hold, "it was replaced");
    unit->hold = hold_create_unowned(engine, kind, standing, until);
    unit->hold->unit = unit;
    unit->hold->hold.payer = &unit_job(unit)->payer;
    return unit->hold;
}

/* Replacements */

static struct unit_hold *first_replacement(const struct engine *engine, struct replacement_key key)
{
    return map_get_bytes(&engine->replacements, &key, sizeof(key));
}

static void set_first_replacement(struct engine *engine, struct unit_hold *hold)
{
    map_put_bytes(&engine->replacements, &hold->replaces, sizeof(hold->replaces), hold);
}

/* How long its room is to be kept, by its own word or else by its ReplicaSet's. */
static millis room_kept_for(const struct engine *engine, const struct pod *pod)
{
    if (pod->keep_room_for || !string_equal(pod->owner.kind, "ReplicaSet"))
        return pod->keep_room_for;

    const struct pod_set *set = catalog_get(&engine->world.catalog, OBJECT_REPLICA_SET,
                                            pod->object.namespace, pod->owner.name);

    return set ? set->keep_room_for : 0;
}

void hold_for_replacement(struct engine *engine, const struct task *task)
{
    const struct pod *pod = task->pod;
    int node = allocation_node(&task->allocation);
    millis period = pod->replacement_key ? room_kept_for(engine, pod) : 0;

    if (period <= 0 || !task->pipeline || !task->allocation.bound || task->evicting ||
        node == NO_NODE)
        return;

    struct standing standing = {pod->priority, true, engine->now, task->unit.sequence};
    struct unit_hold *hold = hold_create_unowned(engine, HOLD_REPLACEMENT, standing,
                                                 saturating_add(engine->now, period));

    hold->replaces.namespace = atom_retain(pod->object.namespace);
    hold->replaces.key = atom_retain(pod->replacement_key);
    hold->next_alike = first_replacement(engine, hold->replaces);
    set_first_replacement(engine, hold);
    holds_add_seat(&engine->holds, &hold->hold, (struct seat){node, .shape = pod->shape});
}

static void unchain_replacement(struct engine *engine, struct unit_hold *hold)
{
    struct unit_hold *earlier = first_replacement(engine, hold->replaces);

    if (earlier != hold) {
        while (earlier->next_alike != hold)
            earlier = earlier->next_alike;
        earlier->next_alike = hold->next_alike;
    } else if (hold->next_alike) {
        set_first_replacement(engine, hold->next_alike);
    } else {
        map_remove_bytes(&engine->replacements, &hold->replaces, sizeof(hold->replaces));
    }
    atom_release(hold->replaces.namespace);
    atom_release(hold->replaces.key);
}

/* Letting go */

void hold_drop(struct engine *engine, struct unit_hold *hold, const char *why)
{
    if (!hold)
        return;
    VECTOR_EACH (seat, &hold->hold.seats)
        news_of_room(&engine->news, seat->node);
    if (hold->kind == HOLD_RESERVATION) {
        incidents_of_reservation(engine, hold, INCIDENT_UNRESERVED, why);
        engine->lanes.share_on_offer = true;
    } else if (hold->kind == HOLD_EVICTION) {
        nomination_note_lost_hold(engine, hold);
    } else if (hold->kind == HOLD_REPLACEMENT) {
        unchain_replacement(engine, hold);
    }
    preemption_note_change(engine);
    if (hold->unit) {
        quotas_note_release(engine, unit_job(hold->unit));
        hold->unit->hold = NULL;
        if (hold->unit->of_gang)
            gang_unsettle(engine, unit_gang(hold->unit));
    }
    engine->trim_due |= hold->kind == HOLD_REPLACEMENT; /* it outlasts the pod whose shape it has */
    timer_cancel(&engine->timers, &hold->expiry);
    holds_remove(&engine->holds, &hold->hold);
    roll_remove(&engine->hold_roll, hold->number);
    atom_release(hold->promised_to);
    free(hold);
}

static bool seat_is_lost(const struct engine *engine, const struct seat *seat, int node, bool gone)
{
    const struct node *object = cluster_node(&engine->world.cluster, node);

    if (seat->node != node)
        return false;
    VECTOR_EACH (amount, &seat->shape->request) {
        const struct amount *offered = resources_find(&object->allocatable, amount->name);

        gone = gone || (offered && offered->value < amount->value);
    }
    return gone || object->unschedulable || !node_rules_select(seat->shape->rules, object) ||
           !node_rules_tolerate_node(seat->shape->rules, object);
}

void holds_vacate_node(struct engine *engine, int node, bool gone)
{
    for (size_t i = engine->holds.ranked.count; i-- > 0;) {
        struct unit_hold *hold = unit_hold_of(engine->holds.ranked.items[i]);
        struct unit *unit = hold->unit;
        bool lost = false;

        VECTOR_EACH (seat, &hold->hold.seats)
            lost = lost || seat_is_lost(engine, seat, node, gone);
        if (!lost)
            continue;
        hold_drop(engine, hold, gone ? "a node was deleted" : "a node no longer suits it");
        if (unit && unit->lane && unit->lane->state != LANE_BARRED)
            lane_set_state(&engine->lanes, unit->lane, LANE_AWAKE);
    }
}

/* Seats */

static bool seat_suits(const struct unit_hold *hold, const struct seat *seat,
                       const struct task *task)
{
    return hold->kind == HOLD_REPLACEMENT || seat->role == task->pod->membership->role;
}

struct unit_hold *hold_with_seat_for(const struct engine *engine, const struct task *task)
{
    const struct pod *pod = task->pod;
    struct unit_hold *members = task->gang ? task->gang->unit.hold : NULL;

    if (members && members->kind == HOLD_MEMBERS) {
        VECTOR_EACH (seat, &members->hold.seats) {
            if (seat_suits(members, seat, task))
                return members;
        }
    }
    if (!pod->replacement_key)
        return NULL;
    return first_replacement(engine,
                             (struct replacement_key){pod->object.namespace, pod->replacement_key});
}

void hold_mark_seats(const struct unit_hold *hold, const struct task *task, struct bitmap *nodes)
{
    VECTOR_EACH (seat, &hold->hold.seats) {
        if (seat_suits(hold, seat, task))
            bitmap_put(nodes, seat->node, true);
    }
}

void hold_give_seat(struct engine *engine, struct unit_hold *hold, const struct task *task)
{
    const struct seat *given = NULL;

    VECTOR_EACH (seat, &hold->hold.seats) {
        if (seat_suits(hold, seat, task) &&
            (!given || seat->node == allocation_node(&task->allocation)))
            given = seat;
    }
    if (!given)
        return;
    if (given->node != allocation_node(&task->allocation) || given->shape != task->pod->shape)
        news_of_room(&engine->news, given->node);
    if (given->shape != task->pod->shape)
        quotas_note_release(engine, task->job);
    holds_remove_seat(&engine->holds, &hold->hold, (size_t)(given - hold->hold.seats.items));
    if (!hold->hold.seats.count)
        hold_drop(engine, hold, "it was used");
}

/* Viewing */

static millis run_limit_of(const struct unit *unit)
{
    if (!unit->of_gang)
        return unit_task(unit)->pod->run_limit;
    return unit_gang(unit)->crew ? unit_gang(unit)->crew->run_limit : 0;
}

static void show(struct engine *engine, const struct unit *unit, bool heeds_no_reservation)
{
    if (!engine->holds.ranked.count)
        return;

    const struct unit_hold *own =
        unit->of_gang ? NULL : hold_with_seat_for(engine, unit_task(unit));
    struct viewer viewer = {unit_standing(unit), .gone_by = NEVER,
                            .heeds_no_reservation = heeds_no_reservation};

    if (unit_is_nominated(unit)) {
        own = unit->hold;
        viewer.standing.firm = true;
        viewer.heeds_all_firm = own->reclaimed;
    } else if (!own) {
        own = unit->hold;
    }
    if (own)
        viewer.own = &own->hold;
    if (run_limit_of(unit)) {
        viewer.gone_by = saturating_add(engine->now, run_limit_of(unit));
        reservations_find_sure_starts(engine);
    }
    holds_show(&engine->holds, &viewer);
    if (!viewer.heeds_all_firm)
        nominations_give_way(engine, unit);
}

void holds_show_to(struct engine *engine, const struct unit *unit)
{
    show(engine, unit, false);
}

void holds_show_to_nominee(struct engine *engine, const struct unit *unit)
{
    show(engine, unit, true);
}

bool node_takes_but_for_holds(struct engine *engine, const struct shape *shape,
                              const struct pipeline *pipeline, int node)
{
    cluster_overlook_holds(&engine->world.cluster, node, true);

    bool takes = placer_node_takes(&engine->placer, shape, pipeline, node);

    cluster_overlook_holds(&engine->world.cluster, node, false);
    return takes;
}
