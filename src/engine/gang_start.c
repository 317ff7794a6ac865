#include "engine/gang_start.h"

#include "base/hash.h"

#define USUAL_HOLD_TIME SECONDS(900)
/* Longer than any back-off after a failed bind. */
#define SEAT_AFTER_LOST_BIND SECONDS(45)

/* The mark */

static uint64_t roster_digest(const struct gang *gang, millis newest)
{
    uint64_t digest = 0;

    LIST_EACH (task, &gang->members, struct task, in_gang) {
        if (task->pod->object.created <= newest)
            digest += hash_string(task->pod->object.uid, 0);
    }
    return digest;
}

static size_t count_ever_placed(const struct gang *gang)
{
    size_t count = 0;

    LIST_EACH (task, &gang->members, struct task, in_gang)
        count += task->allocation.site || task->pod->node_name;
    return count;
}

void gang_begin_start(struct engine *engine, struct gang *gang)
{
    if (gang->start == START_WHOLE)
        return;
    /* With members from a past that is unknown, a failure now would prove nothing. */
    if (gang->start == START_NONE && gang->total.staying) {
        gang->start = START_WHOLE;
        return;
    }
    gang->start = START_BINDING;
    gang->hold_until = saturating_add(engine->now, gang_hold_time(gang));
    gang->mark = (struct start_mark){.minimum = (int32_t)count_ever_placed(gang)};
    LIST_EACH (task, &gang->members, struct task, in_gang)
        gang->mark.newest = MAX(gang->mark.newest, task->pod->object.created);
    gang->mark.digest = roster_digest(gang, gang->mark.newest);
}

const struct start_mark *task_start_mark(const struct task *task)
{
    const struct gang *gang = task->gang;

    return gang && gang->start == START_BINDING && gang->mark.minimum > 1 ? &gang->mark : NULL;
}

/* What a restarted berth can tell of members that it finds running. */
static enum gang_start infer_start(const struct engine *engine, struct gang *gang)
{
    const struct gang_object *object = gang_object_of(engine, gang);
    const struct start_mark *mark = NULL;
    millis first_start = engine->now;

    LIST_EACH (task, &gang->members, struct task, in_gang) {
        const struct pod *pod = task->pod;
        millis start = pod->started ? pod->started : pod->object.created;

        if (!task_is_staying(task))
            continue;
        if (start)
            first_start = MIN(first_start, start);
        if (pod->membership->mark.minimum && (!mark || pod->membership->mark.newest < mark->newest))
            mark = &pod->membership->mark;
    }
    gang->hold_until = saturating_add(first_start, gang_hold_time(gang));
    if (mark && count_ever_placed(gang) < (size_t)mark->minimum &&
        roster_digest(gang, mark->newest) == mark->digest)
        return START_BROKEN;
    if (mark || gang_declares_members(gang) || (object && object->shown_started) ||
        gang->total.staying + gang->total.succeeded >= (size_t)gang->rules->minimum)
        return START_WHOLE;
    return START_NONE;
}

/* Following the start */

void gang_note_lost_bind(struct engine *engine, struct task *task)
{
    struct gang *gang = task->gang;
    int node = allocation_node(&task->allocation);

    if (!gang)
        return;
    if (gang->start == START_BINDING)
        gang->start = START_BROKEN;
    if (task->arrived)
        gang->roles.items[gang_role_of(gang, task)].arrived--;
    task->arrived = false;
    if (node == NO_NODE || (gang->start != START_BROKEN && !task->unit.repair))
        return;

    /* Nobody else may take its place while it backs off. */
    struct unit_hold *hold = gang->unit.hold;
    millis until = engine->now + SEAT_AFTER_LOST_BIND;

    if (!hold || hold->kind != HOLD_MEMBERS)
        hold = hold_create(engine, HOLD_MEMBERS, &gang->unit, until);
    else if (hold->expiry.due < until)
        timer_set(&engine->timers, &hold->expiry, until, hold->expiry.fire);
    holds_add_seat(&engine->holds, &hold->hold,
                   (struct seat){node, task->pod->shape, .role = task->pod->membership->role});
}

static bool any_member(const struct gang *gang, bool (*test)(const struct task *task))
{
    LIST_EACH (task, &gang->members, struct task, in_gang) {
        if (test(task))
            return true;
    }
    return false;
}

static bool is_unconfirmed(const struct task *task)
{
    return task->allocation.site && !task->allocation.bound;
}

static bool is_alive(const struct task *task)
{
    return !pod_finished(task->pod) && !task->pod->terminating;
}

static void forget_start(struct engine *engine, struct gang *gang)
{
    gang->start = START_NONE;
    gang->clock_started = 0;
    if (gang->unit.hold && gang->unit.hold->kind == HOLD_MEMBERS)
        hold_drop(engine, gang->unit.hold, "no member of its gang is left");
    VECTOR_EACH (role, &gang->roles)
        role->arrived = 0;
}

