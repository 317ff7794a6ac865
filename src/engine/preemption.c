#include "engine/preemption.h"

#include "engine/baton.h"
#include "engine/bidders.h"
#include "engine/eviction_plan.h"
#include "engine/hand_on.h"
#include "engine/leavers.h"
#include "engine/nomination.h"
#include "engine/quota.h"
#include "engine/reports.h"

#define REVIEW_INTERVAL SECONDS(1)

/* Keeping track */

void preemption_note_change(struct engine *engine)
{
    engine->preemption.epoch++;
}

static void count_priority(struct engine *engine, const struct task *task)
{
    struct preemption *preemption = &engine->preemption;

    if (task->pod->priority < preemption->lowest_priority && task_is_fair_game(engine, task))
        preemption->lowest_priority = task->pod->priority;
}

void preemption_note_room(struct engine *engine, struct task *task)
{
    preemption_note_change(engine);
    leavers_note(engine, task);
    if (task->allocation.site) {
        count_priority(engine, task);
        nomination_forget(engine, task);
    } else {
        engine->preemption.lowest_is_exact = false;
    }
}

static void find_lowest_priority(struct engine *engine)
{
    struct preemption *preemption = &engine->preemption;

    preemption->lowest_priority = INT32_MAX;
    preemption->lowest_known = preemption->lowest_is_exact = true;
    spoils_refresh(engine);
    BITMAP_EACH (node, &engine->world.cluster.present)
        preemption->lowest_priority = MIN(preemption->lowest_priority,
                                          preemption->spoils.by_node.items[node].lowest_fair_game);
}

/* It may bring orphans with it. */
static void note_node(void *context, const struct site *site)
{
    struct engine *engine = context;

    spoils_note_node(&engine->preemption.spoils, site->index);
    LIST_EACH (allocation, &site->allocations, struct allocation, on_site)
        count_priority(engine, allocation_task(allocation));
}

void preemption_init(struct engine *engine)
{
    vector_push(&engine->world.cluster.observers,
                (struct observer){.node_added = note_node, .context = engine});
}

void preemption_note_policy(struct engine *engine)
{
    engine->preemption.lowest_known = false;
    BITMAP_EACH (node, &engine->world.cluster.present)
        spoils_note_node(&engine->preemption.spoils, node);
    quotes_expire(&engine->preemption.quotes, NEVER);
}

void preemption_free(struct engine *engine)
{
    quotes_expire(&engine->preemption.quotes, NEVER);
    LIST_EACH (entry, &engine->world.catalog.entries[OBJECT_BUDGET], struct catalog_entry, link)
        budget_forget(engine, entry->object);
    map_free(&engine->preemption.spent_by_budget);
    spoils_free(&engine->preemption.spoils);
}

/* Who may bid */

static const char *refusal_of_task(const struct task *task)
{
    if (task->pod->never_preempts)
        return "Its preemption policy is Never.";
    return task->pipeline->profile->never_preempts ? "Its profile does not preempt." : NULL;
}

static const char *refusal_of_gang(const struct engine *engine, const struct gang *gang)
{
    const struct priority_class_object *class = catalog_get(
        &engine->world.catalog, OBJECT_PRIORITY_CLASS, NULL, gang->rules->priority_class);
    const char *refusal = "Nothing is evicted for members that don't exist yet.";

    if (class && class->never_preempts)
        return "The preemption policy of its gang's priority class is Never.";
    if (gang->unit.hold && gang->unit.hold->kind == HOLD_MEMBERS)
        return "Its gang already has room held for it.";
    VECTOR_EACH (member, &gang->crew->members) {
        if (member->absent)
            continue;
        if (!gang->crew->may_refuse)
            return NULL;
        refusal = refusal_of_task(member->task);
        if (refusal)
            break;
    }
    return refusal;
}

const char *preemption_refusal(const struct engine *engine, const struct unit *unit)
{
    const struct preemption_policy *policy = &engine->policy->preemption;

    if (!policy->enabled || (!policy->by_priority && !policy->reclaim))
        return "The configuration turns preemption off.";
    return unit->of_gang ? refusal_of_gang(engine, unit_gang(unit))
                         : refusal_of_task(unit_task(unit));
}

