/* The scheduling loop: whose turn it is, and what becomes of it. */
#include "base/prefetch.h"
#include "engine/attempt.h"
#include "engine/hand_on.h"
#include "engine/happenings.h"
#include "engine/incidents.h"
#include "engine/reconfigure.h"
#include "engine/reports.h"
#include "engine/reservation.h"
#include "engine/shards.h"
#include "plugins/demand.h"

/* Looking at a hindered lane costs about this fraction of placing a pod. */
enum {
    LANES_REVIEWED_PER_ATTEMPT = 8
};

/* A search for victims may look at every pod, so it counts as this many attempts. */
enum {
    ATTEMPTS_PER_SEARCH = 64
};

/* Trimming visits every ranking, so a large cluster puts it off once for each so many tasks. */
enum {
    TASKS_PER_TRIM = 1000
};

/* Brings the lanes up to date with all that has happened. */
static void catch_up(struct engine *engine, struct effects *out)
{
    bindings_review(engine, out);
    gangs_settle(engine, out);
    if (engine->shards)
        hand_on_review(engine);
    engine->admissions.stale |= engine->news.causes_changed;
    admissions_review(engine);
    gangs_settle(engine, out);
    lines_advance(engine);
    preemption_review(engine);
    gangs_settle(engine, out);
    if (!news_is_empty(&engine->news)) {
        news_deliver(engine);
        reservations_note_news(engine);
    }
    reservations_offer(engine);
}

/* Counting a gang's members after each that goes alone would be quadratic, and changes nothing
 * once it is whole. */
static bool changes_a_gang(const struct unit *unit)
{
    return unit->of_gang || unit->repair;
}

/* Many lanes take turns, so the processor can't foresee which of a large backlog comes next. */
PREFETCHER void prefetch_followers(const struct lane *lane)
{
    const struct heap_entry *next = waitlist_peek(&lane->units, 1);
    const struct heap_entry *after_next = waitlist_peek(&lane->units, 2);

    if (!lane->key.shape)
        return;
    if (after_next)
        prefetch(CONTAINER_OF(after_next, struct task, unit.in_lane), sizeof(struct task));
    if (next)
        prefetch(CONTAINER_OF(next, struct task, unit.in_lane)->pod, sizeof(struct pod));
}

/* A contender whose room has been taken sleeps on, at the cost of no attempt. */
static struct unit *next_unit(struct engine *engine, struct effects *out)
{
    for (;;) {
        lines_advance(engine);

        struct unit *unit = order_next(engine);

        if (!unit || unit->lane->state == LANE_AWAKE || news_confirm_offer(engine, unit->lane))
            return unit;
        lines_advance(engine);
        if (!lanes_compete(&engine->lanes))
            catch_up(engine, out);
    }
}

/* True if it stopped at the limit on attempts. */
static bool place_units(struct engine *engine, struct step_limits limits, struct effects *out)
{
    const struct list *hindered = &engine->lanes.by_state[LANE_HINDERED];
    size_t since_news = 0;

    for (struct unit *unit; limits.binds && (unit = next_unit(engine, out));) {
        bool must_settle = changes_a_gang(unit);

        if (!limits.attempts--)
            return true;
        prefetch_followers(unit->lane);

        size_t searches = engine->preemption.searches;
        size_t writes = attempt_unit(engine, unit, out);

        searches = engine->preemption.searches - searches;
        limits.binds -= MIN(writes, limits.binds);
        limits.attempts -= MIN(searches * ATTEMPTS_PER_SEARCH, limits.attempts);
        if (must_settle || searches)
            gangs_settle(engine, out);
        /* A placement can let in a pod that needs it as a neighbour, or free room that was held. */
        since_news += LANES_REVIEWED_PER_ATTEMPT;
        if (engine->news.nodes.count || !engine->lanes.by_state[LANE_AWAKE].count ||
            (hindered->count && since_news >= hindered->count)) {
            catch_up(engine, out);
            since_news = 0;
        }
        effects_drain(out);
    }
    return false;
}

static void trim(struct engine *engine)
{
    if (!engine->trim_due)
        return;
    if (++engine->trims_put_off * TASKS_PER_TRIM >= engine->tasks.count) {
        rankings_trim(&engine->placer.rankings);
        engine->trims_put_off = 0;
    }
    world_trim(&engine->world);
    engine->trim_due = false;
}

bool engine_step(struct engine *engine, millis now, struct step_limits limits, struct effects *out)
{
    size_t first_effect = out->list.count;

    engine->now = now;
    timers_fire_due(&engine->timers, engine, now);
    if (engine->open_lists)
        return false;

    reconfigure_if_stale(engine);
    demand_review(engine->world.demand);
    engine->preemption.demand_known = false;
    if (engine->shards)
        shards_review(engine);
    catch_up(engine, out);
    queues_review_usage(engine, out);

    bool unfinished = place_units(engine, limits, out);

    catch_up(engine, out);
    queues_plan_review(engine);
    incidents_emit(engine, out);

    size_t reports = MIN(limits.reports, limits.attempts);
    size_t before_reports = out->list.count;

    /* Controllers wait for gangs' statuses, so those go first. Telling pods may change more. */
    reports_emit(engine, reports - gangs_report(engine, reports, out), out);
    gangs_report(engine, reports - MIN(reports, out->list.count - before_reports), out);
    if (engine->shards)
        shards_announce(engine, out);
    tell_of_effects(engine, out, first_effect);
    trim(engine);
    return unfinished || engine_next_wake(engine) <= now ||
           (limits.reports > limits.attempts &&
            (engine->lanes.to_report.count || engine->gangs.to_report.count));
}

void engine_tidy(struct engine *engine, millis now)
{
    engine->now = now;
    timers_fire_due(&engine->timers, engine, now);
    if (engine->open_lists)
        return;
    reconfigure_if_stale(engine);
    gangs_drop_unused(engine);
    trim(engine);
}

millis engine_next_wake(const struct engine *engine)
{
    return timers_next_due(&engine->timers);
}
