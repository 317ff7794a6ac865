#include "engine/crew.h"
#include "engine/state.h"

/* Pools follow the leaving of pods, and small changes of size, no more often than this. */
#define TIDY_INTERVAL SECONDS(2)

/* Turns */

static bool turn_before(const struct heap_entry *first, const struct heap_entry *second)
{
    const struct turn_key *a = &CONTAINER_OF(first, struct turn, entry)->key;
    const struct turn_key *b = &CONTAINER_OF(second, struct turn, entry)->key;

    for (size_t i = 0; i < ARRAY_LEN(a->parts); i++) {
        if (a->parts[i] != b->parts[i])
            return a->parts[i] < b->parts[i];
    }
    if (a->job_created != b->job_created)
        return a->job_created < b->job_created;
    if (a->job_sequence != b->job_sequence)
        return a->job_sequence < b->job_sequence;
    return a->created != b->created ? a->created < b->created : a->sequence < b->sequence;
}

static struct list *changes_for(struct order *order, const struct turn *turn)
{
    return turn->of_cluster ? &order->changed_in_cluster : &order->changed;
}

static void note_change(struct order *order, struct turn *turn)
{
    if (!list_holds(changes_for(order, turn), &turn->changed))
        list_append(changes_for(order, turn), &turn->changed);
}

static void detach(struct order *order, struct turn *turn)
{
    if (!turn->parent)
        return;
    heap_remove(&turn->parent->children, &turn->entry);
    note_change(order, &turn->parent->turn);
    turn->parent = NULL;
}

/* Its key may have changed since it was last attached. */
static void attach(struct order *order, struct turn *turn, struct stake *parent)
{
    if (turn->parent == parent) {
        heap_update(&parent->children, &turn->entry);
    } else {
        detach(order, turn);
        turn->parent = parent;
        heap_push(&parent->children, &turn->entry);
    }
    note_change(order, &parent->turn);
}

/* The queue is the one whose settings order this turn among its siblings. */
static void set_parts(struct turn *turn, const struct queue *queue, double share)
{
    double *parts = turn->key.parts;
    bool share_first = queue->settings.share_before_priority;

    parts[0] = !turn->repair;
    parts[share_first ? 2 : 1] = -(double)turn->priority;
    parts[share_first ? 3 : 2] = (double)turn->due;
    parts[share_first ? 1 : 3] = share;
}

/* Stakes */

static struct stake *stake_in(struct queue *queue, struct job *job, size_t pool)
{
    struct stakes *stakes = job ? &job->stakes : &queue->stakes;

    while (stakes->count <= pool)
        vector_push(stakes, NULL);
    if (!stakes->items[pool]) {
        stakes->items[pool] = xcalloc(1, sizeof(struct stake));
        *stakes->items[pool] = (struct stake){.turn.of_cluster = pool == WHOLE_CLUSTER,
                                              .children.before = turn_before,
                                              .queue = queue,
                                              .job = job,
                                              .pool = pool};
    }
    return stakes->items[pool];
}

void order_drop_stakes(struct order *order, struct stakes *stakes)
{
    VECTOR_EACH (slot, stakes) {
        struct stake *stake = *slot;

        if (!stake)
            continue;
        /* Stakes that have emptied leave their parents only when changes are worked in. */
        while (heap_top(&stake->children))
            detach(order, CONTAINER_OF(heap_top(&stake->children), struct turn, entry));
        detach(order, &stake->turn);
        list_discard(changes_for(order, &stake->turn), &stake->turn.changed);
        heap_free(&stake->children);
        tally_free(&stake->usage);
        free(stake);
    }
    vector_free(stakes);
}

