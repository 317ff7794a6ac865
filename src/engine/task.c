#include "engine/budgets.h"
#include "engine/custody.h"
#include "engine/gang_start.h"
#include "engine/happenings.h"
#include "engine/leavers.h"
#include "engine/nomination.h"
#include "engine/profiles.h"
#include "engine/quota.h"
#include "engine/reconfigure.h"
#include "engine/territory.h"
#include "plugins/demand.h"

#define FIRST_BACKOFF SECONDS(1)
#define LONGEST_BACKOFF SECONDS(30)
#define SPARED_AFTER_FAILED_EVICTION SECONDS(60)

struct task *task_find(const struct engine *engine, const char *uid)
{
    return map_get_string(&engine->tasks_by_uid, uid);
}

/* Waiting */

bool task_waits(const struct task *task)
{
    return task->pipeline && !task->allocation.site && !task->pod->terminating &&
           !pod_finished(task->pod) && !task->elsewhere;
}

bool task_is_ready(const struct task *task)
{
    return task_waits(task) && !(task->unit.lane && task->unit.lane->state == LANE_BARRED);
}

bool task_is_staying(const struct task *task)
{
    return task->allocation.site && !task->pod->terminating && !task->evicting;
}

void task_wait_alone(struct engine *engine, struct task *task)
{
    const struct pod *pod = task->pod;
    const struct gang *gang = task->gang;
    const struct job *job = task->job;
    struct lane_key key = {pod->shape,          task->pipeline,
                           pod->priority,       .run_limit = pod->run_limit,
                           .queue = job->queue, .job = job->sets_itself_apart ? job : NULL};

    task->unit.job_created = job_is_declared(job) ? job->created : task->unit.created;
    task->unit.job_sequence = job_is_declared(job) ? job->sequence : task->unit.sequence;
    task->unit.due = wait_limit_ends(engine, task->unit.job_created, gang);
    task->unit.repair = gang && gang->unit.repair;
    key.repair = task->unit.repair;
    key.never_preempts = pod->never_preempts;
    if (gang && (gang_locality(gang) || gang_declares_members(gang) || task->unit.repair)) {
        key.gang = gang;
        key.role = pod->membership->role;
    }
    if (pod->replacement_key || pod->volumes)
        key.only = &task->unit;
    lanes_join(&engine->lanes, &task->unit, &key);
}

void task_stop_waiting(struct engine *engine, struct task *task, const char *why)
{
    hold_drop(engine, task->unit.hold, why);
    lanes_leave(&engine->lanes, &task->unit);
}

static void bar(struct engine *engine, struct task *task)
{
    struct lane_key key = {.only = &task->unit};

    lane_set_state(&engine->lanes, lanes_join(&engine->lanes, &task->unit, &key), LANE_BARRED);
}

void task_requeue(struct engine *engine, struct task *task)
{
    const struct pod *pod = task->pod;

    task_stop_waiting(engine, task, "the pod changed");
    free(task->bind_error);
    task->bind_error = NULL;
    task->unit.priority = pod->priority;
    task->unit.repair = false;
    if (task->gang)
        gang_disturb(engine, task->gang);
    backlog_note(engine, task);
    if (!task_waits(task))
        return;
    if (pod->gates || pod->unsupported || profiles_lack(engine, pod) ||
        (!task->gang && job_is_refused(task->job)))
        bar(engine, task);
    else if (!task->gang)
        task_wait_alone(engine, task);
}

/* Room */

static void release_room(struct engine *engine, struct task *task)
{
    if (!task->allocation.site)
        return;
    news_of_room(&engine->news, allocation_node(&task->allocation));
    spoils_note_node(&engine->preemption.spoils, allocation_node(&task->allocation));
    news_of_pod(&engine->news, task->pod);
    /* Its claims, and the volumes chosen for them, may now serve pods on any node. */
    if (task->pod->volumes)
        news_of_object(&engine->news);
    binding_member_changed(engine, task);
    cluster_release(&engine->world.cluster, &task->allocation);
    quotas_note_release(engine, task->job);
    engine->sure_starts_known = false;
    preemption_note_room(engine, task);
}

static void take_room(struct engine *engine, struct task *task, const char *node, bool bound,
                      const struct device_grants *kept)
{
    cluster_allocate_by_name(&engine->world.cluster, &task->allocation, node, kept);
    task->allocation.bound = bound;
    engine->usage_changed = true;
    news_of_pod(&engine->news, task->pod);
    preemption_note_room(engine, task);
}

/* Policy */

/* A pod whose bind is in flight stays berth's even if the policy no longer answers to its name. */
static void choose_pipeline(struct engine *engine, struct task *task)
{
    const struct pipeline *chosen = task->job ? profiles_choose(engine, task->pod) : NULL;

    if (task->job && !chosen)
        chosen = &engine->pipelines.items[0];
    task->pipeline = chosen ? pipeline_in_queue(engine, chosen, task->job->queue) : NULL;
    if (chosen && engine->territory.text)
        task->pipeline = pipeline_in_territory(engine, task->pipeline, &engine->territory);
}

