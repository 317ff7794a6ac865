#include "offline/replay/stage.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "offline/replay/objects.h"
#include "offline/replay/thousandths.h"

/* The engine takes a time of 0 for an unknown one, so its clock is this far ahead. */
#define EPOCH SECONDS(86400)

struct uid {
    char text[48];
};

static millis engine_time(millis time)
{
    return time + EPOCH;
}

static struct uid uid_of(const struct stage *stage, const struct actor *actor)
{
    struct uid uid;

    snprintf(uid.text, sizeof(uid.text), "%td.%" PRId64, actor - stage->actors,
             actor->fate->evictions);
    return uid;
}

static struct actor *actor_of(const struct stage *stage, const struct pod *pod)
{
    return &stage->actors[strtoull(pod->object.uid, NULL, 10)];
}

struct troupe *stage_troupe_of(const struct stage *stage, const struct actor *actor)
{
    const struct trace_gang *gang = actor->fate->pod->gang;

    return gang ? &stage->troupes[gang->index] : NULL;
}

static void send(struct stage *stage, struct event event)
{
    engine_apply(stage->engine, &event, engine_time(stage->now));
}

/* Some formats of configuration leave every queue but the default one to objects in the cluster. */
static bool expects_queue_objects(const struct queue_policy *policy)
{
    VECTOR_EACH (rule, &policy->rules) {
        if (rule->create)
            return false;
    }
    VECTOR_EACH (queue, &policy->queues) {
        if (!string_equal(queue->path, ROOT_QUEUE) &&
            !string_equal(queue->path, ROOT_QUEUE ".default"))
            return false;
    }
    return policy->objects.use != QUEUE_OBJECTS_IGNORED;
}

static void create_queues(struct stage *stage)
{
    struct map created = {0};

    VECTOR_EACH (pod, &stage->replay->trace->pods) {
        if (!pod->queue || map_get(&created, pod->queue))
            continue;
        map_put(&created, pod->queue, stage);
        send(stage, (struct event){EVENT_UPSERT, .object = &queue_from_trace(pod->queue)->object});
    }
    map_free(&created);
}

bool stage_open(struct stage *stage, struct replay *replay, const struct replay_request *request,
                struct error *error)
{
    const struct trace *trace = replay->trace;

    policy_set_scheduler_names(request->policy, NULL, 0);
    policy_count_gpu_thousandths(request->policy);
    *stage = (struct stage){
        .replay = replay,
        .engine = engine_create(request->policy, error),
        .progress = request->progress,
        .actors = xcalloc(trace->pods.count, sizeof(struct actor)),
        .troupes = xcalloc(trace->gangs.count, sizeof(struct troupe)),
    };
    if (!stage->engine)
        return false;
    for (size_t i = 0; i < trace->pods.count; i++)
        stage->actors[i].fate = &replay->fates.items[i];
    VECTOR_EACH (node, &trace->nodes)
        send(stage, (struct event){EVENT_UPSERT, .object = &node_from_trace(node)->object});
    if (expects_queue_objects(&engine_policy(stage->engine)->queues))
        create_queues(stage);
    stage_step(stage); /* builds the tree of queues before a pod looks for its own */
    stage_record_level(stage, 0);
    return true;
}

void stage_close(struct stage *stage)
{
    engine_destroy(stage->engine);
    effects_free(&stage->effects);
    vector_free(&stage->started);
    vector_free(&stage->evicted);
    free(stage->actors);
    free(stage->troupes);
}

/* Pods */

static void count_actor(struct stage *stage, const struct actor *actor, int sign)
{
    struct troupe *troupe = stage_troupe_of(stage, actor);

    if (actor->state == ACTOR_WAITING)
        stage->level.waiting += (size_t)sign;
    else if (actor->state == ACTOR_RUNNING)
        load_add(&stage->level.allocated, &actor->fate->pod->request, sign);
    else
        return;
    if (troupe)
        troupe->present += sign;
}

static void set_state(struct stage *stage, struct actor *actor, enum actor_state state)
{
    count_actor(stage, actor, -1);
    actor->state = state;
    count_actor(stage, actor, 1);
}

/* Shows the engine the actor's pod as it now is. */
static void publish(struct stage *stage, const struct actor *actor)
{
    struct pod *pod = pod_from_trace(actor->fate->pod, uid_of(stage, actor).text, &actor->mark);

    pod->object.created = engine_time(actor->submitted);
    if (actor->state != ACTOR_WAITING) {
        pod->node_name = arena_retain(&pod->object.arena, actor->fate->node);
        pod->started = engine_time(actor->fate->start);
        pod->phase = actor->state == ACTOR_RUNNING ? POD_RUNNING : POD_SUCCEEDED;
    }
    send(stage, (struct event){EVENT_UPSERT, .object = &pod->object});
}

