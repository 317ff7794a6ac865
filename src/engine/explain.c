/* Answers for one pod: where it would go, or what stands in its way and who is ahead of it. */
#include "engine/node_groups.h"
#include "engine/obstacle.h"
#include "engine/reports.h"
#include "engine/verdicts.h"

/* Finding the pod */

static const struct task *better_example(const struct task *best, const struct task *other)
{
    return !best || (task_waits(other) && !task_waits(best)) ? other : best;
}

const char *engine_find_pod(const struct engine *engine, const char *namespace, const char *name)
{
    atom in_namespace = atom_find(namespace);
    atom group = atom_find(name);
    const struct task *member = NULL;

    LIST_EACH (task, &engine->tasks, struct task, link) {
        const struct object *object = &task->pod->object;

        if (object->namespace != in_namespace)
            continue;
        if (string_equal(object->name, name))
            return object->uid;
        if (group && ((task->gang && task->gang->key.name.name == group) ||
                      (task->job && task->job->name == group)))
            member = better_example(member, task);
    }
    return member ? member->pod->object.uid : NULL;
}

enum pod_status engine_pod_status(const struct engine *engine, const char *pod_uid,
                                  const char **node)
{
    const struct task *task = task_find(engine, pod_uid);

    *node = task && task->allocation.site ? task->allocation.site->name : NULL;
    if (*node)
        return task->allocation.bound ? STATE_BOUND : STATE_PLACED;
    return task && task_waits(task) ? STATE_WAITING : STATE_NOT_OURS;
}

bool engine_has_told(const struct engine *engine, const char *pod_uid)
{
    const struct task *task = task_find(engine, pod_uid);

    return task && task->unit.told_cause;
}

/* Its place in line */

static struct position find_position(const struct engine *engine, const struct unit *unit,
                                     struct arena *arena)
{
    const struct queue *queue = unit_job(unit)->queue;
    struct position position = {arena_copy(arena, queue->path), .place = 1};

    for (size_t state = 0; state < LANE_BARRED; state++) {
        LIST_EACH (lane, &engine->lanes.by_state[state], struct lane, in_state) {
            const struct job *job = unit_job(lane_first(lane));

            if (!job || job->queue != queue)
                continue;
            WAITLIST_EACH (entry, &lane->units) {
                position.place += unit_goes_before(CONTAINER_OF(entry, struct unit, in_lane), unit);
                position.of++;
            }
        }
    }
    return position;
}

/* Why it waits */

/* The member's node, if the unit fits and it is among those placed. Otherwise the nodes are judged
 * for it once all that do fit are placed, which shows what stopped the rest. */
static int hear_member(struct engine *engine, struct crew *crew, const struct task *task,
                       struct arena *arena, struct explanation *out)
{
    struct request request = {task->pod, task->pipeline, NULL};
    struct bitmap bounds = {0};
    struct search search;
    int node = NO_NODE;

    holds_show_to(engine, crew->unit);
    search_begin(&search, engine, crew, NULL);
    if (search_run(&search) == FIT_YES) {
        node = allocation_node(&task->allocation);
        search_undo(&search);
    } else {
        request.within = gang_find_obstacle(&search, &bounds).within;
    }
    verdicts_collect(&engine->placer, &request, arena, out);
    search_undo(&search);
    search_end(&search);
    bitmap_free(&bounds);
    return node;
}

static void explain_cause(struct engine *engine, const struct unit *unit, struct crew *crew,
                          struct arena *arena, struct explanation *out)
{
    struct diagnosis diagnosis = {0};

    diagnose_unit(engine, unit, &diagnosis);
    out->reason = diagnosis.reason;
    out->message = arena_copy(arena, text_string(&diagnosis.message));
    text_free(&diagnosis.message);
    obstacle_find(engine, unit, crew, arena, out);
}

static void explain_competing(struct engine *engine, struct task *task, struct unit *unit,
                              struct arena *arena, struct explanation *out)
{
    struct crew *crew = crew_acquire(unit);
    int node = hear_member(engine, crew, task, arena, out);

    out->position = find_position(engine, unit, arena);
    if (node != NO_NODE) {
        out->state = STATE_PLACED;
        out->node = arena_copy(arena, engine->world.cluster.sites[node]->name);
    } else {
        out->preemption = preemption_explain(engine, unit, arena);
        explain_cause(engine, unit, crew, arena, out);
    }
    crew_release(unit, crew);
}

static void explain_waiting(struct engine *engine, struct task *task, struct arena *arena,
                            struct explanation *out)
{
    bool with_gang = task->gang && !task->unit.lane;
    struct unit *unit = with_gang ? &task->gang->unit : &task->unit;

    if (with_gang && list_holds(&engine->gangs.unsettled, &task->gang->unsettled)) {
        out->reason = REASON_MEMBERS_MISSING;
        out->obstacle = OBSTACLE_MEMBERS;
        out->message = "its gang has just changed, and has not been looked at yet";
    } else if (!unit->lane || unit->lane->state == LANE_BARRED) {
        explain_cause(engine, unit, NULL, arena, out);
    } else {
        explain_competing(engine, task, unit, arena, out);
    }
}

static const char *why_not_ours(const struct task *task, struct arena *arena)
{
    if (!task->pipeline)
        return arena_format(arena, "the pod is for the scheduler %s", task->pod->scheduler_name);
    return task->elsewhere ? "the pod is not with this instance"
                           : "the pod has finished, or is being deleted";
}

bool engine_explain(struct engine *engine, const char *pod_uid, struct arena *arena,
                    struct explanation *out)
{
    struct task *task = task_find(engine, pod_uid);
    const char *node;

    if (!task)
        return false;
    *out = (struct explanation){
        .pod = arena_format(arena, "%s/%s", task->pod->object.namespace, task->pod->object.name),
        .gang = task->gang ? arena_copy(arena, task->gang->key.name.name) : NULL,
        .request = resources_copy(arena, &task->pod->shape->request),
        .state = engine_pod_status(engine, pod_uid, &node),
        .message = "",
    };
    if (task->binding) {
        out->state = STATE_WAITING;
        out->reason = REASON_VOLUMES;
        out->obstacle = OBSTACLE_VOLUME;
        out->message = binding_describe_member(task, arena);
    } else if (node) {
        out->node = arena_copy(arena, node);
    } else if (out->state == STATE_WAITING) {
        explain_waiting(engine, task, arena, out);
    } else {
        out->reason = REASON_UNSUPPORTED;
        out->message = why_not_ours(task, arena);
    }
    return true;
}

void engine_trace(struct engine *engine, const char *pod_uid, struct arena *arena,
                  struct explanation *out)
{
    engine->trace.pod_uid = pod_uid;
    engine->trace.arena = arena;
    engine->trace.out = out;
}
