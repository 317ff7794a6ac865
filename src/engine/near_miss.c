#include "engine/near_miss.h"

#include <math.h>

#include "engine/node_groups.h"
#include "model/quantity.h"
#include "plugins/census.h"

enum {
    NODES_NAMED = 3
};

/* The members of one kind that must be placed. */
struct batch {
    const struct resources *request;
    const struct device_request *devices; /* may be NULL */
    size_t count;
    bool one_to_a_node;
    struct bitmap hopeful;
};

struct offer {
    struct heap_entry entry;
    int node;
    size_t taken; /* by members of the batch */
    double cost;  /* of one more member: what it would add to the lack, in members */
};

struct survey {
    const struct cluster *cluster;
    struct arena arena;
    SLICE(struct batch) batches;
    struct resources wanted; /* by all batches together */
    int64_t *given;          /* by node and then by wanted resource: what members take there */
    bool *lacks_devices;     /* by node: a member there finds no GPU with enough left */
    VECTOR(struct offer) offers;
};

/* Preparing */

static bool goes_one_to_a_node(const struct world *world, const struct pod *pod)
{
    VECTOR_EACH (term, &pod->shape->anti_affinity) {
        if (census_term_matches(world->census, term, pod->identity))
            return true;
    }
    return pod->shape->ports.count > 0;
}

static void survey_begin(struct survey *survey, struct engine *engine, const struct crew *crew)
{
    *survey = (struct survey){.cluster = &engine->world.cluster};
    survey->wanted = crew_least_request(crew, &survey->arena);
    survey->given =
        arena_alloc(&survey->arena, survey->cluster->width * survey->wanted.count, sizeof(int64_t));
    survey->lacks_devices = arena_alloc(&survey->arena, survey->cluster->width, sizeof(bool));
    arena_slice(&survey->arena, &survey->batches, crew->kinds.count);
    VECTOR_EACH (member, &crew->members) {
        struct batch *batch = &survey->batches.items[member->kind];
        const struct task *task = member->task;

        if (member->spare || batch->count++)
            continue;
        batch->request = &task->pod->shape->request;
        batch->devices = task->pod->shape->devices;
        batch->one_to_a_node = goes_one_to_a_node(&engine->world, task->pod);
        /* Each member's volumes may tie it to other nodes. */
        if (task->pod->volumes && crew->members.count > 1)
            bitmap_copy(&batch->hopeful,
                        placer_screened(&engine->placer, task->pod->shape, task->pipeline));
        else
            placer_find_hopeful(&engine->placer, &(struct request){task->pod, task->pipeline, NULL},
                                &batch->hopeful);
    }
}

static void survey_end(struct survey *survey)
{
    VECTOR_EACH (batch, &survey->batches)
        bitmap_free(&batch->hopeful);
    vector_free(&survey->offers);
    arena_free(&survey->arena);
}

/* Filling a group of nodes */

static int64_t *given_on(const struct survey *survey, int node)
{
    return survey->given + (size_t)node * survey->wanted.count;
}

static int64_t lack_of(const struct survey *survey, size_t resource, int node, int64_t given)
{
    const struct column *column =
        cluster_column(survey->cluster, survey->wanted.items[resource].name);

    return given ? MAX(saturating_add(given, column ? -column->room[node] : 0), 0) : 0;
}

/* 1 if pods must leave the node's shared GPUs first, and INFINITY if that would not do. */
static double cost_in_devices(const struct survey *survey, const struct batch *batch,
                              const struct offer *offer)
{
    struct device_view view;

    if (!batch->devices)
        return 0;
    cluster_view_devices(survey->cluster, offer->node, &view);
    if (device_view_fits(&view, batch->devices) &&
        device_view_capacity(&view, batch->devices) > offer->taken)
        return 0;
    return devices_idle_capacity(cluster_node(survey->cluster, offer->node), batch->devices) >
                   offer->taken
               ? 1
               : INFINITY;
}

