#include "engine/eviction_plan.h"

#include "engine/evictor.h"
#include "engine/search.h"
#include "engine/seating.h"

struct bundle {
    struct task *head;
    struct cost cost;
    bool spared;
    size_t from; /* its victims' positions in the toll */
    size_t to;
};

/* A placement that has been found, while its victims are whittled down. */
struct revision {
    struct eviction_plan *plan;
    struct search *search;
    VECTOR(struct bundle) bundles;
    struct map members; /* by allocation */
    int *moved_seats;
};

static void list_bundles(struct revision *revision)
{
    struct toll *toll = &revision->plan->toll;

    toll_count(toll);
    VECTOR_EACH (victim, &toll->victims) {
        if (victim->task == victim->head)
            vector_push(&revision->bundles, (struct bundle){.head = victim->task});
    }
}

/* Plays the plan from its start, with the victims gone before any member comes. */
static bool prove(struct revision *revision, const int *seats)
{
    struct toll *toll = &revision->plan->toll;

    search_undo(revision->search);
    VECTOR_EACH (bundle, &revision->bundles) {
        bundle->from = toll_count(toll);
        if (!bundle->spared && bundle->head->allocation.site && !toll_take(toll, bundle->head))
            return false;
        bundle->to = toll_count(toll);
    }
    return crew_take_seats(revision->search->engine, revision->search->crew, seats);
}

/* Sparing */

struct members {
    const struct member **items;
    size_t count;
    size_t capacity;
};

static void unseat(struct revision *revision, const struct member *member, struct members *out)
{
    if (member && member_is_placed(member)) {
        txn_remove(&revision->search->engine->txn, &member->task->allocation);
        vector_push(out, member);
    }
}

static bool reseat(struct revision *revision, const struct member *member)
{
    struct search *search = revision->search;
    struct engine *engine = search->engine;
    struct task *task = member->task;
    struct request request = {task->pod, task->pipeline,
                              search->crew->locality ? &search->bounds : NULL};
    int node = revision->plan->seats[member->seniority];

    if (!search_can_afford(search, task))
        return false;
    if (!placer_fits(&engine->placer, &request, node))
        node = placer_choose(&engine->placer, &request);
    if (node != NO_NODE)
        txn_place(&engine->txn, &task->allocation, node);
    return node != NO_NODE;
}

/* Puts the bundle back and finds seats again for those in its way, which costs much less than a
 * proof. If that works, the new seats are in moved_seats. */
static bool could_stay(struct revision *revision, const struct bundle *bundle)
{
    struct engine *engine = revision->search->engine;
    const struct crew *crew = revision->search->crew;
    size_t mark = txn_mark(&engine->txn);
    struct members unseated = {0};
    bool possible = true;

    for (size_t i = bundle->from; i < bundle->to; i++) {
        const struct victim *victim = &revision->plan->toll.victims.items[i];

        LIST_EACH (allocation, &engine->world.cluster.sites[victim->node]->allocations,
                   struct allocation, on_site)
            unseat(revision, map_get(&revision->members, allocation), &unseated);
        txn_place(&engine->txn, &victim->task->allocation, victim->node);
    }
    /* The bundle may be going for the sake of a quota, which any member will show. */
    for (size_t i = 0; !unseated.count && i < crew->members.count; i++)
        unseat(revision, &crew->members.items[i], &unseated);
    VECTOR_EACH (member, &unseated)
        possible = possible && reseat(revision, *member);
    if (possible)
        crew_note_seats(crew, revision->moved_seats);
    txn_undo(&engine->txn, mark);
    vector_free(&unseated);
    return possible;
}

static bool spare(struct revision *revision, struct bundle *bundle)
{
    struct eviction_plan *plan = revision->plan;

    if (bundle->from == bundle->to || !could_stay(revision, bundle))
        return false;
    bundle->spared = true;
    bundle->spared = prove(revision, revision->moved_seats);
    if (bundle->spared)
        crew_note_seats(plan->bid.crew, plan->seats);
    else
        prove(revision, plan->seats);
    return bundle->spared;
}

static int compare_dearness(const void *first, const void *second)
{
    const struct bundle *a = *(const struct bundle *const *)first;
    const struct bundle *b = *(const struct bundle *const *)second;
    int order = cost_compare(&b->cost, &a->cost);

    return order ? order : COMPARE(b, a);
}

