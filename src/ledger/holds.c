#include "ledger/holds.h"

bool standing_before(const struct standing *a, const struct standing *b)
{
    if (a->priority != b->priority)
        return a->priority > b->priority;
    if (a->firm != b->firm)
        return a->firm;
    if (a->created != b->created)
        return a->created < b->created;
    return a->sequence < b->sequence;
}

/* Firm holds of one priority respect each other, since each was made from room that was free. */
static bool outranks(const struct hold *hold, const struct standing *viewer)
{
    if (hold->standing.firm && hold->standing.priority == viewer->priority)
        return true;
    return standing_before(&hold->standing, viewer);
}

static void count_seat(struct holds *holds, const struct hold *hold, const struct seat *seat,
                       bool add)
{
    cluster_hold(holds->cluster, seat->node, seat->shape, add ? 1 : -1);
    if (hold->payer)
        payer_hold(hold->payer, &seat->shape->request, add ? 1 : -1);
}

/* A gang's seats are mostly alike, and side by side, so each run of them is counted at once. */
static void set_applied(struct holds *holds, struct hold *hold, bool applied)
{
    int sign = applied ? 1 : -1;
    int of_shape = 0;
    int on_node = 0;

    if (hold->applied == applied)
        return;
    hold->applied = applied;
    VECTOR_EACH (seat, &hold->seats) {
        bool last_of_shape =
            seat + 1 == hold->seats.items + hold->seats.count || seat[1].shape != seat->shape;

        of_shape += sign;
        on_node += sign;
        if (last_of_shape || seat[1].node != seat->node) {
            cluster_hold(holds->cluster, seat->node, seat->shape, on_node);
            on_node = 0;
        }
        if (last_of_shape && hold->payer) {
            payer_hold(hold->payer, &seat->shape->request, of_shape);
            of_shape = 0;
        }
    }
}

void holds_add(struct holds *holds, struct hold *hold)
{
    size_t position = holds->ranked.count;

    vector_push(&holds->ranked, hold);
    while (position &&
           standing_before(&hold->standing, &holds->ranked.items[position - 1]->standing)) {
        holds->ranked.items[position] = holds->ranked.items[position - 1];
        position--;
    }
    holds->ranked.items[position] = hold;
    if (!holds->ragged && position < holds->applied_count) {
        hold->applied = true;
        holds->applied_count++;
    }
}

void holds_remove(struct holds *holds, struct hold *hold)
{
    while (hold->seats.count)
        holds_remove_seat(holds, hold, hold->seats.count - 1);
    vector_free(&hold->seats);
    vector_remove_value(&holds->ranked, hold);
    if (!holds->ragged)
        holds->applied_count -= hold->applied;
}

/* NULL if its node doesn't list it. */
static struct node_seat *find_listed(const struct holds *holds, const struct hold *hold,
                                     const struct seat *seat)
{
    VECTOR_EACH (listed, &holds->by_node.items[seat->node]) {
        if (listed->hold == hold && listed->shape == seat->shape)
            return listed;
    }
    return NULL;
}

static void list_seat(struct holds *holds, const struct hold *hold, const struct seat *seat)
{
    while (holds->by_node.count <= (size_t)seat->node)
        vector_push(&holds->by_node, (struct node_seats){0});

    struct node_seat *listed = find_listed(holds, hold, seat);

    if (listed)
        listed->count++;
    else
        vector_push(&holds->by_node.items[seat->node], (struct node_seat){hold, seat->shape, 1});
}

static void unlist_seat(struct holds *holds, const struct hold *hold, const struct seat *seat)
{
    struct node_seats *on_node = &holds->by_node.items[seat->node];
    struct node_seat *listed = find_listed(holds, hold, seat);

    if (!--listed->count)
        vector_swap_remove(on_node, listed - on_node->items);
}

void holds_add_seat(struct holds *holds, struct hold *hold, struct seat seat)
{
    shape_retain(seat.shape);
    atom_retain(seat.role);
    vector_push(&hold->seats, seat);
    list_seat(holds, hold, &seat);
    holds->cluster->sites[seat.node]->reserved_seats += hold->is_reservation;
    if (hold->applied)
        count_seat(holds, hold, &seat, true);
}

void holds_remove_seat(struct holds *holds, struct hold *hold, size_t index)
{
    struct seat seat = hold->seats.items[index];

    unlist_seat(holds, hold, &seat);
    vector_swap_remove(&hold->seats, index);
    holds->cluster->sites[seat.node]->reserved_seats -= hold->is_reservation;
    if (hold->applied)
        count_seat(holds, hold, &seat, false);
    shape_release(seat.shape);
    atom_release(seat.role);
}