static void update_stake(struct order *order, struct stake *stake)
{
    struct turn *turn = &stake->turn;
    struct queue *queue = stake->queue;
    struct queue *above = stake->job ? queue : queue->parent;

    if (!above || !heap_top(&stake->children)) {
        detach(order, turn);
        return;
    }

    const struct turn *first = CONTAINER_OF(heap_top(&stake->children), struct turn, entry);

    turn->key = first->key;
    turn->repair = first->repair;
    turn->priority = first->priority;
    turn->due = stake->job ? first->due : 0;
    if (!stake->job)
        turn->priority = queue->settings.priority_offset +
                         (queue->settings.priority_fence ? 0 : first->priority);
    set_parts(turn, above, stake_share(stake, &order->pools.list.items[stake->pool]));
    attach(order, turn, stake_in(above, NULL, stake->pool));
}

static void note_stakes(struct order *order, const struct stakes *stakes)
{
    VECTOR_EACH (stake, stakes) {
        if (*stake && (*stake)->turn.parent)
            note_change(order, &(*stake)->turn);
    }
}

static void count_usage(struct order *order, const struct allocation *allocation, size_t pool,
                        int sign)
{
    const struct job *job = allocation_task(allocation)->job;

    if (!job)
        return;
    note_stakes(order, &job->stakes);
    for (struct queue *queue = job->queue; queue->parent; queue = queue->parent) {
        if (pool != NO_POOL)
            tally_add(&stake_in(queue, NULL, pool)->usage, &allocation->pod->shape->request, sign);
        note_stakes(order, &queue->stakes);
    }
}

static void allocation_added(void *context, const struct allocation *allocation)
{
    struct order *order = context;

    count_usage(order, allocation, pool_of_node(&order->pools, allocation_node(allocation)), 1);
}

static void allocation_removed(void *context, const struct allocation *allocation)
{
    struct order *order = context;

    count_usage(order, allocation, pool_of_node(&order->pools, allocation_node(allocation)), -1);
}

/* Lanes */

void order_note_lane(struct order *order, struct lane *lane)
{
    lane->turn.lane = lane->cluster_turn.lane = lane;
    lane->cluster_turn.of_cluster = true;
    note_change(order, &lane->turn);
    note_change(order, &lane->cluster_turn);
}

void order_drop_lane(struct order *order, struct lane *lane)
{
    detach(order, &lane->turn);
    detach(order, &lane->cluster_turn);
    list_discard(&order->changed, &lane->turn.changed);
    list_discard(&order->changed_in_cluster, &lane->cluster_turn.changed);
    pools_release(&order->pools, lane->reach);
}

/* A gang contends where its GPUs are, if it has any. */
static const struct task *example_of(const struct unit *unit)
{
    if (!unit->of_gang)
        return unit_task(unit);

    const struct crew *crew = unit_gang(unit)->crew;

    VECTOR_EACH (kind, &crew->kinds) {
        if (shape_wants_gpus(kind->example->pod->shape))
            return kind->example;
    }
    return crew->kinds.items[0].example;
}

static void find_reach(struct engine *engine, struct lane *lane)
{
    struct pod_reach *old = lane->reach;

    if (!lane_competes(lane) || (old && !lane_first(lane)->of_gang))
        return;

    const struct task *example = example_of(lane_first(lane));

    lane->reach = pools_acquire(&engine->order.pools, &engine->world.cluster, example->pod->shape,
                                example->pipeline);
    pools_release(&engine->order.pools, old);
}

static void update_lane_turn(struct order *order, struct turn *turn, size_t pool)
{
    const struct unit *unit = lane_first(turn->lane);
    struct job *job = unit_job(unit);
    const struct queue_settings *settings = &job->queue->settings;
    bool fair = settings->job_order == JOBS_FAIR;

    turn->repair = unit->repair;
    turn->priority = unit->priority;
    turn->due = unit->due;
    turn->key = (struct turn_key){
        {0}, unit->job_created, unit->job_sequence, unit->created, unit->sequence};
    /* First come, first served, with priorities left aside: age stands in for the share. */
    set_parts(turn, job->queue,
              !fair && settings->share_before_priority ? (double)unit->job_created : 0);
    attach(order, turn, stake_in(job->queue, fair ? job : NULL, pool));
}