void task_pause(struct engine *engine, struct task *task)
{
    if (!task->bind_error)
        task_stop_waiting(engine, task, "the configuration changed");
}

void task_review_ownership(struct engine *engine, struct task *task)
{
    struct cluster *cluster = &engine->world.cluster;
    struct allocation *allocation = &task->allocation;
    bool is_ours = profiles_choose(engine, task->pod) != NULL;

    if (!allocation->site) {
        if (task->job && task->job->retired)
            job_withdraw(engine, task);
        job_enrol(engine, task);
    } else if (allocation->bound && is_ours != (task->job != NULL)) {
        atom node = atom_retain(allocation->site->name);
        const struct device_grants *grants = device_grants_retain(allocation->grants);

        cluster_release(cluster, allocation);
        job_enrol(engine, task);
        take_room(engine, task, node, true, grants);
        device_grants_release(grants);
        atom_release(node);
    }
}

void task_resume(struct engine *engine, struct task *task)
{
    choose_pipeline(engine, task);
    if (!task->bind_error || !task->unit.lane)
        task_requeue(engine, task);
}

/* Events */

static void adopt_pod(struct engine *engine, struct task *task, struct pod *pod)
{
    task->pod = pod;
    task->allocation.pod = pod;
    map_put_string(&engine->tasks_by_uid, pod->object.uid, task);
    gang_enrol(engine, task);
    if (!task->allocation.site)
        job_enrol(engine, task);
    choose_pipeline(engine, task);
}

static struct task *create_task(struct engine *engine, struct pod *pod)
{
    struct task *task = xcalloc(1, sizeof(*task));

    task->unit.sequence = engine->next_sequence++;
    task->unit.created = pod->object.created ? pod->object.created : NEVER;
    task->unit.waiting_since = MIN(task->unit.created, engine->now);
    task->waits_from = MIN(saturating_add(task->unit.created, SECONDS(1)), engine->now);
    task->placed_at = engine->now;
    list_append(&engine->tasks, &task->link);
    task->number = roll_add(&engine->task_roll, task);
    adopt_pod(engine, task, pod);
    demand_count(engine->world.demand, pod);
    if (!pod_finished(pod))
        tell_of_pod(engine, HAPPENED_POD_ADDED, task, NULL);
    if (pod->node_name && !pod_finished(pod)) {
        take_room(engine, task, pod->node_name, true, NULL);
        tell_of_pod(engine, HAPPENED_POD_PLACED, task, "it was bound already");
    }
    task_requeue(engine, task);
    nomination_read(engine, task);
    return task;
}

/* Most updates, such as the echo of berth's own status, change nothing that placement reads. */
static bool placed_alike(const struct pod *a, const struct pod *b)
{
    return a->shape == b->shape && a->identity == b->identity && a->terminating == b->terminating &&
           a->priority == b->priority && a->profile == b->profile && a->owner.uid == b->owner.uid &&
           a->queue == b->queue && a->application == b->application &&
           (a->submitter ? a->submitter->key : NULL) == (b->submitter ? b->submitter->key : NULL) &&
           pod_finished(a) == pod_finished(b) && a->run_limit == b->run_limit &&
           a->replacement_key == b->replacement_key && pod_volumes_equal(a->volumes, b->volumes) &&
           memberships_equal(a->membership, b->membership) && string_equal(a->gates, b->gates) &&
           string_equal(a->unsupported, b->unsupported);
}

/* Another instance has bound it, and so has given it the room that was kept for it. */
static void use_replacement_seat(struct engine *engine, const struct task *task)
{
    struct unit_hold *hold = hold_with_seat_for(engine, task);

    if (hold && hold->kind == HOLD_REPLACEMENT)
        hold_give_seat(engine, hold, task);
}

static void update_task(struct engine *engine, struct task *task, struct pod *pod)
{
    struct pod *old = task->pod;
    const struct pipeline *old_pipeline = task->pipeline;
    atom held = task->allocation.site ? task->allocation.site->name : NULL;
    /* An update that shows no node is older than the bind, or than its answer. */
    atom node = pod_finished(pod) ? NULL : atom_retain(pod->node_name ? pod->node_name : held);
    bool bound = node && (pod->node_name || task->allocation.bound);
    const struct device_grants *kept =
        device_grants_retain(node == held ? task->allocation.grants : NULL);
    bool changed = node != held || !placed_alike(old, pod) || (pod->grants && pod->grants != kept);

    if (pod_finished(pod))
        tell_of_leaving(engine, task);
    if (old->gates)
        task->waits_from = task->unit.waiting_since = engine->now;
    if (pod_finished(pod) && pod->terminating)
        hold_for_replacement(engine, task);
    if (changed)
        release_room(engine, task);
    adopt_pod(engine, task, pod);
    if (changed && node)
        take_room(engine, task, node, bound, kept);
    if (node && !held) {
        use_replacement_seat(engine, task);
        tell_of_pod(engine, HAPPENED_POD_PLACED, task, "another has bound it");
    }
    task->allocation.bound = bound;
    if (changed || task->pipeline != old_pipeline)
        task_requeue(engine, task);
    if (pod->started != old->started)
        spoils_note_node(&engine->preemption.spoils, allocation_node(&task->allocation));
    if (pod->nominated_node != old->nominated_node)
        nomination_read(engine, task);
    if (node && (pod->consent != old->consent || pod->protected_for != old->protected_for ||
                 pod->deletion_due != old->deletion_due))
        preemption_note_change(engine);
    atom_release(node);
    device_grants_release(kept);
    object_free(&old->object);
}

