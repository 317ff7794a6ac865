#include "engine/price_floor.h"

/* What any set of victims has, if their top priority is as low as it can be. */
struct least {
    size_t top_begins; /* the position of the first spoil of that priority */
    size_t top_ends;
    size_t count;
    size_t count_at_top;
};

static int64_t amount_of(const struct spoil *spoil, atom resource)
{
    return spoil->is_leaving ? 0 : resources_get(&spoil->shape->request, resource);
}

static wide_amount lacking_on(const struct cluster *cluster, const struct amount *asked, int node)
{
    const struct column *column = cluster_column(cluster, asked->name);

    return (wide_amount)asked->value - (column ? column->room[node] : 0);
}

/* How many of the first free enough; more than there are if they can't. */
static size_t count_enough(const struct node_spoils *spoils, atom resource, wide_amount lacking)
{
    size_t count = 0;

    for (; lacking > 0 && count < spoils->pods.count; count++)
        lacking -= amount_of(&spoils->pods.items[count], resource);
    return count + (lacking > 0);
}

static size_t divide_up(wide_amount lacking, int64_t each)
{
    return lacking > 0 ? (size_t)((narrow_amount(lacking) - 1) / each) + 1 : 0;
}

static void count_victims(const struct node_spoils *spoils, atom resource, wide_amount lacking,
                          struct least *least)
{
    wide_amount left_to_top = lacking;
    int64_t largest = 1;
    int64_t largest_at_top = 1;

    for (size_t i = 0; i < least->top_ends; i++) {
        int64_t amount = amount_of(&spoils->pods.items[i], resource);

        largest = MAX(largest, amount);
        if (i < least->top_begins)
            left_to_top -= amount;
        else
            largest_at_top = MAX(largest_at_top, amount);
    }
    least->count_at_top = MAX(least->count_at_top, divide_up(left_to_top, largest_at_top));
    least->count = MAX(least->count, MAX(least->count_at_top, divide_up(lacking, largest)));
}

static struct least span_of_top(const struct node_spoils *spoils, size_t last_needed)
{
    const struct spoil *pods = spoils->pods.items;
    struct least least = {.top_begins = last_needed, .top_ends = last_needed};

    while (least.top_begins && pods[least.top_begins - 1].priority == pods[last_needed].priority)
        least.top_begins--;
    while (least.top_ends < spoils->pods.count &&
           pods[least.top_ends].priority == pods[last_needed].priority)
        least.top_ends++;
    return least;
}

/* The youngest of the top priority, and the lowest of the rest. */
static struct cost cost_of(const struct node_spoils *spoils, const struct least *least)
{
    const struct spoil *oldest = &spoils->pods.items[least->top_begins + least->count_at_top - 1];
    int64_t sum = (int64_t)least->count_at_top * oldest->priority;

    for (size_t i = 0; i < least->count - least->count_at_top; i++)
        sum += spoils->pods.items[i].priority;
    return toll_least_cost_of(least->count, oldest->priority, sum, oldest->started);
}

/* A gang's earlier members may have lowered the price, and a reclaim is not bound by priority. */
static bool has_a_floor(const struct toll *toll, const struct task *member)
{
    const struct bid *bid = toll->bid;

    return !bid->reclaims && bid->crew->members.count == 1 &&
           placer_pipeline(&bid->engine->placer, member->pod->shape, member->pipeline)
               ->checks_all_resources;
}

bool price_floor_find(const struct toll *toll, const struct task *member, int node,
                      struct quote *out)
{
    const struct engine *engine = toll->bid->engine;
    const struct cluster *cluster = &engine->world.cluster;
    const struct node_spoils *spoils = &engine->preemption.spoils.by_node.items[node];
    const struct resources *request = &member->pod->shape->request;
    size_t enough = 0;

    if (!has_a_floor(toll, member))
        return false;
    VECTOR_EACH (asked, request) {
        size_t count = count_enough(spoils, asked->name, lacking_on(cluster, asked, node));

        enough = MAX(enough, count);
    }
    if (!enough)
        return false;
    if (enough > spoils->pods.count ||
        spoils->pods.items[enough - 1].priority >= toll->bid->unit->priority) {
        *out = (struct quote){.clearable = false};
        return true;
    }

    struct least least = span_of_top(spoils, enough - 1);

    if (spoils->pods.items[enough - 1].priority == INT32_MIN)
        return false; /* leavers, who have no age, stand among them */
    VECTOR_EACH (asked, request) {
        wide_amount lacking = lacking_on(cluster, asked, node);

        if (lacking > 0)
            count_victims(spoils, asked->name, lacking, &least);
    }
    *out = (struct quote){true, cost_of(spoils, &least)};
    return true;
}
