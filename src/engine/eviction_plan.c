#include "engine/eviction_plan.h"

#include "engine/evictor.h"
#include "engine/revision.h"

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
    if (search_run(&search) == FIT_YES && revise_plan(plan, &search)) {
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
    if (job_would_lose_its_place(plan->bid.job))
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
