#include "engine/evictor.h"

#include "engine/price_floor.h"
#include "engine/quota.h"
#include "plugins/census.h"

/* A pod that may be evicted, with what makes it a worse choice, the weightiest first. */
struct candidate {
    struct task *task;
    bool is_wanted; /* the member needs it as a neighbour */
    bool breaks_budget;
    bool is_reluctant;
    bool is_driver;
    int32_t priority;
    bool takes_others;
    millis started;
    double use; /* how much it frees of what the member lacks */
};

/* One member, and the node to be cleared for it. */
struct attempt {
    struct evictor *evictor;
    struct engine *engine;
    struct request request;
    int node;
    bool needs_resources; /* it can't fit while a resource is short */
    size_t mark;
    size_t first_victim;
    bool went_astray; /* a candidate was refused, or took others along after all */
};

/* Candidates */

static int compare_importance(const void *first, const void *second)
{
    const struct candidate *a = first;
    const struct candidate *b = second;
    int orders[] = {
        COMPARE(a->is_wanted, b->is_wanted),       COMPARE(a->breaks_budget, b->breaks_budget),
        COMPARE(a->is_reluctant, b->is_reluctant), COMPARE(a->is_driver, b->is_driver),
        COMPARE(a->priority, b->priority),         COMPARE(a->takes_others, b->takes_others),
        COMPARE(b->started, a->started),
    };

    for (size_t i = 0; i < ARRAY_LEN(orders); i++) {
        if (orders[i])
            return orders[i];
    }
    return COMPARE(b->task->unit.sequence, a->task->unit.sequence);
}

static int compare_use(const void *first, const void *second)
{
    const struct candidate *a = first;
    const struct candidate *b = second;

    return a->use != b->use ? COMPARE(b->use, a->use) : compare_importance(first, second);
}

static void offer(struct toll *toll, struct task *task, struct candidates *out)
{
    enum ground ground;
    enum immunity immunity = bid_judge(toll->bid, task, task, &ground);

    if (immunity == IMMUNE_AS_KIN && victim_priority(task) < toll->bid->unit->priority)
        toll->bid->own_obstacles++;
    if (immunity)
        return;

    struct candidate candidate = {
        .task = task,
        .is_reluctant = victim_consent(toll->bid->engine, task) == CONSENT_RELUCTANT,
        .is_driver = task->pod->is_driver,
        .priority = victim_priority(task),
        .takes_others = toll_takes_others(toll, task),
        .started = task_started(task),
    };

    vector_push(out, candidate);
}

static bool is_wanted(const struct engine *engine, const struct pod *pod, const struct task *task)
{
    VECTOR_EACH (term, &pod->shape->affinity) {
        if (census_term_matches(engine->world.census, term, task->pod->identity))
            return true;
    }
    return false;
}

/* Sorts them, the least important first. As in kube-scheduler, what a budget allows goes to the
 * most important of the pods that it covers, and the rest count as breaking it. */
static void rank(struct toll *toll, const struct pod *pod, struct candidates *candidates)
{
    bool reordered = false;

    vector_sort(candidates, compare_importance);
    for (size_t i = candidates->count; i-- > 0;) {
        struct candidate *candidate = &candidates->items[i];

        candidate->breaks_budget = allowances_spend(&toll->allowances, candidate->task->pod, 1);
        candidate->is_wanted = is_wanted(toll->bid->engine, pod, candidate->task);
        reordered |= candidate->breaks_budget || candidate->is_wanted;
    }
    VECTOR_EACH (candidate, candidates)
        allowances_spend(&toll->allowances, candidate->task->pod, -1);
    if (reordered)
        vector_sort(candidates, compare_importance);
}

/* Room */

/* What the node has beyond what the member asks for; negative if it lacks some. */
static wide_amount slack(const struct attempt *attempt, const struct amount *asked)
{
    const struct column *column = cluster_column(&attempt->engine->world.cluster, asked->name);

    return (wide_amount)(column ? column->room[attempt->node] : 0) - asked->value;
}