static void spare_all_that_can_stay(struct revision *revision)
{
    VECTOR(struct bundle *) dearest_first = {0};

    VECTOR_EACH (member, &revision->search->crew->members)
        map_put(&revision->members, &member->task->allocation, member);
    VECTOR_EACH (bundle, &revision->bundles) {
        bundle->cost = toll_cost(&revision->plan->toll, bundle->from, bundle->to);
        vector_push(&dearest_first, bundle);
    }
    vector_sort(&dearest_first, compare_dearness);
    /* Members that move for one bundle may leave room for another that was tried before. */
    for (bool any = true; any;) {
        any = false;
        VECTOR_EACH (bundle, &dearest_first)
            any |= spare(revision, *bundle);
    }
    vector_free(&dearest_first);
}

static bool revise(struct eviction_plan *plan, struct search *search)
{
    struct arena *arena = &plan->bid.arena;
    size_t count = search->crew->members.count;
    struct revision revision = {plan, search,
                                .moved_seats = arena_alloc(arena, count, sizeof(int))};

    plan->seats = arena_alloc(arena, count, sizeof(int));
    crew_note_seats(search->crew, plan->seats);
    list_bundles(&revision);

    bool proved = prove(&revision, plan->seats);

    if (proved)
        spare_all_that_can_stay(&revision);
    vector_free(&revision.bundles);
    map_free(&revision.members);
    return proved;
}

/* Searching */

enum finding {
    NO_PLAN,
    UNDOES_A_RECLAIM,
    SOUND_PLAN,
};

/* Shares and priorities can chase each other in a circle: a small pod reclaims from an urgent one,
 * a larger pod of its own queue evicts it and so borrows, and the urgent one evicts that. So room
 * that was won by share falls to priority only if the new holder is within its due as well. */
static enum finding weigh_shares(struct eviction_plan *plan)
{
    bool displaces_reclaimer = false;

    plan->wins_by_share = false;
    VECTOR_EACH (victim, &plan->toll.victims) {
        displaces_reclaimer |= victim->ground == GROUND_PRIORITY && victim->task->won_by_share;
        plan->wins_by_share |= victim_priority(victim->task) > plan->bid.unit->priority;
    }
    plan->wins_by_share |= displaces_reclaimer;
    return displaces_reclaimer && plan->bid.engine->policy->preemption.reclaim &&
                   !entitlement_is_kept(&plan->bid.entitlement)
               ? UNDOES_A_RECLAIM
               : SOUND_PLAN;
}

static enum finding search_for_victims(struct eviction_plan *plan, struct quotes *quotes)
{
    struct engine *engine = plan->bid.engine;
    enum finding finding = NO_PLAN;
    struct evictor evictor;
    struct search search;

    evictor_init(&evictor, &plan->toll, quotes);
    search_begin(&search, engine, plan->bid.crew, &evictor.clearer);
    if (search_run(&search) == FIT_YES && revise(plan, &search)) {
        toll_count(&plan->toll);
        finding = weigh_shares(plan);
    }
    if (finding != SOUND_PLAN) {
        search_undo(&search);
        toll_count(&plan->toll);
    }
    search_end(&search);
    evictor_free(&evictor);
    return finding;
}

bool eviction_plan_make(struct eviction_plan *plan, struct engine *engine, struct unit *unit,
                        struct quotes *quotes)
{
    bid_open(&plan->bid, engine, unit);
    toll_init(&plan->toll, &plan->bid);
    if (!plan->bid.reclaims && !preemption_outranks_some(engine, unit))
        return false;
    engine->preemption.searches++;

    bool had_quotes = quotes && quotes->sheets.count;
    enum finding finding = search_for_victims(plan, quotes);

    /* An old quote may have ruled out a node that would now do. */
    if (finding == NO_PLAN && had_quotes)
        finding = search_for_victims(plan, NULL);
    if (finding == UNDOES_A_RECLAIM) {
        plan->bid.spares_reclaimers = true;
        finding = search_for_victims(plan, NULL);
    }
    /* Quotes serve a run of successes. After a failure they would only double the work. */
    if (finding != SOUND_PLAN && quotes)
        quotes_expire(quotes, NEVER);
    txn_undo(&engine->txn, plan->bid.mark);
    crew_recount(plan->bid.crew);
    return finding == SOUND_PLAN;
}

void eviction_plan_end(struct eviction_plan *plan)
{
    toll_free(&plan->toll);
    bid_close(&plan->bid);
}
