#include "engine/toll.h"

/* kube-scheduler's criteria, in its order, with reluctance and drivers worked in. */
enum cost_part {
    BROKEN_BUDGETS,
    RELUCTANT_VICTIMS,
    TOP_PRIORITY,
    DRIVERS,
    SUM_OF_PRIORITIES,
    VICTIM_COUNT,
    AGE_OF_TOP,
};

_Static_assert(AGE_OF_TOP + 1 == COST_PARTS, "a cost has room for every criterion");

void toll_init(struct toll *toll, struct bid *bid)
{
    *toll = (struct toll){.bid = bid};
    allowances_init(&toll->allowances, bid->engine, &bid->arena);
}

void toll_free(struct toll *toll)
{
    allowances_free(&toll->allowances);
    vector_free(&toll->victims);
    map_free(&toll->strengths);
}

/* Gangs */

/* How many members a gang can lose and keep its minimum; may be negative. */
struct strength {
    int64_t in_all;
    int64_t *by_role;
    bool has_driver;
};

static struct strength *strength_of(struct toll *toll, const struct gang *gang)
{
    struct strength *strength = map_get(&toll->strengths, gang);

    if (strength)
        return strength;
    strength = arena_new(&toll->bid->arena, struct strength);
    strength->by_role = arena_alloc(&toll->bid->arena, gang->roles.count, sizeof(int64_t));
    strength->in_all = -gang->rules->minimum;
    for (size_t role = 0; role < gang->rules->roles.count; role++)
        strength->by_role[role] = -gang->rules->roles.items[role].minimum;
    LIST_EACH (task, &gang->members, struct task, in_gang) {
        bool counts = task_is_staying(task) || task->pod->phase == POD_SUCCEEDED;

        strength->in_all += counts;
        strength->by_role[gang_role_of(gang, task)] += counts;
        strength->has_driver |= task_is_staying(task) && task->pod->is_driver;
    }
    map_put(&toll->strengths, gang, strength);
    return strength;
}

/* Members that were declared beforehand are replaced one by one, as Spark's executors are. */
static bool has_a_minimum(const struct gang *gang)
{
    return gang && gang->rules && !gang_declares_members(gang) && !gang->timed_out;
}

static bool takes_its_gang(struct toll *toll, const struct task *task)
{
    const struct gang *gang = task->gang;

    if (!has_a_minimum(gang))
        return gang && task->pod->is_driver;

    const struct strength *strength = strength_of(toll, gang);

    return gang->rules->evicted_whole || task->pod->is_driver || strength->in_all <= 0 ||
           strength->by_role[gang_role_of(gang, task)] <= 0;
}

static bool takes_its_job(struct toll *toll, const struct task *task)
{
    if (!task->job || !job_is_declared(task->job))
        return false;
    return task->pod->is_driver || (has_a_minimum(task->gang) && takes_its_gang(toll, task) &&
                                    strength_of(toll, task->gang)->has_driver);
}

bool toll_takes_others(struct toll *toll, const struct task *task)
{
    toll_count(toll);
    return takes_its_job(toll, task) || takes_its_gang(toll, task);
}

/* Following the transaction */

/* Counts the task as gone, or with -1 as back. True if it breaks a budget. */
static bool count_victim(struct toll *toll, const struct task *task, int count)
{
    if (has_a_minimum(task->gang)) {
        struct strength *strength = strength_of(toll, task->gang);

        strength->in_all -= count;
        strength->by_role[gang_role_of(task->gang, task)] -= count;
    }
    return allowances_spend(&toll->allowances, task->pod, count);
}

size_t toll_count(struct toll *toll)
{
    const struct txn *txn = &toll->bid->engine->txn;

    while (toll->victims.count) {
        const struct victim *last = &toll->victims.items[toll->victims.count - 1];

        if (last->entry < txn->log.count &&
            txn->log.items[last->entry].allocation == &last->task->allocation)
            break;
        count_victim(toll, last->task, -1);
        toll->victims.count--;
    }
    return toll->victims.count;
}

/* Taking */

static bool would_break_guarantee(const struct bid *bid, const struct task *task)
{
    if (!task->job)
        return false;

    const struct queue *shared = common_ancestor(bid->job->queue, task->job->queue);

    for (const struct queue *queue = task->job->queue; queue != shared; queue = queue->parent) {
        VECTOR_EACH (least, &queue->settings.guaranteed) {
            wide_amount above = tally_get(&queue->quota.account.used, least->name) - least->value;

            if (above >= 0 && above < resources_get(&task->pod->shape->request, least->name))
                return true;
        }
    }
    return false;
}

