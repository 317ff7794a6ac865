#include "engine/node_groups.h"

#include <assert.h>

#include "plugins/tiers.h"

struct builder {
    struct node_groups *groups;
    const struct cluster *cluster;
    const struct locality *locality;
    size_t *capacity; /* by node */
    size_t *residents;
};

/* Measuring */

static const struct member_kind *most_numerous(const struct crew *crew)
{
    assert(crew->kinds.items);

    const struct member_kind *lead = &crew->kinds.items[0];

    VECTOR_EACH (kind, &crew->kinds) {
        if (kind->count > lead->count || (kind->count == lead->count && kind->rank < lead->rank))
            lead = kind;
    }
    return lead;
}

static void measure_nodes(struct builder *builder, struct search *search)
{
    const struct task *lead = builder->groups->lead->example;
    const struct ranking *ranking =
        placer_ranking(&search->engine->placer, lead->pod->shape, lead->pipeline);

    BITMAP_EACH (node, &ranking->feasible)
        builder->capacity[node] = pipeline_capacity(ranking->key.pipeline, lead->pod->shape, node);
    if (!search->crew->gang)
        return;
    LIST_EACH (member, &search->crew->gang->members, struct task, in_gang) {
        if (task_is_staying(member) && allocation_node(&member->allocation) != NO_NODE)
            builder->residents[allocation_node(&member->allocation)]++;
    }
}

static double order_key(const struct builder *builder, const struct node_group *group,
                        const struct domain_order *order)
{
    const struct column *column = cluster_column(builder->cluster, order->resource);
    double sum = 0;

    for (size_t i = 0; column && i < group->nodes.count; i++) {
        int node = group->nodes.items[i];

        sum += (double)(order->by_room ? column->room[node] : column->allocatable[node]);
    }
    return order->descending ? -sum : sum;
}

static void measure_group(const struct builder *builder, struct node_group *group)
{
    size_t rule_count = MIN(builder->locality->order.count, (size_t)MOST_ORDER_KEYS);

    VECTOR_EACH (node, &group->nodes) {
        group->capacity += builder->capacity[*node];
        group->residents += builder->residents[*node];
    }
    if (rule_count) {
        group->keys[0] = group->parent ? (double)group->parent->position : 0;
        for (size_t i = 0; i < rule_count; i++)
            group->keys[i + 1] = order_key(builder, group, &builder->locality->order.items[i]);
        return;
    }

    /* The least room that takes every member, spares too; failing that, the most room. */
    bool takes_all = group->capacity >= builder->groups->lead->count;

    group->keys[0] = !takes_all;
    group->keys[1] = takes_all ? (double)group->capacity : -(double)group->capacity;
}

static int compare_groups(const void *first, const void *second)
{
    const struct node_group *a = *(const struct node_group *const *)first;
    const struct node_group *b = *(const struct node_group *const *)second;

    for (size_t i = 0; i < ARRAY_LEN(a->keys); i++) {
        if (a->keys[i] != b->keys[i])
            return COMPARE(a->keys[i], b->keys[i]);
    }
    return COMPARE(a->nodes.items[0], b->nodes.items[0]);
}

/* Building */

static void add_level(struct builder *builder, struct group_level level)
{
    VECTOR_EACH (group, &level.groups)
        measure_group(builder, *group);
    vector_sort(&level.groups, compare_groups);
    for (size_t i = 0; i < level.groups.count; i++)
        level.groups.items[i]->position = i;
    vector_push(&builder->groups->levels, level);
}

static void add_root(struct builder *builder)
{
    struct arena *arena = &builder->groups->arena;
    struct node_group *root = arena_new(arena, struct node_group);
    struct group_level level = {0};

    root->allowed = true;
    root->nodes.items = arena_alloc(arena, builder->cluster->node_count, sizeof(int));
    BITMAP_EACH (index, &builder->cluster->present) {
        const struct site *site = builder->cluster->sites[index];

        if (node_selector_matches(&builder->locality->nodes, site->name, &site->node->labels))
            root->nodes.items[root->nodes.count++] = index;
    }
    vector_push(&level.groups, root);
    add_level(builder, level);
    builder->groups->residents = root->residents;
}

static void split(struct arena *arena, struct node_group *parent, const struct topology *topology,
                  struct node_group **by_domain, struct group_level *level)
{
    size_t first = level->groups.count;