/* INFINITY if the node is too small for one more. */
static double cost_of_one_more(const struct survey *survey, const struct batch *batch,
                               const struct offer *offer)
{
    int node = offer->node;
    const int64_t *given = given_on(survey, node);
    double cost = cost_in_devices(survey, batch, offer);

    for (size_t i = 0; i < survey->wanted.count; i++) {
        atom name = survey->wanted.items[i].name;
        const struct column *column = cluster_column(survey->cluster, name);
        int64_t each = resources_get(batch->request, name);

        if (!each)
            continue;
        if (!column || each > column->allocatable[node] - given[i])
            return INFINITY;
        cost += (double)(lack_of(survey, i, node, given[i] + each) -
                         lack_of(survey, i, node, given[i])) /
                (double)each;
    }
    return cost;
}

static bool is_cheaper(const struct heap_entry *first, const struct heap_entry *second)
{
    const struct offer *a = CONTAINER_OF(first, struct offer, entry);
    const struct offer *b = CONTAINER_OF(second, struct offer, entry);

    return a->cost != b->cost ? a->cost < b->cost : a->node < b->node;
}

/* Gives each member the node where it adds least to the lack. Returns the sum of that. */
static double fill_with(struct survey *survey, const struct node_group *group,
                        const struct batch *batch)
{
    struct heap cheapest = {.before = is_cheaper};
    double cost = 0;

    survey->offers.count = 0;
    VECTOR_EACH (node, &group->nodes) {
        if (batch->count && bitmap_test(&batch->hopeful, *node))
            vector_push(&survey->offers, (struct offer){.node = *node});
    }
    VECTOR_EACH (offer, &survey->offers) {
        offer->cost = cost_of_one_more(survey, batch, offer);
        heap_push(&cheapest, &offer->entry);
    }
    for (size_t i = 0; i < batch->count; i++) {
        struct heap_entry *top = heap_top(&cheapest);
        struct offer *best = top ? CONTAINER_OF(top, struct offer, entry) : NULL;

        cost += best ? best->cost : INFINITY;
        if (!best || isinf(cost))
            break;
        for (size_t j = 0; j < survey->wanted.count; j++)
            given_on(survey, best->node)[j] +=
                resources_get(batch->request, survey->wanted.items[j].name);
        survey->lacks_devices[best->node] |= cost_in_devices(survey, batch, best) > 0;
        best->taken++;
        best->cost = batch->one_to_a_node ? INFINITY : cost_of_one_more(survey, batch, best);
        heap_update(&cheapest, &best->entry);
    }
    heap_free(&cheapest);
    return cost;
}

static void empty_group(struct survey *survey, const struct node_group *group)
{
    VECTOR_EACH (node, &group->nodes) {
        memset(given_on(survey, *node), 0, survey->wanted.count * sizeof(int64_t));
        survey->lacks_devices[*node] = false;
    }
}

static double fill(struct survey *survey, const struct node_group *group)
{
    double cost = 0;

    empty_group(survey, group);
    VECTOR_EACH (batch, &survey->batches)
        cost += fill_with(survey, group, batch);
    return cost;
}

/* A greedy fill can fail where another would not, but a kind that fails by itself is a proof. */
static bool takes_each_kind(struct survey *survey, const struct node_group *group)
{
    VECTOR_EACH (batch, &survey->batches) {
        empty_group(survey, group);
        if (isinf(fill_with(survey, group, batch)))
            return false;
    }
    return true;
}

/* Whether the nodes that any member can use have enough of everything between them. */
static bool has_enough(const struct survey *survey, const struct node_group *group, bool if_empty)
{
    VECTOR_EACH (wanted, &survey->wanted) {
        const struct column *column = cluster_column(survey->cluster, wanted->name);
        wide_amount sum = 0;

        VECTOR_EACH (node, &group->nodes) {
            bool usable = false;

            VECTOR_EACH (batch, &survey->batches)
                usable = usable || (batch->count && bitmap_test(&batch->hopeful, *node));
            if (usable && column)
                sum += if_empty ? column->allocatable[*node] : MAX(column->room[*node], 0);
        }
        if (sum < wanted->value)
            return false;
    }
    return true;
}

/* Putting it into words */