void gang_update_start(struct engine *engine, struct gang *gang)
{
    const struct gang_object *object = gang_object_of(engine, gang);
    bool alive = any_member(gang, is_alive);
    /* The pod that declared the members may be none of them, and have no room yet. */
    bool holding =
        gang_declares_members(gang) && gang->unit.hold && alive && gang->start != START_BROKEN;

    if (gang->start != START_NONE && !gang->total.staying && !holding)
        forget_start(engine, gang);
    else if (gang->start == START_NONE && gang->total.staying)
        gang->start = infer_start(engine, gang);
    else if (gang->start == START_BINDING && !any_member(gang, is_unconfirmed))
        gang->start = START_WHOLE;
    gang->ever_started |= gang->start == START_WHOLE || (object && object->shown_started);
    if (!alive) {
        gang->timed_out = false;
        gang->clock_started = 0;
    }
}

/* Deadlines */

millis gang_hold_time(const struct gang *gang)
{
    return gang->rules->timeout > 0 ? gang->rules->timeout : USUAL_HOLD_TIME;
}

bool gang_awaits_partial_fit(const struct gang *gang)
{
    enum timeout_action action = gang->rules->on_timeout;

    return !gang->clock_started && (action == TIMEOUT_DISSOLVES || action == TIMEOUT_FAILS);
}

void gang_note_partial_fit(struct engine *engine, struct gang *gang)
{
    gang->clock_started = engine->now;
    gang_unsettle(engine, gang);
}

static millis timeout_due(const struct engine *engine, const struct gang *gang)
{
    const struct gang_object *object = gang_object_of(engine, gang);
    millis from = gang->clock_started;

    if (gang->rules->on_timeout == TIMEOUT_ABANDONS)
        from =
            object && !gang->ever_started && !count_ever_placed(gang) ? object->object.created : 0;
    if (!from || gang->start != START_NONE || gang->total.staying || gang->rules->timeout <= 0)
        return NEVER;
    return saturating_add(from, gang->rules->timeout);
}

static millis release_due(const struct engine *engine, struct gang *gang)
{
    const struct gang_policy *policy = &engine->policy->gangs;
    bool broke_later = gang->start == START_WHOLE && gang->shortfall && policy->release_broken &&
                       !gang_declares_members(gang);

    if (gang->start == START_BROKEN && !gang->shortfall)
        gang->start = any_member(gang, is_unconfirmed) ? START_BINDING : START_WHOLE;
    if (gang->elsewhere || (gang->start != START_BROKEN && !broke_later)) {
        /* A repair that fails again doesn't put the deadline off. */
        if (gang->start != START_BINDING)
            gang->short_since = 0;
        return NEVER;
    }
    if (!gang->short_since)
        gang->short_since = engine->now;
    return policy->release_after ? saturating_add(gang->short_since, policy->release_after) : NEVER;
}

static void release(struct engine *engine, struct gang *gang, struct effects *out)
{
    const char *message = arena_format(
        &out->arena, "Released with its gang %s, which %s and is still %zu short of its minimum",
        gang->key.name.name, gang->start == START_BROKEN ? "never started whole" : "lost members",
        gang->shortfall);

    LIST_EACH (task, &gang->members, struct task, in_gang) {
        if (task_is_staying(task) && task->allocation.bound && task->pipeline)
            task_evict(engine, task, NULL, EVICTION_BY_RELEASE, message, out);
    }
    gang->short_since = 0;
}

static void fail_waiting_members(struct gang *gang, struct effects *out)
{
    LIST_EACH (task, &gang->members, struct task, in_gang) {
        if (!task_waits(task) || task->failing)
            continue;

        struct effect effect = {EFFECT_FAIL, .pod = task->pod};

        effect.message = arena_format(&out->arena, "Gang %s did not fit before its time-out",
                                      gang->key.name.name);
        task->failing = true;
        vector_push(&out->list, effect);
    }
}

static void reach_deadline(struct engine *engine, struct timer *timer)
{
    gang_disturb(engine, CONTAINER_OF(timer, struct gang, deadline));
}

/* When it stops seeking room for declared members that have not come; NEVER if it seeks none. */
static millis seeking_ends(const struct engine *engine, const struct gang *gang)
{
    bool seeks = gang_declares_members(gang) && gang->shortfall && gang->total.staying;

    return seeks && engine->now < gang->hold_until ? gang->hold_until : NEVER;
}

bool gang_check_deadlines(struct engine *engine, struct gang *gang, struct effects *out)
{
    millis timeout = timeout_due(engine, gang);
    millis releasing = release_due(engine, gang);

    if (gang->rules->on_timeout == TIMEOUT_ABANDONS)
        gang->timed_out = false;
    gang->timed_out |= timeout <= engine->now;
    if (gang->timed_out && gang->rules->on_timeout == TIMEOUT_FAILS)
        fail_waiting_members(gang, out);
    if (releasing <= engine->now) {
        release(engine, gang, out);
        return true;
    }

    millis next = MIN(gang->timed_out ? NEVER : timeout, releasing);

    next = MIN(next, seeking_ends(engine, gang));
    if (next == NEVER)
        timer_cancel(&engine->timers, &gang->deadline);
    else
        timer_set(&engine->timers, &gang->deadline, next, reach_deadline);
    return false;
}