    VECTOR_EACH (node, &parent->nodes) {
        int domain = topology->domain_of[*node];

        if (domain == NO_DOMAIN)
            continue;
        if (!by_domain[domain] || by_domain[domain]->parent != parent) {
            by_domain[domain] = arena_new(arena, struct node_group);
            by_domain[domain]->parent = parent;
            by_domain[domain]->allowed = parent->allowed;
            vector_push(&level->groups, by_domain[domain]);
        }
        by_domain[domain]->nodes.count++;
    }
    for (size_t i = first; i < level->groups.count; i++) {
        struct node_group *child = level->groups.items[i];

        child->nodes.items = arena_alloc(arena, child->nodes.count, sizeof(int));
        child->nodes.count = 0;
    }
    VECTOR_EACH (node, &parent->nodes) {
        if (topology->domain_of[*node] != NO_DOMAIN) {
            struct node_group *child = by_domain[topology->domain_of[*node]];

            child->nodes.items[child->nodes.count++] = *node;
        }
    }
}

/* Members that have room decide the domain, if the level is required. */
static void pin(const struct group_level *level)
{
    const struct node_group *home = NULL;

    VECTOR_EACH (group, &level->groups) {
        if ((*group)->allowed && (*group)->residents > (home ? home->residents : 0))
            home = *group;
    }
    for (size_t i = 0; home && i < level->groups.count; i++)
        level->groups.items[i]->allowed = level->groups.items[i] == home;
}

static void split_by(struct builder *builder, const struct topology *topology, bool required)
{
    struct node_groups *groups = builder->groups;
    struct node_group **by_domain = xcalloc(topology->domains.count, sizeof(struct node_group *));
    struct group_level level = {0};

    VECTOR_EACH (parent, &groups->levels.items[groups->levels.count - 1].groups)
        split(&groups->arena, *parent, topology, by_domain, &level);
    free(by_domain);
    add_level(builder, level);
    if (required) {
        groups->required_level = groups->levels.count - 1;
        pin(&level);
    }
}

static void split_by_tiers(struct builder *builder, struct tier_list tiers)
{
    const struct locality *locality = builder->locality;
    bool required = locality->tiers == TIERS_REQUIRED;
    int32_t highest = locality->highest_tier ? locality->highest_tier : INT32_MAX;

    if (locality->highest_tier_name) {
        highest = INT32_MIN;
        VECTOR_EACH (tier, &tiers) {
            if (tier->name == locality->highest_tier_name)
                highest = tier->number;
        }
    }
    for (size_t i = tiers.count; i-- > 0;) {
        if (tiers.items[i].number <= highest || locality->tiers == TIERS_PREFERRED) {
            split_by(builder, &tiers.items[i].topology, required);
            required = false;
        }
    }
    if (required) { /* there is no such tier, so no domain will do */
        builder->groups->required_level = builder->groups->levels.count;
        add_level(builder, (struct group_level){0});
    }
}

void node_groups_build(struct node_groups *groups, struct search *search)
{
    const struct world *world = &search->engine->world;
    static const struct locality anywhere;
    const struct locality *locality = search->crew->locality ? search->crew->locality : &anywhere;
    struct builder builder = {groups, &world->cluster, locality,
                              xcalloc(world->cluster.width, sizeof(size_t)),
                              xcalloc(world->cluster.width, sizeof(size_t))};

    *groups = (struct node_groups){.lead = most_numerous(search->crew)};
    measure_nodes(&builder, search);
    add_root(&builder);
    VECTOR_EACH (key, &locality->required)
        split_by(&builder, topologies_get(world->topologies, *key), true);
    if (locality->tiers != TIERS_UNUSED)
        split_by_tiers(&builder, tiers_get(world->tiers));
    VECTOR_EACH (key, &locality->preferred)
        split_by(&builder, topologies_get(world->topologies, *key), false);
    free(builder.capacity);
    free(builder.residents);
}

void node_groups_free(struct node_groups *groups)
{
    VECTOR_EACH (level, &groups->levels)
        vector_free(&level->groups);
    vector_free(&groups->levels);
    arena_free(&groups->arena);
}

void node_group_mark(const struct node_group *group, struct bitmap *nodes)
{
    VECTOR_EACH (node, &group->nodes)
        bitmap_put(nodes, *node, true);
}

void node_groups_find_nearest(struct search *search, struct bitmap *out)
{
    struct node_groups groups;
    const struct node_group *nearest = NULL;

    node_groups_build(&groups, search);
    VECTOR_EACH (group, &groups.levels.items[groups.required_level].groups) {
        if ((*group)->allowed && (!nearest || (*group)->capacity > nearest->capacity))
            nearest = *group;
    }
    bitmap_reset(out, search->engine->world.cluster.width);
    if (nearest)
        node_group_mark(nearest, out);
    node_groups_free(&groups);
}
