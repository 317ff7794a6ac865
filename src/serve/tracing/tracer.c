#include "serve/tracing/tracer.h"

#include "base/log.h"
#include "base/map.h"
#include "serve/tracing/journey.h"

enum {
    /* Past this, a waiting pod is first noted when it preempts or is placed. */
    MAX_WAITING_JOURNEYS = 10000
};

struct trace {
    struct link link;
    struct trace_key {
        atom namespace;
        atom gang; /* NULL for a lone pod */
    } key;
    struct arena arena;
    const char *unit; /* the name of the gang or the pod */
    atom queue;
    struct span root;
    bool sampled;
    int64_t pods;
    size_t holders; /* its journeys, and the tracer while others may join it */
};

struct tracer {
    struct witness witness;
    struct loop *loop;
    const struct engine *engine;
    struct arena arena;
    struct trace_settings settings;
    struct exporter *exporter;
    struct list journeys;
    struct map journeys_by_uid;
    struct list joinable; /* gangs' traces, until the next step ends */
    struct map joinable_by_key;
    bool review_owed; /* pods may have gone without an event of their own */
};

/* Traces */

static struct trace *create_trace(const struct tracer *tracer, const struct journey *first)
{
    struct trace *trace = xcalloc(1, sizeof(*trace));

    trace->key.namespace = arena_retain(&trace->arena, first->namespace);
    trace->key.gang = arena_retain(&trace->arena, first->gang);
    trace->queue = arena_retain(&trace->arena, first->queue);
    trace->root = (struct span){
        .trace_id = {span_id_create(), span_id_create()},
        .id = span_id_create(),
        .name = first->gang ? "schedule gang" : "schedule pod",
        .began = first->waiting_since,
    };
    trace->unit = first->gang ? first->gang : arena_copy(&trace->arena, first->name);
    trace->sampled =
        (double)(trace->root.trace_id[1] >> 11) * 0x1p-53 < tracer->settings.sampled_share;
    return trace;
}

static void release_trace(struct tracer *tracer, struct trace *trace)
{
    struct attribute attributes[] = {
        {"k8s.namespace.name", .text = trace->key.namespace},
        {trace->key.gang ? "berth.gang" : "k8s.pod.name", .text = trace->unit},
        {trace->queue ? "berth.queue" : NULL, .text = trace->queue},
        {"berth.pods", .number = trace->pods},
    };
    struct span root = trace->root;

    if (--trace->holders)
        return;
    root.attributes = (struct attributes){attributes, ARRAY_LEN(attributes)};
    if (trace->sampled)
        exporter_add(tracer->exporter, &root);
    arena_free(&trace->arena);
    free(trace);
}

static void join_trace(struct tracer *tracer, struct journey *journey)
{
    struct trace_key key = {journey->namespace, journey->gang};
    struct trace *trace = map_get_bytes(&tracer->joinable_by_key, &key, sizeof(key));

    if (!trace) {
        trace = create_trace(tracer, journey);
        if (journey->gang) {
            map_put_bytes(&tracer->joinable_by_key, &trace->key, sizeof(key), trace);
            list_append(&tracer->joinable, &trace->link);
            trace->holders++;
        }
    }
    trace->root.began = MIN(trace->root.began, journey->waiting_since);
    trace->pods++;
    trace->holders++;
    journey->trace = trace;
}

static void close_joinable(struct tracer *tracer)
{
    LIST_EACH (trace, &tracer->joinable, struct trace, link) {
        map_remove_bytes(&tracer->joinable_by_key, &trace->key, sizeof(trace->key));
        list_remove(&tracer->joinable, &trace->link);
        release_trace(tracer, trace);
    }
}

/* Journeys */

static struct journey *find_journey(const struct tracer *tracer, const char *uid)
{
    return map_get_string(&tracer->journeys_by_uid, uid);
}

static void forget_journey(struct tracer *tracer, struct journey *journey)
{
    if (journey->trace)
        release_trace(tracer, journey->trace);
    map_remove_string(&tracer->journeys_by_uid, journey->uid);
    list_remove(&tracer->journeys, &journey->link);
    journey_destroy(journey);
}

/* Accepts NULL. */
static void end_journey(struct tracer *tracer, struct journey *journey,
                        enum journey_outcome outcome, const char *failure)
{
    if (!journey)
        return;
    if (!journey->trace)
        join_trace(tracer, journey);

    struct ending ending = {outcome, failure, loop_nanos(tracer->loop)};
    struct trace *trace = journey->trace;

    trace->root.ended = ending.time;
    if (!trace->root.failure)
        trace->root.failure = arena_copy(&trace->arena, failure);
    if (trace->sampled)
        journey_export(journey, &ending, &trace->root, tracer->exporter);
    forget_journey(tracer, journey);
}

/* NULL if the pod is not followed. */
static struct journey *follow(struct tracer *tracer, const struct pod *pod,
                              const struct effect *effect, struct interval step)
{
    struct journey *journey = find_journey(tracer, pod->object.uid);
    bool crowded = effect->type == EFFECT_WAITING && tracer->journeys.count >= MAX_WAITING_JOURNEYS;
    struct progress_view progress;

    if ((!journey && crowded) || !engine_view_progress(tracer->engine, pod->object.uid, &progress))
        return NULL;
    if (!journey) {
        journey = journey_create(pod, &progress);
        map_put_string(&tracer->journeys_by_uid, journey->uid, journey);
        list_append(&tracer->journeys, &journey->link);
    }
    atom_assign(&journey->queue, progress.queue);
    journey_note(journey, effect, step);
    return journey;
}

