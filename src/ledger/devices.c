#include "ledger/devices.h"

enum {
    /* Fitting several containers to devices is bin packing, so the search has a bound. */
    SEARCH_STEPS = 2000
};

/* A device for each of a request's parts, ask by ask. */
struct picks {
    uint8_t devices[MOST_GRANTS];
    size_t count;
};

/* One device */

static void charge(struct device_view *view, size_t index, const struct device_ask *ask, int sign)
{
    struct device_use *use = &view->used[index];

    use->memory += sign * device_ask_memory(ask, &view->devices[index]);
    use->compute += (int64_t)sign * ask->compute;
    use->users += sign;
}

static bool is_open(const struct device *device, const struct device_use *use)
{
    return device->healthy && use->users < device->slots && use->compute < WHOLE_DEVICE;
}

static bool takes(const struct device_view *view, size_t index, const struct device_ask *ask,
                  const struct device_filter *filter)
{
    const struct device *device = &view->devices[index];
    const struct device_use *use = &view->used[index];

    return is_open(device, use) && use->compute + ask->compute <= WHOLE_DEVICE &&
           use->memory + device_ask_memory(ask, device) <= device->memory &&
           (ask->compute < WHOLE_DEVICE || !use->users) &&
           (device_filter_is_empty(filter) || device_filter_allows(filter, device));
}

int device_view_left(const struct device_view *view, size_t index)
{
    const struct device *device = &view->devices[index];
    const struct device_use *use = &view->used[index];

    if (!is_open(device, use) || use->memory >= device->memory)
        return 0;
    if (!use->users)
        return WHOLE_DEVICE;

    int64_t memory = (device->memory - use->memory) * WHOLE_DEVICE / device->memory;

    return (int)MIN(memory, WHOLE_DEVICE - use->compute);
}

/* Choosing */

static void copy_view(struct device_view *to, const struct device_view *from)
{
    to->devices = from->devices;
    to->count = from->count;
    memcpy(to->used, from->used, from->count * sizeof(*from->used));
}

/* The best device outside `taken` for one part of the ask, or -1. */
static int cheapest_device(struct device_view *view, const struct device_ask *ask,
                           const struct device_filter *filter, uint64_t taken,
                           const struct remnant_costs *costs)
{
    int best = -1;
    int best_left = 0;
    double best_cost = 0;

    for (size_t index = 0; index < view->count; index++) {
        if ((taken >> index & 1) || !takes(view, index, ask, filter))
            continue;

        int before = device_view_left(view, index);

        charge(view, index, ask, 1);

        int left = device_view_left(view, index);
        double cost = costs ? costs->by_size[left] - costs->by_size[before] : 0;

        charge(view, index, ask, -1);
        if (best < 0 || cost < best_cost || (cost == best_cost && left < best_left)) {
            best = (int)index;
            best_left = left;
            best_cost = cost;
        }
    }
    return best;
}

/* On failure, part of the request stays charged. */
static bool pick_greedily(struct device_view *view, const struct device_request *request,
                          const struct remnant_costs *costs, struct picks *picks)
{
    picks->count = 0;
    VECTOR_EACH (ask, &request->asks) {
        uint64_t taken = 0;

        for (int32_t part = 0; part < ask->count; part++) {
            int index = cheapest_device(view, ask, &request->filter, taken, costs);

            if (index < 0)
                return false;
            charge(view, (size_t)index, ask, 1);
            taken |= UINT64_C(1) << index;
            picks->devices[picks->count++] = (uint8_t)index;
        }
    }
    return true;
}

struct search {
    struct device_view *view;
    const struct device_request *request;
    struct picks *picks;
    int steps_left;
};

/* Finds devices from `first` on for the rest of this ask, and any for the asks after it. */
static bool search_from(struct search *search, size_t ask_index, int32_t part, size_t first)
{
    if (ask_index == search->request->asks.count)
        return true;

    const struct device_ask *ask = &search->request->asks.items[ask_index];
    struct picks *picks = search->picks;

    if (part == ask->count)
        return search_from(search, ask_index + 1, 0, 0);
    for (size_t index = first; index + (size_t)(ask->count - part) <= search->view->count;
         index++) {
        if (!takes(search->view, index, ask, &search->request->filter))
            continue;
        if (search->steps_left-- <= 0)
            return false;
        charge(search->view, index, ask, 1);
        picks->devices[picks->count++] = (uint8_t)index;
        if (search_from(search, ask_index, part + 1, index + 1))
            return true;
        picks->count--;
        charge(search->view, index, ask, -1);
    }
    return false;
}

static bool pick_by_search(struct device_view *view, const struct device_request *request,
                           struct picks *picks)
{
    picks->count = 0;
    return search_from(&(struct search){view, request, picks, SEARCH_STEPS}, 0, 0, 0);
}

static bool pick(struct device_view *view, const struct device_request *request,
                 const struct remnant_costs *costs, struct picks *picks)
{
    struct device_view before;

    copy_view(&before, view);
    if (pick_greedily(view, request, costs, picks))
        return true;
    copy_view(view, &before);
    return request->asks.count > 1 && pick_by_search(view, request, picks);
}