/* Whether a resource would be short with the pod back on the node; it may be NULL. */
static bool lacks_room(const struct attempt *attempt, const struct pod *returning)
{
    VECTOR_EACH (asked, &attempt->request.pod->shape->request) {
        int64_t taken = returning ? resources_get(&returning->shape->request, asked->name) : 0;

        if (attempt->needs_resources && slack(attempt, asked) < taken)
            return true;
    }
    return false;
}

static bool member_fits(const struct attempt *attempt)
{
    struct placer *placer = &attempt->engine->placer;
    const struct request *request = &attempt->request;

    if (lacks_room(attempt, NULL))
        return false;
    if (placer_fits(placer, request, attempt->node))
        return true;
    if (placer_node_takes(placer, request->pod->shape, request->pipeline, attempt->node))
        attempt->evictor->toll->bid->own_obstacles++;
    return false;
}

/* Whether the candidates up to this priority together free what the member lacks. */
static bool frees_enough(const struct attempt *attempt, int32_t priority)
{
    VECTOR_EACH (asked, &attempt->request.pod->shape->request) {
        wide_amount lacking = attempt->needs_resources ? -slack(attempt, asked) : 0;

        VECTOR_EACH (candidate, &attempt->evictor->on_node) {
            if (lacking > 0 && candidate->priority <= priority)
                lacking -= resources_get(&candidate->task->pod->shape->request, asked->name);
        }
        if (lacking > 0)
            return false;
    }
    return true;
}

static void measure_use(const struct attempt *attempt, struct candidates *candidates)
{
    VECTOR_EACH (asked, &attempt->request.pod->shape->request) {
        wide_amount lacking = -slack(attempt, asked);

        for (size_t i = 0; lacking > 0 && i < candidates->count; i++) {
            struct candidate *candidate = &candidates->items[i];
            int64_t has = resources_get(&candidate->task->pod->shape->request, asked->name);

            candidate->use += (double)narrow_amount(MIN(has, lacking)) / (double)asked->value;
        }
    }
}

/* Choosing on one node */

static bool take(struct attempt *attempt, const struct candidate *candidate)
{
    struct toll *toll = attempt->evictor->toll;
    size_t position = toll_count(toll);

    if (!candidate->task->allocation.site)
        return false;
    if (!toll_take(toll, candidate->task)) {
        attempt->went_astray = true;
        return false;
    }
    toll->victims.items[position].breaks_budget |= candidate->breaks_budget;
    attempt->went_astray |= toll->victims.count > position + 1 && !candidate->takes_others;
    return true;
}

/* Starts again with all of these but the one at `skipped`. True if the member then fits. */
static bool take_only(struct attempt *attempt, const struct candidates *chosen, size_t skipped)
{
    txn_undo(&attempt->engine->txn, attempt->mark);
    for (size_t i = 0; i < chosen->count; i++) {
        if (i != skipped)
            take(attempt, &chosen->items[i]);
    }
    return member_fits(attempt);
}

/* Lets stay, the last taken first, each that the member can do without evicting. */
static void reprieve(struct attempt *attempt, struct candidates *chosen)
{
    for (size_t i = chosen->count - 1; i-- > 0;) {
        if (lacks_room(attempt, chosen->items[i].task->pod))
            continue;
        if (take_only(attempt, chosen, i)) {
            chosen->count--;
            memmove(&chosen->items[i], &chosen->items[i + 1],
                    (chosen->count - i) * sizeof(*chosen->items));
        } else {
            take_only(attempt, chosen, SIZE_MAX);
        }
    }
}

/* Takes candidates in their present order. If the member never fits, it takes none. */
static bool take_enough(struct attempt *attempt, struct candidates *chosen)
{
    chosen->count = 0;
    txn_undo(&attempt->engine->txn, attempt->mark);
    VECTOR_EACH (candidate, &attempt->evictor->on_node) {
        if (!take(attempt, candidate))
            continue;
        vector_push(chosen, *candidate);
        if (member_fits(attempt)) {
            reprieve(attempt, chosen);
            return true;
        }
    }
    txn_undo(&attempt->engine->txn, attempt->mark);
    return false;
}