struct bundle {
    struct victim *items;
    size_t count;
    size_t capacity;
};

/* False if the task is immune. One on an unknown node frees nothing, and is left be. */
static bool add_to_bundle(struct toll *toll, struct bundle *bundle, struct task *task,
                          const struct task *head)
{
    struct victim victim = {task, head, .node = allocation_node(&task->allocation)};

    if (victim.node == NO_NODE || !task_is_staying(task) || (bundle->count && task == head))
        return true;
    if (bid_judge(toll->bid, task, head, &victim.ground))
        return false;
    vector_push(bundle, victim);
    return true;
}

/* All are judged before any goes, so a gang may take its queue from above its due to below. */
static bool gather(struct toll *toll, struct bundle *bundle, struct task *head)
{
    bool possible = true;

    if (!add_to_bundle(toll, bundle, head, head) || !bundle->count)
        return false;
    if (takes_its_job(toll, head)) {
        LIST_EACH (task, &head->job->tasks, struct task, in_job)
            possible = possible && add_to_bundle(toll, bundle, task, head);
    } else if (takes_its_gang(toll, head)) {
        LIST_EACH (task, &head->gang->members, struct task, in_gang)
            possible = possible && add_to_bundle(toll, bundle, task, head);
    }
    toll->met_immune_member |= !possible;
    return possible;
}

static bool remove_victim(struct toll *toll, struct victim victim)
{
    struct engine *engine = toll->bid->engine;

    if (would_break_guarantee(toll->bid, victim.task)) {
        toll->met_guarantee = true;
        return false;
    }
    victim.breaks_budget = count_victim(toll, victim.task, 1);
    victim.entry = txn_mark(&engine->txn);
    vector_push(&toll->victims, victim);
    txn_remove(&engine->txn, &victim.task->allocation);

    bool forbidden = victim.breaks_budget && engine->policy->preemption.strict_budgets;

    toll->met_budget |= forbidden;
    return !forbidden;
}

bool toll_take(struct toll *toll, struct task *task)
{
    struct txn *txn = &toll->bid->engine->txn;
    size_t mark = txn_mark(txn);
    struct bundle bundle = {0};

    toll_count(toll);

    bool taken = gather(toll, &bundle, task);

    VECTOR_EACH (victim, &bundle)
        taken = taken && remove_victim(toll, *victim);
    if (!taken)
        txn_undo(txn, mark);
    vector_free(&bundle);
    return taken;
}

/* Shifted to be positive, so that one more victim always costs more. */
static double price_of(int32_t priority)
{
    return (double)priority - INT32_MIN;
}

struct cost toll_least_cost(int32_t priority)
{
    return (struct cost){{[TOP_PRIORITY] = price_of(priority)}};
}

struct cost toll_least_cost_of(size_t count, int32_t top, int64_t sum, millis started)
{
    return (struct cost){{[TOP_PRIORITY] = price_of(top),
                          [SUM_OF_PRIORITIES] = (double)sum + (double)count * price_of(0),
                          [VICTIM_COUNT] = (double)count,
                          [AGE_OF_TOP] = -(double)started}};
}

struct cost toll_cost(const struct toll *toll, size_t from, size_t to)
{
    struct cost cost = {0};
    double *parts = cost.parts;

    for (size_t i = from; i < to; i++) {
        const struct victim *victim = &toll->victims.items[i];
        const struct task *task = victim->task;
        double priority = price_of(victim_priority(task));
        double age = -(double)task_started(task);

        parts[BROKEN_BUDGETS] += victim->breaks_budget;
        parts[RELUCTANT_VICTIMS] += victim_consent(toll->bid->engine, task) == CONSENT_RELUCTANT;
        parts[DRIVERS] += task->pod->is_driver;
        parts[SUM_OF_PRIORITIES] += priority;
        parts[VICTIM_COUNT]++;
        if (i == from || priority > parts[TOP_PRIORITY] ||
            (priority == parts[TOP_PRIORITY] && age > parts[AGE_OF_TOP])) {
            parts[TOP_PRIORITY] = priority;
            parts[AGE_OF_TOP] = age;
        }
    }
    return cost;
}