/* A node with too few devices gives one twice. */
static void pick_emptiest(struct device_view *view, const struct device_request *request,
                          struct picks *picks)
{
    picks->count = 0;
    VECTOR_EACH (ask, &request->asks) {
        for (int32_t part = 0; part < ask->count; part++) {
            size_t emptiest = 0;

            for (size_t index = 1; index < view->count; index++) {
                if (view->used[index].memory < view->used[emptiest].memory)
                    emptiest = index;
            }
            charge(view, emptiest, ask, 1);
            picks->devices[picks->count++] = (uint8_t)emptiest;
        }
    }
}

/* Views */

static void view_usage(struct device_view *view, const struct device_book *book,
                       const struct node *node)
{
    view->devices = node->devices.items;
    view->count = node->devices.count;
    for (size_t index = 0; index < view->count; index++)
        view->used[index] = book->used.items[index];
}

void device_view_init(struct device_view *view, const struct device_book *book,
                      const struct node *node)
{
    view_usage(view, book, node);
    for (size_t i = 0; !book->overlooks_holds && i < book->held.count; i++) {
        if (!device_view_take(view, book->held.items[i], NULL))
            view->count = 0;
    }
}

bool device_view_take(struct device_view *view, const struct device_request *request,
                      const struct remnant_costs *costs)
{
    struct picks picks;

    return pick(view, request, costs, &picks);
}

bool device_view_fits(const struct device_view *view, const struct device_request *request)
{
    if (request->asks.count > 1) {
        struct device_view scratch;
        struct picks picks;

        /* Costs change as berth learns, and what fits must not. */
        copy_view(&scratch, view);
        return pick(&scratch, request, NULL, &picks);
    }

    int32_t lacking = request->asks.items[0].count;

    for (size_t index = 0; lacking && index < view->count; index++)
        lacking -= takes(view, index, &request->asks.items[0], &request->filter);
    return !lacking;
}

static int64_t copies_on(const struct device_view *view, size_t index, const struct device_ask *ask)
{
    const struct device *device = &view->devices[index];
    const struct device_use *use = &view->used[index];
    int64_t memory = device_ask_memory(ask, device);
    int64_t copies = device->slots - use->users;

    if (memory)
        copies = MIN(copies, (device->memory - use->memory) / memory);
    if (ask->compute)
        copies = MIN(copies, (WHOLE_DEVICE - use->compute) / ask->compute);
    return copies;
}

size_t device_view_capacity(const struct device_view *view, const struct device_request *request)
{
    int64_t capacity = INT32_MAX;

    VECTOR_EACH (ask, &request->asks) {
        int64_t parts = 0;

        for (size_t index = 0; index < view->count; index++) {
            if (takes(view, index, ask, &request->filter))
                parts += copies_on(view, index, ask);
        }
        capacity = MIN(capacity, parts / ask->count);
    }
    return (size_t)capacity;
}

size_t devices_idle_capacity(const struct node *node, const struct device_request *request)
{
    struct device_view idle = {node->devices.items, .count = node->devices.count};

    return device_view_fits(&idle, request) ? device_view_capacity(&idle, request) : 0;
}

/* Books */

void device_book_reset(struct device_book *book, const struct node *node)
{
    book->used.count = 0;
    while (node && book->used.count < node->devices.count)
        vector_push(&book->used, (struct device_use){0});
}

void device_book_charge(struct device_book *book, const struct node *node,
                        const struct device_grants *grants, int sign)
{
    if (!grants)
        return;
    VECTOR_EACH (grant, &grants->list) {
        int index = node_find_device(node, grant->device);

        if (index < 0)
            continue;
        book->used.items[index].memory += (int64_t)sign * grant->memory;
        book->used.items[index].compute += (int64_t)sign * grant->compute;
        book->used.items[index].users += sign;
    }
}

void device_book_free(struct device_book *book)
{
    vector_free(&book->used);
    vector_free(&book->held);
}

static const struct device_grants *
grants_of(const struct node *node, const struct device_request *request, const struct picks *picks)
{
    struct device_grants *draft = device_grants_draft();
    struct arena *arena = &draft->shared.arena;
    int32_t ask_index = 0;
    int32_t parts = 0;

    arena_slice(arena, &draft->list, picks->count);
    for (size_t i = 0; i < picks->count; i++) {
        const struct device_ask *ask = &request->asks.items[ask_index];
        const struct device *device = &node->devices.items[picks->devices[i]];
        int32_t memory = (int32_t)MIN(device_ask_memory(ask, device), INT32_MAX);

        draft->list.items[i] =
            (struct device_grant){arena_retain(arena, device->id), ask_index, memory, ask->compute};
        if (++parts == ask->count) {
            ask_index++;
            parts = 0;
        }
    }
    return device_grants_intern(draft);
}

const struct device_grants *device_book_grant(const struct device_book *book,
                                              const struct node *node,
                                              const struct device_request *request,
                                              const struct remnant_costs *costs)
{
    struct device_view view;
    struct picks picks;

    if (!node->devices.count)
        return NULL;
    device_view_init(&view, book, node);
    if (pick(&view, request, costs, &picks) || pick(&view, request, NULL, &picks))
        return grants_of(node, request, &picks);
    /* Someone else has bound it, with no regard for holds or for room. */
    view_usage(&view, book, node);
    if (!pick(&view, request, costs, &picks))
        pick_emptiest(&view, request, &picks);
    return grants_of(node, request, &picks);
}