static void submit(struct stage *stage, struct actor *actor)
{
    struct progress_view view;

    actor->submitted = stage->now;
    actor->mark = (struct start_mark){0};
    set_state(stage, actor, ACTOR_WAITING);
    publish(stage, actor);
    if (engine_view_progress(stage->engine, uid_of(stage, actor).text, &view))
        actor->fate->queue = arena_retain(&stage->replay->arena, view.queue);
}

void stage_arrive(struct stage *stage, struct actor *actor)
{
    struct troupe *troupe = stage_troupe_of(stage, actor);

    if (troupe) {
        actor->next_in_gang = troupe->first;
        troupe->first = actor;
        troupe->arrived++;
    }
    submit(stage, actor);
}

void stage_remove(struct stage *stage, struct actor *actor)
{
    struct object *like = &pod_create()->object;

    like->uid = arena_copy(&like->arena, uid_of(stage, actor).text);
    send(stage, (struct event){EVENT_DELETE, .object = like});
    set_state(stage, actor, ACTOR_ABSENT);
}

void stage_restart(struct stage *stage, struct actor *actor)
{
    stage_remove(stage, actor);
    actor->fate->lost += stage->now - actor->fate->start;
    actor->fate->evictions++;
    submit(stage, actor);
}

void stage_finish(struct stage *stage, struct actor *actor)
{
    const struct troupe *troupe = stage_troupe_of(stage, actor);

    actor->fate->done = true;
    if (!troupe) {
        stage_remove(stage, actor);
        return;
    }
    set_state(stage, actor, ACTOR_SUCCEEDED);
    publish(stage, actor);
    if (troupe->present || troupe->arrived < actor->fate->pod->gang->members)
        return;
    for (struct actor *member = troupe->first; member; member = member->next_in_gang) {
        if (member->state == ACTOR_SUCCEEDED)
            stage_remove(stage, member);
    }
}

/* Steps */

static uint64_t device_bits(const struct device_grants *grants)
{
    uint64_t bits = 0;

    if (grants) {
        VECTOR_EACH (grant, &grants->list)
            bits |= UINT64_C(1) << strtoul(grant->device, NULL, 10);
    }
    return bits;
}

static void note_start(struct stage *stage, const struct effect *bind)
{
    struct actor *actor = actor_of(stage, bind->pod);
    struct pod_fate *fate = actor->fate;

    assert(actor->state == ACTOR_WAITING);
    fate->node = arena_atom(&stage->replay->arena, bind->node);
    fate->devices = device_bits(bind->grants);
    fate->start = stage->now;
    fate->waited += stage->now - actor->submitted;
    if (bind->mark)
        actor->mark = *bind->mark;
    set_state(stage, actor, ACTOR_RUNNING);
    vector_push(&stage->started, actor);
    vector_push(&stage->replay->starts, fate);
}

bool stage_step(struct stage *stage)
{
    struct step_limits silent = STEP_UNLIMITED;

    silent.reports = 0;
    stage->started.count = stage->evicted.count = 0;
    effects_clear(&stage->effects);

    bool unfinished = engine_step(stage->engine, engine_time(stage->now), silent, &stage->effects);

    /* The first event ends the life of the effects' pods, so all are read before it. */
    VECTOR_EACH (effect, &stage->effects.list) {
        if (effect->type == EFFECT_BIND)
            note_start(stage, effect);
        else if (effect->type == EFFECT_EVICT)
            vector_push(&stage->evicted, actor_of(stage, effect->pod));
    }
    VECTOR_EACH (actor, &stage->started) {
        struct uid uid = uid_of(stage, *actor);

        send(stage, (struct event){EVENT_BIND_DONE, .pod_uid = uid.text});
        publish(stage, *actor);
    }
    return unfinished || stage->started.count || stage->evicted.count;
}

void stage_note_cause(struct stage *stage, struct actor *actor)
{
    struct arena scratch = {0};
    struct explanation explanation;

    if (engine_explain(stage->engine, uid_of(stage, actor).text, &scratch, &explanation)) {
        actor->fate->reason = reason_name(explanation.reason);
        actor->fate->message = arena_atom(&stage->replay->arena, explanation.message);
    }
    arena_free(&scratch);
}

millis stage_next_wake(const struct stage *stage)
{
    millis wake = engine_next_wake(stage->engine);

    return wake == NEVER ? NEVER : wake - EPOCH;
}

void stage_record_level(struct stage *stage, int64_t at)
{
    struct replay *replay = stage->replay;

    if (replay->levels.count && replay->levels.items[replay->levels.count - 1].at == at)
        replay->levels.count--;
    stage->level.at = at;
    vector_push(&replay->levels, stage->level);
}

void stage_report_progress(const struct stage *stage, size_t done)
{
    if (stage->progress.advance)
        stage->progress.advance(stage->progress.context, done, stage->replay->fates.count);
}