static struct cost cost_so_far(const struct attempt *attempt)
{
    struct toll *toll = attempt->evictor->toll;

    return toll_cost(toll, attempt->first_victim, toll_count(toll));
}

/* Small pods may use up what a gang, a budget or a queue can spare, where one large pod would do.
 */
static bool choose(struct attempt *attempt)
{
    struct evictor *evictor = attempt->evictor;
    bool found = take_enough(attempt, &evictor->first_choice);

    if (!attempt->went_astray)
        return found;

    struct cost first_cost = cost_so_far(attempt);

    txn_undo(&attempt->engine->txn, attempt->mark);
    measure_use(attempt, &evictor->on_node);
    vector_sort(&evictor->on_node, compare_use);
    if (take_enough(attempt, &evictor->chosen)) {
        struct cost second_cost = cost_so_far(attempt);

        if (!found || cost_compare(&second_cost, &first_cost) < 0)
            return true;
    }
    return found && take_only(attempt, &evictor->first_choice, SIZE_MAX);
}

/* Lists the node's candidates too. */
static struct attempt begin_attempt(struct evictor *evictor, const struct task *member, int node)
{
    struct toll *toll = evictor->toll;
    struct engine *engine = toll->bid->engine;
    const struct pipeline *pipeline =
        placer_pipeline(&engine->placer, member->pod->shape, member->pipeline);

    evictor->on_node.count = 0;
    LIST_EACH (allocation, &engine->world.cluster.sites[node]->allocations, struct allocation,
               on_site)
        offer(toll, allocation_task(allocation), &evictor->on_node);
    return (struct attempt){
        .evictor = evictor,
        .engine = engine,
        .request = {member->pod, member->pipeline, NULL},
        .node = node,
        .needs_resources = pipeline->checks_all_resources,
        .mark = txn_mark(&engine->txn),
        .first_victim = toll_count(toll),
    };
}

static bool clear(struct clearer *clearer, const struct task *member, int node)
{
    struct evictor *evictor = (struct evictor *)clearer;

    if (bitmap_test(&evictor->toll->bid->reserved, node))
        return false;

    struct attempt attempt = begin_attempt(evictor, member, node);

    if (!frees_enough(&attempt, INT32_MAX))
        return false;
    rank(evictor->toll, member->pod, &evictor->on_node);
    return choose(&attempt);
}

/* Pricing a node */

/* Removes nobody. Without a floor, it only finds the lowest priority that the victims could stop
 * at. */
static struct quote guess(struct evictor *evictor, const struct task *member, int node)
{
    struct quote floor;

    if (price_floor_find(evictor->toll, member, node, &floor))
        return floor;

    struct attempt attempt = begin_attempt(evictor, member, node);
    int64_t lowest = INT64_MAX;
    int64_t too_low = INT64_MIN;

    VECTOR_EACH (candidate, &evictor->on_node) {
        if (candidate->priority <= too_low || candidate->priority >= lowest)
            continue;
        *(frees_enough(&attempt, candidate->priority) ? &lowest : &too_low) = candidate->priority;
    }
    if (lowest == INT64_MAX)
        return (struct quote){.clearable = false};
    return (struct quote){true, toll_least_cost((int32_t)lowest)};
}

static struct quote_sheet *sheet_for(struct evictor *evictor, const struct task *member)
{
    if (evictor->quoted_member != member) {
        evictor->quoted_member = member;
        evictor->sheet = quotes_sheet(evictor->quotes, evictor->toll->bid, member);
    }
    return evictor->sheet;
}

/* It is not kept if it may include what another bidder would not have to pay. */
static void keep_quote(struct evictor *evictor, const struct task *member, int node,
                       struct quote quote, size_t own_obstacles_before)
{
    const struct bid *bid = evictor->toll->bid;

    if (evictor->quotes && !toll_count(evictor->toll) &&
        bid->own_obstacles == own_obstacles_before && !bitmap_test(&bid->reserved, node))
        quote_record(sheet_for(evictor, member), node, quote);
}

