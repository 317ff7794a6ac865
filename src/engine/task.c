#include "engine/profiles.h"

#define FIRST_BACKOFF SECONDS(1)
#define LONGEST_BACKOFF SECONDS(30)

struct task *task_find(const struct engine *engine, const char *uid)
{
    return map_get_string(&engine->tasks_by_uid, uid);
}

/* Waiting */

bool task_waits(const struct task *task)
{
    return task->pipeline && !task->allocation.site && !task->pod->terminating;
}

struct lane_key task_lane_key(const struct task *task)
{
    return (struct lane_key){
        .shape = task->pod->shape, .pipeline = task->pipeline, .priority = task->pod->priority};
}

static void join_lane(struct engine *engine, struct task *task)
{
    const struct pod *pod = task->pod;
    struct lane_key key = task_lane_key(task);
    bool barred = pod->gates || pod->unsupported || profiles_lack(engine, pod) || task->bind_error;

    task->unit.priority = pod->priority;
    task->unit.created = pod->object.created ? pod->object.created : NEVER;
    if (barred)
        key.only = &task->unit;

    struct lane *lane = lanes_join(&engine->lanes, &task->unit, &key);

    if (barred)
        lane_set_state(&engine->lanes, lane, LANE_BARRED);
}

/* Starts its wait afresh, or ends it. */
static void requeue(struct engine *engine, struct task *task)
{
    lanes_leave(&engine->lanes, &task->unit);
    free(task->bind_error);
    task->bind_error = NULL;
    if (task_waits(task))
        join_lane(engine, task);
}

/* Room */

static void release_room(struct engine *engine, struct task *task)
{
    if (!task->allocation.site)
        return;
    news_of_room(&engine->news, allocation_node(&task->allocation));
    news_of_pod(&engine->news, task->pod);
    cluster_release(&engine->world.cluster, &task->allocation);
}

static void take_room(struct engine *engine, struct task *task, const char *node, bool bound)
{
    cluster_allocate_by_name(&engine->world.cluster, &task->allocation, node);
    task->allocation.bound = bound;
    news_of_pod(&engine->news, task->pod);
}

/* Events */

static void adopt_pod(struct engine *engine, struct task *task, struct pod *pod)
{
    task->pod = pod;
    task->allocation.pod = pod;
    task->pipeline = profiles_choose(engine, pod);
    map_put_string(&engine->tasks_by_uid, pod->object.uid, task);
}

static struct task *create_task(struct engine *engine, struct pod *pod)
{
    struct task *task = xcalloc(1, sizeof(*task));

    task->unit.sequence = engine->next_sequence++;
    list_append(&engine->tasks, &task->link);
    adopt_pod(engine, task, pod);
    if (pod->node_name)
        take_room(engine, task, pod->node_name, true);
    requeue(engine, task);
    return task;
}

/* Most updates, such as the echo of berth's own status, change nothing that placement reads. */
static bool placed_alike(const struct pod *a, const struct pod *b)
{
    return a->shape == b->shape && a->identity == b->identity && a->terminating == b->terminating &&
           a->priority == b->priority && a->profile == b->profile && a->owner.uid == b->owner.uid &&
           string_equal(a->gates, b->gates) && string_equal(a->unsupported, b->unsupported);
}

static void update_task(struct engine *engine, struct task *task, struct pod *pod)
{
    struct pod *old = task->pod;
    const struct pipeline *old_pipeline = task->pipeline;
    atom held = task->allocation.site ? task->allocation.site->name : NULL;
    /* An update that shows no node is older than the bind, or than its answer. */
    atom node = atom_retain(pod->node_name ? pod->node_name : held);
    bool bound = pod->node_name || task->allocation.bound;
    bool changed = node != held || !placed_alike(old, pod);

    if (changed)
        release_room(engine, task);
    adopt_pod(engine, task, pod);
    if (changed && node)
        take_room(engine, task, node, bound);
    task->allocation.bound = bound;
    if (changed || task->pipeline != old_pipeline)
        requeue(engine, task);
    atom_release(node);
    object_free(&old->object);
}

void task_upsert(struct engine *engine, struct pod *pod, struct origin origin)
{
    struct task *task = task_find(engine, pod->object.uid);

    if (pod_finished(pod)) {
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
}

void task_remove(struct engine *engine, struct task *task)
{
    lanes_leave(&engine->lanes, &task->unit);
    release_room(engine, task);
    map_remove_string(&engine->tasks_by_uid, task->pod->object.uid);
    list_remove(&engine->tasks, &task->link);
    object_free(&task->pod->object);
    free(task->bind_error);
    free(task);
    engine->tasks_removed = true;
}

/* Answers to binds */

void task_bind_done(struct engine *engine, struct task *task, const char *node)
{
    const struct site *site = task->allocation.site;

    if (task->allocation.bound)
        return;
    if (node && (!site || strcmp(site->name, node) != 0)) {
        release_room(engine, task);
        take_room(engine, task, node, true);
        requeue(engine, task);
    } else if (site) {
        task->allocation.bound = true;
    }
}

static void end_backoff(struct engine *engine, struct timer *timer)
{
    struct lane *lane = CONTAINER_OF(timer, struct lane, wake_timer);

    requeue(engine, unit_task(lane_first(lane)));
}

void task_bind_failed(struct engine *engine, struct task *task, const char *message)
{
    if (!task->allocation.site || task->allocation.bound)
        return;
    release_room(engine, task);
    if (!task_waits(task))
        return;

    millis backoff = FIRST_BACKOFF << MIN(task->bind_failures, 10U);

    task->bind_failures++;
    task->bind_error = xstrdup(message ? message : "no cause was given");
    join_lane(engine, task);
    timer_set(&engine->timers, &task->unit.lane->wake_timer,
              engine->now + MIN(backoff, LONGEST_BACKOFF), end_backoff);
}
