/* Dominant-resource fairness, with guarantees, deserved amounts and weights. */
#include "engine/job.h"
#include "engine/order.h"

/* Pod slots only break ties, so that pods which ask for nothing still take turns. */
#define WEIGHT_OF_A_POD 1e-9

static double share_of_pool(const struct tally_entry *used, const struct pool *pool)
{
    if (used->name == RESOURCE_PODS)
        return (double)narrow_amount(used->value) * WEIGHT_OF_A_POD;

    wide_amount total = tally_get(&pool->allocatable, used->name);

    return total > 0 ? (double)narrow_amount(used->value) / (double)narrow_amount(total) : 0;
}

/* The greatest ratio of usage to what is due; the pool stands in where nothing is. */
static double level(const struct tally *usage, const struct resources *due, const struct pool *pool)
{
    double highest = 0;

    VECTOR_EACH (used, usage) {
        int64_t amount = resources_get(due, used->name);
        double ratio = amount ? (double)narrow_amount(used->value) / (double)amount
                              : share_of_pool(used, pool);

        highest = MAX(highest, ratio);
    }
    return highest;
}

static bool any_positive(const struct resources *resources)
{
    VECTOR_EACH (amount, resources) {
        if (amount->value)
            return true;
    }
    return false;
}

static bool is_short_of_guarantee(const struct queue *queue)
{
    VECTOR_EACH (amount, &queue->settings.guaranteed) {
        if (amount->value && tally_get(&queue->quota.account.used, amount->name) >= amount->value)
            return false;
    }
    return any_positive(&queue->settings.guaranteed);
}

double stake_share(const struct stake *stake, const struct pool *pool)
{
    static const struct resources nothing;
    const struct queue_settings *settings = &stake->queue->settings;
    const struct tally *usage =
        stake->pool == WHOLE_CLUSTER ? &stake->queue->quota.account.used : &stake->usage;

    if (stake->job)
        return level(&stake->job->payer.own.used, &nothing, pool);
    if (is_short_of_guarantee(stake->queue))
        return level(usage, &settings->guaranteed, pool) - 1;
    if (any_positive(&settings->deserved))
        return level(usage, &settings->deserved, pool);
    /* A queue that deserves nothing borrows from its first pod on. */
    return 1 + level(usage, &nothing, pool) / (double)MAX(settings->weight, 1);
}
