/* Keeps two pods that want one host port apart. */
#include "plugins/plugin.h"

/* The shapes that use ports on one node, once for each pod. */
struct port_users {
    VECTOR(const struct shape *) shapes;
};

struct state {
    VECTOR(struct port_users) by_node;
};

static void allocation_added(void *context, const struct allocation *allocation)
{
    struct state *state = context;
    size_t node = (size_t)allocation_node(allocation);

    if (!allocation->pod->shape->ports.count)
        return;
    while (state->by_node.count <= node)
        vector_push(&state->by_node, (struct port_users){0});
    vector_push(&state->by_node.items[node].shapes, allocation->pod->shape);
}

static void allocation_removed(void *context, const struct allocation *allocation)
{
    struct state *state = context;
    const struct shape *shape = allocation->pod->shape;

    if (shape->ports.count)
        vector_remove_value(&state->by_node.items[allocation_node(allocation)].shapes, shape);
}

static void *create(struct world *world)
{
    struct state *state = xcalloc(1, sizeof(*state));
    struct observer observer = {allocation_added, allocation_removed, .context = state};

    vector_push(&world->cluster.observers, observer);
    return state;
}

static void destroy(void *context)
{
    struct state *state = context;

    VECTOR_EACH (users, &state->by_node)
        vector_free(&users->shapes);
    vector_free(&state->by_node);
    free(state);
}

static enum filter_plan prepare_filter(const struct query *query, struct text *refusal)
{
    (void)refusal;
    return query->shape->ports.count ? FILTER_RUN : FILTER_SKIP;
}

static bool shapes_clash(const struct shape *first, const struct shape *second)
{
    VECTOR_EACH (a, &first->ports) {
        VECTOR_EACH (b, &second->ports) {
            if (a->port == b->port && a->protocol == b->protocol &&
                (!a->address || !b->address || a->address == b->address))
                return true;
        }
    }
    return false;
}

static bool filter(const struct query *query, int node, struct objections *why)
{
    const struct state *state = query->state;

    if ((size_t)node >= state->by_node.count)
        return true;
    VECTOR_EACH (other, &state->by_node.items[node].shapes) {
        if (shapes_clash(query->shape, *other))
            return object_to(why, "node(s) didn't have free ports for the requested pod ports");
    }
    return true;
}

static size_t capacity(const struct query *query, int node)
{
    (void)node;
    return query->shape->ports.count ? 1 : SIZE_MAX;
}

const struct plugin node_ports_plugin = {
    .name = "NodePorts",
    .scope = SCOPE_NODE,
    .create = create,
    .destroy = destroy,
    .prepare_filter = prepare_filter,
    .filter = filter,
    .capacity = capacity,
};