static void show_each(struct holds *holds, const struct viewer *viewer)
{
    holds->applied_count = 0;
    holds->ragged = false;
    VECTOR_EACH (item, &holds->ranked) {
        struct hold *hold = *item;
        bool ahead = outranks(hold, &viewer->standing);
        bool heeded = ahead || (viewer->heeds_all_firm && hold->standing.firm);
        bool excused = hold == viewer->own || viewer->gone_by <= hold->sure_start ||
                       (viewer->heeds_no_reservation && hold->is_reservation);

        holds->applied_count += ahead;
        set_applied(holds, hold, heeded && !excused);
        holds->ragged |= hold->applied != ahead;
    }
}

void holds_show(struct holds *holds, const struct viewer *viewer)
{
    struct hold **ranked = holds->ranked.items;

    if (holds->ragged || viewer->gone_by != NEVER || viewer->heeds_all_firm ||
        viewer->heeds_no_reservation || (viewer->own && outranks(viewer->own, &viewer->standing))) {
        show_each(holds, viewer);
        return;
    }
    /* Viewers come in much the order of the holds, so the boundary seldom moves far. */
    while (holds->applied_count && !outranks(ranked[holds->applied_count - 1], &viewer->standing))
        set_applied(holds, ranked[--holds->applied_count], false);
    while (holds->applied_count < holds->ranked.count &&
           outranks(ranked[holds->applied_count], &viewer->standing))
        set_applied(holds, ranked[holds->applied_count++], true);
}

void holds_excuse(struct holds *holds, struct hold *hold)
{
    set_applied(holds, hold, false);
    holds->ragged = true;
}

static void set_all_applied(struct holds *holds, bool applied)
{
    VECTOR_EACH (hold, &holds->ranked)
        set_applied(holds, *hold, applied);
    holds->applied_count = applied ? holds->ranked.count : 0;
    holds->ragged = false;
}

void holds_show_all(struct holds *holds)
{
    set_all_applied(holds, true);
}

void holds_hide(struct holds *holds)
{
    set_all_applied(holds, false);
}

int64_t holds_sure_to_bind(const struct holds *holds, int node, atom resource,
                           const struct standing *standing)
{
    int64_t held = 0;

    if ((size_t)node >= holds->by_node.count)
        return 0;
    VECTOR_EACH (seat, &holds->by_node.items[node]) {
        if (!seat->hold->may_give_way && standing_before(&seat->hold->standing, standing))
            held += seat->count * held_amount(resources_get(&seat->shape->request, resource));
    }
    return held;
}

static bool audit_listing(const struct holds *holds)
{
    size_t surplus = 0;

    VECTOR_EACH (seats, &holds->by_node) {
        VECTOR_EACH (listed, seats)
            surplus += (size_t)listed->count;
    }
    VECTOR_EACH (hold, &holds->ranked) {
        VECTOR_EACH (seat, &(*hold)->seats) {
            if (!find_listed(holds, *hold, seat))
                return false;
            surplus--;
        }
    }
    return !surplus;
}

static bool audit_column(const struct holds *holds, const struct column *column, int64_t *held)
{
    size_t size = holds->cluster->width * sizeof(*held);

    memset(held, 0, size);
    VECTOR_EACH (hold, &holds->ranked) {
        for (size_t i = 0; (*hold)->applied && i < (*hold)->seats.count; i++) {
            const struct seat *seat = &(*hold)->seats.items[i];

            held[seat->node] += held_amount(resources_get(&seat->shape->request, column->name));
        }
    }
    return memcmp(held, column->held, size) == 0;
}

bool holds_audit(const struct holds *holds, struct error *error)
{
    size_t device_seats = 0;

    VECTOR_EACH (hold, &holds->ranked) {
        VECTOR_EACH (seat, &(*hold)->seats) {
            if (!holds->cluster->sites[seat->node])
                return error_set(error, "room is held on a deleted node");
            device_seats += (*hold)->applied && seat->shape->devices;
        }
    }
    BITMAP_EACH (node, &holds->cluster->present)
        device_seats -= holds->cluster->sites[node]->devices.held.count;
    if (device_seats)
        return error_set(error, "the devices that are held are not those of the holds");
    if (!audit_listing(holds))
        return error_set(error, "the seats that nodes list are not those of the holds");

    int64_t *held = xcalloc(holds->cluster->width, sizeof(*held));
    bool sound = true;

    VECTOR_EACH (column, &holds->cluster->columns) {
        if (sound && !audit_column(holds, column, held))
            sound =
                error_set(error, "the %s that is held is not the sum of the holds", column->name);
    }
    free(held);
    return sound;
}

void holds_free(struct holds *holds)
{
    VECTOR_EACH (seats, &holds->by_node)
        vector_free(seats);
    vector_free(&holds->by_node);
    vector_free(&holds->ranked);
}