static bool appraise(struct clearer *clearer, const struct task *member, int node, struct cost *out)
{
    struct evictor *evictor = (struct evictor *)clearer;
    struct toll *toll = evictor->toll;
    struct txn *txn = &toll->bid->engine->txn;
    size_t mark = txn_mark(txn);
    size_t first_victim = toll_count(toll);
    size_t own_obstacles = toll->bid->own_obstacles;
    bool clearable = clear(clearer, member, node);

    *out = toll_cost(toll, first_victim, toll_count(toll));
    txn_undo(txn, mark);
    keep_quote(evictor, member, node, (struct quote){clearable, *out}, own_obstacles);
    return clearable;
}

static bool may_have_victims(const struct bid *bid, int node)
{
    const struct node_spoils *spoils = &bid->engine->preemption.spoils.by_node.items[node];

    return bid->reclaims || spoils->lowest_fair_game < bid->unit->priority;
}

static bool estimate(struct clearer *clearer, const struct task *member, int node, struct cost *out)
{
    struct evictor *evictor = (struct evictor *)clearer;

    if (!may_have_victims(evictor->toll->bid, node))
        return false;

    const struct quote *kept =
        evictor->quotes ? quote_find(sheet_for(evictor, member), node) : NULL;
    size_t own_obstacles = evictor->toll->bid->own_obstacles;
    struct quote quote = kept ? *kept : guess(evictor, member, node);

    if (!kept)
        keep_quote(evictor, member, node, quote, own_obstacles);
    *out = quote.cost;
    return quote.clearable;
}

static struct cost total(struct clearer *clearer)
{
    struct toll *toll = ((struct evictor *)clearer)->toll;

    return toll_cost(toll, 0, toll_count(toll));
}

/* Quota */

static bool is_charged_to(const struct job *job, const struct quota *quota)
{
    VECTOR_EACH (account, &job->payer.shared) {
        if (*account == &quota->account)
            return true;
    }
    return false;
}

static void list_in_quota(struct evictor *evictor, const struct task *member,
                          const struct quota *quota)
{
    evictor->quota = quota;
    evictor->in_quota.count = 0;
    LIST_EACH (job, &evictor->toll->bid->engine->jobs.all, struct job, link) {
        if (!is_charged_to(job, quota))
            continue;
        LIST_EACH (task, &job->tasks, struct task, in_job) {
            if (task->allocation.site)
                offer(evictor->toll, task, &evictor->in_quota);
        }
    }
    rank(evictor->toll, member->pod, &evictor->in_quota);
}

static bool take_from_quota(struct evictor *evictor, atom resource)
{
    VECTOR_EACH (candidate, &evictor->in_quota) {
        struct task *task = candidate->task;

        if (task->allocation.site && resources_find(&task->pod->shape->request, resource) &&
            toll_take(evictor->toll, task))
            return true;
    }
    return false;
}

static bool afford(struct clearer *clearer, const struct task *member)
{
    struct evictor *evictor = (struct evictor *)clearer;
    struct engine *engine = evictor->toll->bid->engine;

    for (;;) {
        struct overdraft overdraft = quota_check(engine, member->job, &member->pod->shape->request);

        if (!overdraft.resource)
            return !overdraft.quota;
        if (overdraft.quota == evictor->quota && take_from_quota(evictor, overdraft.resource))
            continue;
        /* The list may lack pods that were off their nodes when it was made. */
        list_in_quota(evictor, member, overdraft.quota);
        if (!take_from_quota(evictor, overdraft.resource))
            return false;
    }
}

void evictor_init(struct evictor *evictor, struct toll *toll, struct quotes *quotes)
{
    *evictor = (struct evictor){{appraise, clear, total, afford, estimate}, toll, .quotes = quotes};
}

void evictor_free(struct evictor *evictor)
{
    vector_free(&evictor->on_node);
    vector_free(&evictor->chosen);
    vector_free(&evictor->first_choice);
    vector_free(&evictor->in_quota);
}