millis preemption_allowed_at(const struct engine *engine, const struct unit *unit)
{
    millis own = unit_job(unit)->queue->settings.preemption_delay;

    if (engine->policy->evicts_at_once)
        return 0;
    return saturating_add(unit->waiting_since, own ? own : engine->policy->preemption.delay);
}

static bool outranks_some(const struct engine *engine, int32_t priority)
{
    const struct preemption *preemption = &engine->preemption;

    return engine->policy->preemption.by_priority &&
           (!preemption->lowest_known || preemption->lowest_priority < priority);
}

bool preemption_outranks_some(const struct engine *engine, const struct unit *unit)
{
    return outranks_some(engine, unit->priority);
}

bool preemption_is_worth_a_bid(const struct engine *engine, const struct unit *unit)
{
    return !unit_is_nominated(unit) &&
           (preemption_outranks_some(engine, unit) ||
            queue_could_reclaim(engine, unit_job(unit)->queue)) &&
           !preemption_refusal(engine, unit);
}

/* Evicting */

/* Indexed by node: the member that gets room there, or else any. The caller frees it. */
static const struct task **find_claimants(const struct eviction_plan *plan)
{
    size_t width = plan->bid.engine->world.cluster.width;
    const struct task **claimants = xcalloc(width, sizeof(const struct task *));
    const struct task *any = NULL;

    VECTOR_EACH (member, &plan->bid.crew->members) {
        int node = plan->seats[member->seniority];

        if (member->absent || (any && node == NO_NODE))
            continue;
        any = member->task;
        if (node != NO_NODE)
            claimants[node] = member->task;
    }
    for (size_t node = 0; node < width; node++)
        claimants[node] = claimants[node] ? claimants[node] : any;
    return claimants;
}

static const char *describe_eviction(const struct bid *bid, const struct victim *victim,
                                     const struct task *claimant, struct arena *arena)
{
    const struct object *object = &claimant->pod->object;
    struct text text = {0};

    text_format(&text, "Preempted by %s/%s", object->namespace, object->name);
    if (bid->unit->of_gang)
        text_format(&text, " of the gang %s", claimant->gang->key.name.name);
    if (victim->ground == GROUND_RECLAIM)
        text_format(&text, ", whose queue %s reclaims what %s has borrowed", bid->job->queue->path,
                    victim->task->job->queue->path);
    else
        text_format(&text, ", whose priority %d is above %d", bid->unit->priority,
                    victim_priority(victim->task));
    if (victim->task != victim->head)
        text_format(&text, "; it can't go on without %s", victim->head->pod->object.name);

    const char *message = arena_copy(arena, text_string(&text));

    text_free(&text);
    return message;
}

/* The nominations go first, so that a restart never finds victims without them. */
static void carry_out(struct eviction_plan *plan, struct effects *out)
{
    struct bid *bid = &plan->bid;
    const struct task **claimants = find_claimants(plan);

    nomination_grant(bid->engine, bid->crew, plan->seats, bid->reclaims);
    VECTOR_EACH (member, &bid->crew->members)
        member->task->won_by_share |= plan->wins_by_share && member->task->nominated;
    reports_tell_now(bid->engine, bid->unit, out);
    VECTOR_EACH (victim, &plan->toll.victims) {
        const struct task *claimant = claimants[victim->node];

        allowances_commit(&plan->toll.allowances, victim->task->pod, 1);
        task_evict(bid->engine, victim->task, claimant,
                   victim->ground == GROUND_RECLAIM ? EVICTION_BY_RECLAIM : EVICTION_BY_PRIORITY,
                   describe_eviction(bid, victim, claimant, &out->arena), out);
    }
    free((void *)claimants);
}

/* Bidding */

/* The lane of the pods that would meet the same obstacles. One owner's are taken to be alike. */
static struct lane_key key_of_its_likes(const struct task *task)
{
    struct lane_key key = task->unit.lane->key;

