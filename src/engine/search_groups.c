/* Tries a crew in groups of nodes, tightest first. */
#include "engine/node_groups.h"

struct group_list {
    struct node_group **items;
    size_t count;
    size_t capacity;
};

static enum fit try_groups(struct search *search, struct node_group *const *groups, size_t count)
{
    bitmap_reset(&search->bounds, search->engine->world.cluster.width);
    for (size_t i = 0; i < count; i++)
        node_group_mark(groups[i], &search->bounds);
    return search_within(search, &search->bounds);
}

/* Spilling */

static bool lies_within(const struct node_group *group, const struct node_group *ancestor)
{
    while (group && group != ancestor)
        group = group->parent;
    return group != NULL;
}

static int compare_for_spilling(const void *first, const void *second)
{
    const struct node_group *a = *(const struct node_group *const *)first;
    const struct node_group *b = *(const struct node_group *const *)second;
    int order = COMPARE(b->residents > 0, a->residents > 0);

    if (!order)
        order = COMPARE(b->parent->chosen, a->parent->chosen);
    if (!order)
        order = COMPARE(b->capacity, a->capacity);
    return order ? order : COMPARE(a->position, b->position);
}

/* Orders the groups so that the fewest that have room for `wanted` come first, and says how many
 * those are. The last of them is the smallest that will do, which leaves large domains whole. */
static size_t choose_fewest(struct group_list *list, size_t wanted)
{
    size_t count = 0;

    vector_sort(list, compare_for_spilling);
    for (; count < list->count && (wanted || list->items[count]->residents); count++) {
        struct node_group **next = &list->items[count];

        for (size_t i = count + 1; !(*next)->residents && i < list->count; i++) {
            struct node_group *smaller = list->items[i];

            if (!smaller->parent->chosen || smaller->capacity < wanted)
                break;
            if (smaller->capacity < (*next)->capacity) {
                list->items[i] = *next;
                *next = smaller;
            }
        }
        wanted -= MIN(wanted, (*next)->capacity);
    }
    for (size_t i = 0; i < list->count; i++)
        list->items[i]->chosen = i < count;
    return count;
}

/* Lists the finest groups within this one, and returns how many of the first should be enough. */
static size_t plan_spill(const struct node_groups *groups, size_t level, struct node_group *group,
                         struct group_list *out)
{
    size_t enough = 0;

    group->chosen = true;
    while (++level < groups->levels.count) {
        out->count = 0;
        VECTOR_EACH (finer, &groups->levels.items[level].groups) {
            if (lies_within(*finer, group))
                vector_push(out, *finer);
        }
        enough = choose_fewest(out, groups->lead->count);
    }
    return enough;
}

/* Places the crew within the group, in as few of its finest domains as can be found. */
static enum fit spill(struct search *search, const struct node_groups *groups, size_t level,
                      struct node_group *group)
{
    struct group_list finest = {0};
    size_t count = plan_spill(groups, level, group, &finest);
    enum fit fit = count ? try_groups(search, finest.items, count) : FIT_NO;

    /* Counting room can't foresee every rule, so more domains may be needed, if any will do. */
    if (fit != FIT_YES && (fit = try_groups(search, &group, 1)) == FIT_YES &&
        count < finest.count) {
        search_undo(search);
        fit = FIT_NO;
        for (size_t more = 1; fit != FIT_YES && count < finest.count; more += more / 2 + 1) {
            count = MIN(count + more, finest.count);
            fit = try_groups(search, finest.items, count);
        }
        if (fit != FIT_YES)
            fit = try_groups(search, &group, 1);
    }
    vector_free(&finest);
    return fit;
}

/* Choosing a group */

static enum fit search_tightest(struct search *search, const struct node_groups *groups)
{
    enum fit best = FIT_NO;

    for (size_t level = groups->levels.count; level-- > groups->required_level;) {
        bool required = level == groups->required_level;

        VECTOR_EACH (item, &groups->levels.items[level].groups) {
            struct node_group *group = *item;

            if (!group->allowed || group->capacity < groups->lead->mandatory ||
                (!required && group->residents < groups->residents))
                continue;

            enum fit fit = spill(search, groups, level, group);

            if (fit == FIT_YES)
                return FIT_YES;
            if (required)
                best = MAX(best, fit);
        }
    }
    return best;
}

/* A preference is no reason to clear more, so only the required level counts here. */
static enum fit search_cheapest(struct search *search, const struct node_groups *groups)
{
    struct clearer *clearer = search->clearing.clearer;
    struct node_group *cheapest = NULL;
    struct cost lowest = {0};

    VECTOR_EACH (group, &groups->levels.items[groups->required_level].groups) {
        if (!(*group)->allowed || try_groups(search, group, 1) != FIT_YES)
            continue;

        struct cost cost = clearer->total(clearer);

        search_undo(search);
        if (!cheapest || cost_compare(&cost, &lowest) < 0) {
            cheapest = *group;
            lowest = cost;
        }
    }
    return cheapest ? try_groups(search, &cheapest, 1) : FIT_NO;
}

enum fit search_run(struct search *search)
{
    bool clearing = search->clearing.clearer != NULL;
    struct node_groups groups;

    if (!search->crew->locality)
        return search_within(search, NULL);
    if (!clearing && !search_may_fit(search, NULL))
        return FIT_NO;
    node_groups_build(&groups, search);

    enum fit fit = clearing ? search_cheapest(search, &groups) : search_tightest(search, &groups);

    node_groups_free(&groups);
    return fit;
}
