#include "offline/replay/theatre.h"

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

static struct uid uid_of(const struct theatre *theatre, const struct actor *actor)
{
    struct uid uid;

    snprintf(uid.text, sizeof(uid.text), "%td.%" PRId64, actor - theatre->actors,
             actor->fate->evictions);
    return uid;
}

static struct actor *actor_of(const struct theatre *theatre, const struct pod *pod)
{
    return &theatre->actors[strtoull(pod->object.uid, NULL, 10)];
}

struct troupe *theatre_troupe_of(const struct theatre *theatre, const struct actor *actor)
{
    const struct trace_gang *gang = actor->fate->pod->gang;

    return gang ? &theatre->troupes[gang->index] : NULL;
}

static void send(struct theatre *theatre, struct event event)
{
    engine_apply(theatre->engine, &event, engine_time(theatre->now));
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

static void create_queues(struct theatre *theatre)
{
    struct map created = {0};

    VECTOR_EACH (pod, &theatre->replay->trace->pods) {
        if (!pod->queue || map_get(&created, pod->queue))
            continue;
        map_put(&created, pod->queue, theatre);
        send(theatre,
             (struct event){EVENT_UPSERT, .object = &queue_from_trace(pod->queue)->object});
    }
    map_free(&created);
}

bool theatre_open(struct theatre *theatre, struct replay *replay,
                  const struct replay_request *request, struct error *error)
{
    const struct trace *trace = replay->trace;

    policy_set_scheduler_names(request->policy, NULL, 0);
    policy_count_gpu_thousandths(request->policy);
    *theatre = (struct theatre){
        .replay = replay,
        .engine = engine_create(request->policy, error),
        .progress = request->progress,
        .actors = xcalloc(trace->pods.count, sizeof(struct actor)),
        .troupes = xcalloc(trace->gangs.count, sizeof(struct troupe)),
    };
    if (!theatre->engine)
        return false;
    for (size_t i = 0; i < trace->pods.count; i++)
        theatre->actors[i].fate = &replay->fates.items[i];
    VECTOR_EACH (node, &trace->nodes)
        send(theatre, (struct event){EVENT_UPSERT, .object = &node_from_trace(node)->object});
    if (expects_queue_objects(&engine_policy(theatre->engine)->queues))
        create_queues(theatre);
    theatre_step(theatre); /* builds the tree of queues before a pod looks for its own */
    theatre_record_level(theatre, 0);
    return true;
}

void theatre_close(struct theatre *theatre)
{
    engine_destroy(theatre->engine);
    effects_free(&theatre->effects);
    vector_free(&theatre->started);
    vector_free(&theatre->evicted);
    free(theatre->actors);
    free(theatre->troupes);
}

/* Pods */

static void count_actor(struct theatre *theatre, const struct actor *actor, int sign)
{
    struct troupe *troupe = theatre_troupe_of(theatre, actor);

    if (actor->state == ACTOR_WAITING)
        theatre->level.waiting += (size_t)sign;
    else if (actor->state == ACTOR_RUNNING)
        load_add(&theatre->level.allocated, &actor->fate->pod->request, sign);
    else
        return;
    if (troupe)
        troupe->present += sign;
}

static void set_state(struct theatre *theatre, struct actor *actor, enum actor_state state)
{
    count_actor(theatre, actor, -1);
    actor->state = state;
    count_actor(theatre, actor, 1);
}

/* Shows the engine the actor's pod as it now is. */
static void publish(struct theatre *theatre, const struct actor *actor)
{
    struct pod *pod = pod_from_trace(actor->fate->pod, uid_of(theatre, actor).text, &actor->mark);

    pod->object.created = engine_time(actor->submitted);
    if (actor->state != ACTOR_WAITING) {
        pod->node_name = arena_retain(&pod->object.arena, actor->fate->node);
        pod->started = engine_time(actor->fate->start);
        pod->phase = actor->state == ACTOR_RUNNING ? POD_RUNNING : POD_SUCCEEDED;
    }
    send(theatre, (struct event){EVENT_UPSERT, .object = &pod->object});
}

static void submit(struct theatre *theatre, struct actor *actor)
{
    struct progress_view view;

    actor->submitted = theatre->now;
    actor->mark = (struct start_mark){0};
    set_state(theatre, actor, ACTOR_WAITING);
    publish(theatre, actor);
    if (engine_view_progress(theatre->engine, uid_of(theatre, actor).text, &view))
        actor->fate->queue = arena_retain(&theatre->replay->arena, view.queue);
}

void theatre_arrive(struct theatre *theatre, struct actor *actor)
{
    struct troupe *troupe = theatre_troupe_of(theatre, actor);

    if (troupe) {
        actor->next_in_gang = troupe->first;
        troupe->first = actor;
        troupe->arrived++;
    }
    submit(theatre, actor);
}

void theatre_remove(struct theatre *theatre, struct actor *actor)
{
    struct object *like = &pod_create()->object;

    like->uid = arena_copy(&like->arena, uid_of(theatre, actor).text);
    send(theatre, (struct event){EVENT_DELETE, .object = like});
    set_state(theatre, actor, ACTOR_ABSENT);
}

void theatre_restart(struct theatre *theatre, struct actor *actor)
{
    theatre_remove(theatre, actor);
    actor->fate->lost += theatre->now - actor->fate->start;
    actor->fate->evictions++;
    submit(theatre, actor);
}

void theatre_finish(struct theatre *theatre, struct actor *actor)
{
    const struct troupe *troupe = theatre_troupe_of(theatre, actor);

    actor->fate->done = true;
    if (!troupe) {
        theatre_remove(theatre, actor);
        return;
    }
    set_state(theatre, actor, ACTOR_SUCCEEDED);
    publish(theatre, actor);
    if (troupe->present || troupe->arrived < actor->fate->pod->gang->members)
        return;
    for (struct actor *member = troupe->first; member; member = member->next_in_gang) {
        if (member->state == ACTOR_SUCCEEDED)
            theatre_remove(theatre, member);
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

static void note_start(struct theatre *theatre, const struct effect *bind)
{
    struct actor *actor = actor_of(theatre, bind->pod);
    struct pod_fate *fate = actor->fate;

    assert(actor->state == ACTOR_WAITING);
    fate->node = arena_atom(&theatre->replay->arena, bind->node);
    fate->devices = device_bits(bind->grants);
    fate->start = theatre->now;
    fate->waited += theatre->now - actor->submitted;
    if (bind->mark)
        actor->mark = *bind->mark;
    set_state(theatre, actor, ACTOR_RUNNING);
    vector_push(&theatre->started, actor);
    vector_push(&theatre->replay->starts, fate);
}

bool theatre_step(struct theatre *theatre)
{
    struct step_limits silent = STEP_UNLIMITED;

    silent.reports = 0;
    theatre->started.count = theatre->evicted.count = 0;
    effects_clear(&theatre->effects);

    bool unfinished =
        engine_step(theatre->engine, engine_time(theatre->now), silent, &theatre->effects);

    /* The first event ends the life of the effects' pods, so all are read before it. */
    VECTOR_EACH (effect, &theatre->effects.list) {
        if (effect->type == EFFECT_BIND)
            note_start(theatre, effect);
        else if (effect->type == EFFECT_EVICT)
            vector_push(&theatre->evicted, actor_of(theatre, effect->pod));
    }
    VECTOR_EACH (actor, &theatre->started) {
        struct uid uid = uid_of(theatre, *actor);

        send(theatre, (struct event){EVENT_BIND_DONE, .pod_uid = uid.text});
        publish(theatre, *actor);
    }
    return unfinished || theatre->started.count || theatre->evicted.count;
}

void theatre_note_cause(struct theatre *theatre, struct actor *actor)
{
    struct arena scratch = {0};
    struct explanation explanation;

    if (engine_explain(theatre->engine, uid_of(theatre, actor).text, &scratch, &explanation)) {
        actor->fate->reason = reason_name(explanation.reason);
        actor->fate->message = arena_atom(&theatre->replay->arena, explanation.message);
    }
    arena_free(&scratch);
}

millis theatre_next_wake(const struct theatre *theatre)
{
    millis wake = engine_next_wake(theatre->engine);

    return wake == NEVER ? NEVER : wake - EPOCH;
}

void theatre_record_level(struct theatre *theatre, int64_t at)
{
    struct replay *replay = theatre->replay;

    if (replay->levels.count && replay->levels.items[replay->levels.count - 1].at == at)
        replay->levels.count--;
    theatre->level.at = at;
    vector_push(&replay->levels, theatre->level);
}

void theatre_report_progress(const struct theatre *theatre, size_t done)
{
    if (theatre->progress.advance)
        theatre->progress.advance(theatre->progress.context, done, theatre->replay->fates.count);
}
