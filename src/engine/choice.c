/* The next lane, from the order's trees.
 *
 * It is always the first in its own pool, which keeps each pool's shares. But quota is wanted from
 * all pools, so a lane gives way to one that is ahead of it under the same cap, by having that
 * one's pool served instead. Whoever is served is placed or falls asleep, so no pool stands idle.
 */
#include "engine/lane.h"

static struct lane *first_lane(const struct stake *stake)
{
    for (;;) {
        struct turn *turn = CONTAINER_OF(heap_top(&stake->children), struct turn, entry);

        if (turn->lane)
            return turn->lane;
        stake = CONTAINER_OF(turn, struct stake, turn);
    }
}

static bool is_under_a_cap(const struct queue *queue)
{
    while (queue && !queue_has_cap(queue))
        queue = queue->parent;
    return queue != NULL;
}

enum kin {
    SAME_CAP,
    SAME_LEAF, /* and the same cap */
};

/* The nearest of the lane's kin that is ahead of it in a pool not yet seen, or NULL. */
static const struct lane *find_lane_ahead(const struct lane *lane, enum kin kin, const bool *seen)
{
    const struct stake *stake = lane->cluster_turn.parent;
    const struct queue *leaf = stake->queue;

    for (; stake && is_under_a_cap(stake->queue); stake = stake->turn.parent) {
        if (kin == SAME_LEAF && stake->queue != leaf)
            break;

        const struct lane *first = first_lane(stake);

        if (!seen[first->reach->pool])
            return first;
    }
    return NULL;
}

/* Ends at a lane that has no kin ahead of it, or where lanes would give way in a circle. */
static struct lane *give_way(const struct queue *root, const struct lane *ahead, enum kin kin)
{
    bool seen[MOST_POOLS] = {0};
    struct lane *lane;

    do {
        seen[ahead->reach->pool] = true;
        lane = first_lane(root->stakes.items[ahead->reach->pool]);
        ahead = find_lane_ahead(lane, kin, seen);
    } while (ahead);
    return lane;
}

struct lane *choose_uncontested_lane(const struct queue *root)
{
    const struct stake *only = NULL;

    VECTOR_EACH (stake, &root->stakes) {
        if (!*stake || (*stake)->pool == WHOLE_CLUSTER || !heap_top(&(*stake)->children))
            continue;
        if (only)
            return NULL;
        only = *stake;
    }
    return only ? first_lane(only) : NULL;
}

struct lane *choose_lane(const struct queue *root)
{
    struct lane *first = first_lane(root->stakes.items[WHOLE_CLUSTER]);
    struct lane *lane = give_way(root, first, SAME_CAP);

    /* A circle is broken between queues, where it can be, and not within one. */
    return lane == first ? lane : give_way(root, lane, SAME_LEAF);
}