static void work_in(struct order *order, struct list *changes)
{
    while (changes->count) {
        struct turn *turn = LIST_FIRST_ITEM(changes, struct turn, changed);

        list_remove(changes, &turn->changed);
        if (!turn->lane)
            update_stake(order, CONTAINER_OF(turn, struct stake, turn));
        else if (!lane_competes(turn->lane))
            detach(order, turn);
        else
            update_lane_turn(order, turn,
                             turn->of_cluster ? WHOLE_CLUSTER : turn->lane->reach->pool);
    }
}

/* Pools */

static void drop_all_stakes(struct engine *engine)
{
    LIST_EACH (job, &engine->jobs.all, struct job, link)
        order_drop_stakes(&engine->order, &job->stakes);
    LIST_EACH (queue, &engine->queues.all, struct queue, link)
        order_drop_stakes(&engine->order, &queue->stakes);
}

static void rebuild(struct engine *engine, bool exactly)
{
    struct order *order = &engine->order;
    const struct cluster *cluster = &engine->world.cluster;
    struct node_pools before;
    bool renewed = pools_rebuild(&order->pools, cluster, exactly, &before);

    if (order->usage_stale) {
        drop_all_stakes(engine);
        vector_free(&before);
        order->usage_stale = false;
    }
    BITMAP_EACH (node, &cluster->present) {
        size_t from = node_pools_get(&before, node);
        size_t to = pool_of_node(&order->pools, node);

        if (from == to)
            continue;
        LIST_EACH (allocation, &cluster->sites[node]->allocations, struct allocation, on_site) {
            count_usage(order, allocation, from, -1);
            count_usage(order, allocation, to, 1);
        }
    }
    vector_free(&before);
    if (!renewed)
        return;
    LIST_EACH (lane, &engine->lanes.by_state[LANE_AWAKE], struct lane, in_state)
        order_note_lane(order, lane);
    LIST_EACH (lane, &engine->lanes.contenders, struct lane, as_contender)
        order_note_lane(order, lane);
}

/* No lane is ever chosen by a division that is older than the nodes. */
static void review_pools(struct engine *engine)
{
    struct order *order = &engine->order;
    struct pools *pools = &order->pools;
    millis due = order->tidied_at + TIDY_INTERVAL;

    if (!pools->list.count || (pools_are_untidy(pools) && engine->now >= due)) {
        order->tidied_at = engine->now;
        timer_cancel(&engine->timers, &order->tidy);
        pools_trim(pools);
        engine->trim_due = true; /* a reach may have been the last to use its example */
        rebuild(engine, true);
    } else if (order->usage_stale || (pools->stale && lanes_compete(&engine->lanes))) {
        rebuild(engine, order->usage_stale);
    }
    if (pools_are_untidy(pools) && !timer_is_set(&order->tidy))
        timer_set(&engine->timers, &order->tidy, order->tidied_at + TIDY_INTERVAL,
                  timer_only_wakes);
}

static void node_changed(void *order, const struct site *site)
{
    pools_note_node(&((struct order *)order)->pools, site->index);
}

/* The interface */

void order_init(struct engine *engine)
{
    struct observer observer = {allocation_added, allocation_removed, node_changed, node_changed,
                                &engine->order};

    vector_push(&engine->world.cluster.observers, observer);
}

void order_clear(struct engine *engine)
{
    drop_all_stakes(engine);
    pools_clear(&engine->order.pools);
    timer_cancel(&engine->timers, &engine->order.tidy);
}

struct unit *order_next(struct engine *engine)
{
    struct order *order = &engine->order;

    LIST_EACH (turn, &order->changed, struct turn, changed) {
        if (turn->lane)
            find_reach(engine, turn->lane);
    }
    review_pools(engine);
    work_in(order, &order->changed);
    if (!lanes_compete(&engine->lanes))
        return NULL;

    const struct lane *lane = choose_uncontested_lane(engine->queues.root);

    if (lane)
        return lane_first(lane);
    work_in(order, &order->changed_in_cluster);
    return lane_first(choose_lane(engine->queues.root));
}