    key.kin = job_is_declared(task->job) ? task->job : NULL;
    key.owner = task->pod->owner.uid;
    if (!key.owner)
        key.identity = task->pod->identity;
    return key;
}

/* A failure that is the pod's own must not speak for its lane, nor be repeated by its likes. */
static void join_its_likes(struct engine *engine, struct unit *unit, bool even_if_first)
{
    if (unit->of_gang)
        return;

    struct lane_key key = key_of_its_likes(unit_task(unit));

    if (even_if_first || lanes_find(&engine->lanes, &key))
        lanes_join(&engine->lanes, unit, &key);
}

bool preemption_consider(struct engine *engine, struct unit *unit, size_t *evicted,
                         struct effects *out)
{
    struct preemption *preemption = &engine->preemption;
    size_t searches_before = preemption->searches;
    struct eviction_plan plan;

    preemption->highest_sleeper = MAX(preemption->highest_sleeper, unit->priority);
    if (!preemption->lowest_known)
        find_lowest_priority(engine);
    if (!preemption_is_worth_a_bid(engine, unit))
        return false;
    join_its_likes(engine, unit, false);
    if (!bidder_has_its_turn(engine, unit))
        return false;

    bool found = eviction_plan_make(&plan, engine, unit, &preemption->quotes);

    if (found && baton_is_lacking(engine, unit)) {
        baton_await(engine, unit, out);
    } else if (found) {
        unit->lane->bid = (struct bid_schedule){0};
        *evicted = plan.toll.victims.count;
        carry_out(&plan, out);
    } else {
        join_its_likes(engine, unit, plan.bid.own_obstacles > 0);
        bidder_note_failure(engine, unit->lane, plan.bid.retry_at);
        if (!preemption->lowest_is_exact && preemption->searches != searches_before)
            find_lowest_priority(engine);
    }
    eviction_plan_end(&plan);
    if (!found && engine->shards) {
        if (hand_on_for_victims(engine, unit, out)) {
            *evicted = 1;
            return true;
        }
        bidder_plan_review(engine, unit->lane);
    }
    holds_show_to(engine, unit);
    return found;
}

/* Reviewing */

static bool anybody_could_bid(const struct engine *engine)
{
    const struct preemption_policy *policy = &engine->policy->preemption;
    const struct list *lanes = engine->lanes.by_state;

    return policy->enabled &&
           (lanes[LANE_SHORT_OF_ROOM].count || lanes[LANE_HINDERED].count ||
            lanes[LANE_OVER_QUOTA].count) &&
           (policy->reclaim || outranks_some(engine, engine->preemption.highest_sleeper));
}

static millis next_review(const struct engine *engine)
{
    const struct preemption *preemption = &engine->preemption;
    bool changed = preemption->epoch != preemption->reviewed_epoch;
    millis due = preemption->review_due ? preemption->review_due : NEVER;

    if (!preemption->nominations && !anybody_could_bid(engine))
        return NEVER;
    /* With a clock that stands still, it waits instead until every lane has had its turn. */
    if (engine->policy->evicts_at_once)
        return changed && !lanes_compete(&engine->lanes) ? engine->now : NEVER;
    return MAX(changed ? 0 : due, preemption->reviewed_at + REVIEW_INTERVAL);
}

void preemption_review(struct engine *engine)
{
    struct preemption *preemption = &engine->preemption;

    quotes_expire(&preemption->quotes, engine->now);
    if (nominations_restore(engine) || next_review(engine) <= engine->now) {
        preemption->reviewed_epoch = preemption->epoch;
        preemption->reviewed_at = engine->now;
        preemption->review_due = 0;
        bidders_review_by(engine, nominations_verify(engine));
        if (anybody_could_bid(engine)) {
            if (!preemption->lowest_is_exact)
                find_lowest_priority(engine);
            bidders_wake(engine);
        }
    }

    millis due = engine->policy->evicts_at_once ? NEVER : next_review(engine);

    if (due == NEVER)
        timer_cancel(&engine->timers, &preemption->review);
    else if (!timer_is_set(&preemption->review) || preemption->review.due != due)
        timer_set(&engine->timers, &preemption->review, due, timer_only_wakes);
}