void task_upsert(struct engine *engine, struct pod *pod, struct origin origin)
{
    struct task *task = task_find(engine, pod->object.uid);

    if (pod_finished(pod) && !pod->membership) {
        /* A kubelet reports a deleted pod finished before it lets the object go. */
        if (task && pod->terminating)
            hold_for_replacement(engine, task);
        if (task)
            task_remove(engine, task);
        object_free(&pod->object);
        return;
    }
    if (task)
        update_task(engine, task, pod);
    else
        task = create_task(engine, pod);
    task->origin = origin;
    if (engine->shards)
        custody_note_pod(engine, task);
}

void task_remove(struct engine *engine, struct task *task)
{
    tell_of_leaving(engine, task);
    task_stop_waiting(engine, task, "the pod is gone");
    binding_leave(engine, task);
    gang_withdraw(engine, task);
    release_room(engine, task);
    job_withdraw(engine, task);
    nomination_forget(engine, task);
    map_remove_string(&engine->tasks_by_uid, task->pod->object.uid);
    list_remove(&engine->tasks, &task->link);
    roll_remove(&engine->task_roll, task->number);
    object_free(&task->pod->object);
    free(task->bind_error);
    free(task);
    engine->trim_due = true;
}

/* Answers to binds */

void task_bind_done(struct engine *engine, struct task *task, const char *node)
{
    const struct site *site = task->allocation.site;

    /* A gang keeps the task of a member that has finished, which the answer must not revive. */
    if (task->allocation.bound || pod_finished(task->pod))
        return;
    if (node && (!site || strcmp(site->name, node) != 0)) {
        release_room(engine, task);
        take_room(engine, task, node, true, NULL);
        task_requeue(engine, task);
    } else if (site) {
        task->allocation.bound = true;
        if (task->gang)
            gang_unsettle(engine, task->gang);
    }
}

static void end_backoff(struct engine *engine, struct timer *timer)
{
    struct lane *lane = CONTAINER_OF(timer, struct lane, wake_timer);

    task_requeue(engine, unit_task(lane_first(lane)));
}

void task_bind_failed(struct engine *engine, struct task *task, const char *message)
{
    if (!task->allocation.site || task->allocation.bound)
        return;
    tell_of_pod(engine, HAPPENED_BIND_FAILED, task, message);
    gang_note_lost_bind(engine, task);
    release_room(engine, task);
    /* While it had room, it kept its queue and its scheduler through any change of policy. */
    task_review_ownership(engine, task);
    choose_pipeline(engine, task);
    if (task->gang)
        gang_disturb(engine, task->gang);
    backlog_note(engine, task);
    if (!task_waits(task))
        return;

    millis backoff = FIRST_BACKOFF << MIN(task->bind_failures, 10U);

    task->bind_failures++;
    task->unit.told_cause = 0; /* the bind may have taken the place of a status yet to be sent */
    task->bind_error = xstrdup(message ? message : "no cause was given");
    bar(engine, task);
    timer_set(&engine->timers, &task->unit.lane->wake_timer,
              engine->now + MIN(backoff, LONGEST_BACKOFF), end_backoff);
}

/* Eviction */

void task_evict(struct engine *engine, struct task *task, const struct task *claimant,
                enum eviction_rule rule, const char *message, struct effects *out)
{
    struct effect effect = {
        EFFECT_EVICT,       task->pod,    .node = task->allocation.site->name,
        .message = message, .rule = rule, .claimant = claimant ? claimant->pod : NULL};

    task->evicting = true;
    leavers_note(engine, task);
    if (task->gang)
        gang_disturb(engine, task->gang);
    vector_push(&out->list, effect);
}

void task_eviction_failed(struct engine *engine, struct task *task)
{
    if (task->evicting)
        budgets_refund(engine, task->pod);
    task->evicting = false;
    task->spared_until = engine->now + SPARED_AFTER_FAILED_EVICTION;
    preemption_note_room(engine, task);
    if (task->gang)
        gang_disturb(engine, task->gang);
}