void append_shortage(struct text *text, atom resource, int64_t amount)
{
    char figure[QUANTITY_TEXT_SIZE];
    const char *name = resource;

    if (resource_is_gpu(resource))
        name = amount == 1 ? "GPU" : "GPUs";
    else if (resource == RESOURCE_PODS)
        name = amount == 1 ? "pod slot" : "pod slots";
    text_format(text, "%s more %s", amount_format(resource, amount, figure), name);
}

static void append_lack(const struct survey *survey, const struct node_group *group,
                        struct text *miss)
{
    for (size_t i = 0; i < survey->wanted.count; i++) {
        int64_t lack = 0;

        VECTOR_EACH (node, &group->nodes)
            lack = saturating_add(lack, lack_of(survey, i, *node, given_on(survey, *node)[i]));
        if (!lack)
            continue;
        text_append(miss, miss->length ? " and " : "");
        append_shortage(miss, survey->wanted.items[i].name, lack);
    }
    VECTOR_EACH (node, &group->nodes) {
        if (!miss->length && survey->lacks_devices[*node])
            text_append(miss, "more room within a shared GPU");
    }
}

static void append_domain(const struct locality *locality, const struct node *node,
                          struct text *miss)
{
    if (locality && locality->required.count) {
        atom key = locality->required.items[locality->required.count - 1];
        const char *slash = strrchr(key, '/');
        const char *level = slash ? slash + 1 : key;
        atom domain = labels_get(&node->labels, key);

        if (string_starts_with(domain, level))
            text_format(miss, " in %s", domain);
        else
            text_format(miss, " in %s %s", level, domain);
    } else if (locality && locality->tiers == TIERS_REQUIRED) {
        text_append(miss, " in one network domain");
    }
}

static void append_nodes(const struct survey *survey, const struct node_group *group,
                         struct text *miss)
{
    size_t count = 0;

    VECTOR_EACH (node, &group->nodes) {
        bool lacks = survey->lacks_devices[*node];

        for (size_t i = 0; i < survey->wanted.count; i++)
            lacks = lacks || lack_of(survey, i, *node, given_on(survey, *node)[i]);
        if (lacks && count++ < NODES_NAMED)
            text_format(miss, "%s%s", count > 1 ? ", " : " on ",
                        survey->cluster->sites[*node]->name);
    }
    if (count > NODES_NAMED)
        text_format(miss, " and %zu other node%s", count - NODES_NAMED,
                    count - NODES_NAMED == 1 ? "" : "s");
}

/* The whole */

static enum obstacle judge(struct survey *survey, const struct node_groups *groups,
                           const struct locality *locality, struct text *miss)
{
    const struct node_group *nearest = NULL;
    double least = INFINITY;
    bool conceivable = false;

    VECTOR_EACH (item, &groups->levels.items[groups->required_level].groups) {
        const struct node_group *group = *item;
        double cost = group->allowed ? fill(survey, group) : INFINITY;

        conceivable =
            conceivable || !isinf(cost) ||
            (group->allowed && has_enough(survey, group, true) && takes_each_kind(survey, group));
        if (cost < least) {
            least = cost;
            nearest = group;
        }
    }
    if (!conceivable)
        return OBSTACLE_NEVER_FITS;
    if (least == 0)
        return OBSTACLE_OTHER_PODS;
    if (nearest) {
        append_lack(survey, nearest, miss);
        append_domain(locality, cluster_node(survey->cluster, nearest->nodes.items[0]), miss);
        append_nodes(survey, nearest, miss);
    }
    return has_enough(survey, groups->levels.items[0].groups.items[0], false)
               ? OBSTACLE_FRAGMENTATION
               : OBSTACLE_NO_ROOM;
}

enum obstacle near_miss_find(struct engine *engine, struct crew *crew, struct text *miss)
{
    struct search search;
    struct node_groups groups;
    struct survey survey;

    search_begin(&search, engine, crew, NULL);
    node_groups_build(&groups, &search);
    survey_begin(&survey, engine, crew);

    enum obstacle obstacle = judge(&survey, &groups, crew->locality, miss);

    survey_end(&survey);
    node_groups_free(&groups);
    search_end(&search);
    return obstacle;
}