static void review_journeys(struct tracer *tracer)
{
    struct progress_view progress;

    LIST_EACH (journey, &tracer->journeys, struct journey, link) {
        if (!journey->trace && !engine_view_progress(tracer->engine, journey->uid, &progress))
            end_journey(tracer, journey, JOURNEY_WITHDRAWN, NULL);
    }
    tracer->review_owed = false;
}

/* The witness */

static void note_effect(struct tracer *tracer, const struct effect *effect, struct interval step)
{
    if (effect->type == EFFECT_BIND) {
        struct journey *journey = follow(tracer, effect->pod, effect, step);

        if (journey && !journey->trace)
            join_trace(tracer, journey);
    } else if (effect->type == EFFECT_WAITING) {
        follow(tracer, effect->pod, effect, step);
    } else if (effect->type == EFFECT_EVICT && effect->claimant) {
        follow(tracer, effect->claimant, effect, step);
    } else if (effect->type == EFFECT_FAIL) {
        end_journey(tracer, find_journey(tracer, effect->pod->object.uid), JOURNEY_TIMED_OUT,
                    effect->message);
    } else if (effect->type == EFFECT_ASSIGN) {
        end_journey(tracer, find_journey(tracer, effect->pod->object.uid), JOURNEY_WITHDRAWN, NULL);
    }
}

static void on_step(void *context, const struct effects *effects, nanos began, nanos ended)
{
    struct tracer *tracer = context;

    VECTOR_EACH (effect, &effects->list)
        note_effect(tracer, effect, (struct interval){began, ended});
    if (tracer->review_owed)
        review_journeys(tracer);
    close_joinable(tracer);
}

static void note_pod(struct tracer *tracer, const struct pod *pod, bool deleted)
{
    struct journey *journey = find_journey(tracer, pod->object.uid);

    /* The watch may show a bind before its answer comes. */
    if (journey && !journey->trace &&
        (deleted || pod->node_name || pod->terminating || pod_finished(pod)))
        end_journey(tracer, journey, JOURNEY_WITHDRAWN, NULL);
}

static void note_answer(struct tracer *tracer, const struct event *event)
{
    struct journey *journey = find_journey(tracer, event->pod_uid);

    if (!journey)
        return;
    if (event->type == EVENT_BIND_FAILED)
        end_journey(tracer, journey, JOURNEY_BIND_FAILED, event->message ? event->message : "");
    else if (event->node && !string_equal(event->node, journey->node))
        end_journey(tracer, journey, JOURNEY_WITHDRAWN, NULL);
    else
        end_journey(tracer, journey, JOURNEY_BOUND, NULL);
}

static void on_event(void *context, const struct event *event)
{
    struct tracer *tracer = context;

    if (event->type == EVENT_BIND_DONE || event->type == EVENT_BIND_FAILED)
        note_answer(tracer, event);
    else if (event->type == EVENT_LIST_END)
        tracer->review_owed = true;
    else if (event->object && event->object->kind == OBJECT_POD)
        note_pod(tracer, (const struct pod *)event->object, event->type == EVENT_DELETE);
}

/* The next leader tells of the pods that still wait, from the start of their wait. */
static void on_reset(void *context)
{
    struct tracer *tracer = context;

    LIST_EACH (journey, &tracer->journeys, struct journey, link) {
        if (journey->trace || journey->preempted_at)
            end_journey(tracer, journey, JOURNEY_INTERRUPTED, NULL);
        else
            forget_journey(tracer, journey);
    }
    close_joinable(tracer);
}

struct tracer *tracer_create(struct loop *loop, const struct engine *engine)
{
    struct tracer *tracer = xmalloc(sizeof(*tracer));
    const struct url *server = &tracer->settings.http.server;

    *tracer = (struct tracer){{on_event, on_step, on_reset, tracer}, loop, .engine = engine};
    if (!trace_settings_read(&tracer->settings, &tracer->arena)) {
        tracer_destroy(tracer);
        return NULL;
    }
    tracer->exporter = exporter_create(loop, &tracer->settings);
    log_info("sending traces to %s:%s", server->host, server->port);
    return tracer;
}

void tracer_destroy(struct tracer *tracer)
{
    if (!tracer)
        return;
    on_reset(tracer);
    exporter_destroy(tracer->exporter);
    map_free(&tracer->journeys_by_uid);
    map_free(&tracer->joinable_by_key);
    arena_free(&tracer->arena);
    free(tracer);
}

const struct witness *tracer_witness(const struct tracer *tracer)
{
    return tracer ? &tracer->witness : NULL;
}

void tracer_stop(struct tracer *tracer, loop_callback on_stopped, void *context)
{
    on_reset(tracer);
    exporter_flush(tracer->exporter, on_stopped, context);
}

struct span_counts tracer_counts(const struct tracer *tracer)
{
    return tracer ? exporter_counts(tracer->exporter) : (struct span_counts){0};
}
