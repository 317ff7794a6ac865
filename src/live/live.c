#include "live/live.h"

#include <assert.h>
#include <ctype.h>
#include <unistd.h>

#include "base/log.h"
#include "dialect/kinds.h"
#include "dialect/volcano/queue.h"
#include "kube/reflector.h"
#include "live/outlet.h"
#include "live/queues.h"

enum {
    /* Few enough that the sockets are served between steps. */
    ATTEMPTS_IN_A_STEP = 256
};

#define STOP_GRACE SECONDS(5)

/* One kind's list and watch. Its place in the table of kinds is its number for the engine. */
struct source {
    struct live *live;
    const struct kind *kind;
    struct reflector *reflector;
    size_t listed; /* objects in its first list */
    bool synced;
};

struct live {
    struct loop *loop;
    struct kube_client *client;
    struct engine *engine;
    struct outlet outlet;
    struct queue_record queues;
    SLICE(struct source) sources;
    size_t unsynced;
    millis started;
    struct effects effects;
    struct timer *step;
    struct timer *stop_deadline; /* NULL until it is told to stop */
    loop_callback on_stopped;
    void *stopped_context;
};

static void wake(void *context)
{
    struct live *live = context;

    timer_defer(live->step);
}

static void apply(void *context, const struct event *event)
{
    struct live *live = context;

    engine_apply(live->engine, event, loop_now(live->loop));
    wake(live);
}

static void step(void *context)
{
    struct live *live = context;
    struct writer *writer = live->outlet.writer;

    if (live->stop_deadline) {
        if (writer_is_idle(writer))
            live->on_stopped(live->stopped_context);
        return;
    }

    millis now = loop_now(live->loop);
    struct step_limits limits = {
        .binds = writer_room(writer, LANE_BIND),
        .reports = writer_room(writer, LANE_STATUS),
        .attempts = ATTEMPTS_IN_A_STEP,
    };
    bool again = engine_step(live->engine, now, limits, &live->effects);
    millis next = engine_next_wake(live->engine);

    VECTOR_EACH (effect, &live->effects.list)
        outlet_send(&live->outlet, effect);
    /* An effect that needed no write brings no answer to prompt the next step. */
    if (again || (live->effects.list.count && live->effects.list.count >= limits.reports &&
                  writer_room(writer, LANE_STATUS)))
        timer_start(live->step, 0);
    else if (next > now && next != NEVER)
        timer_start(live->step, next - now);
    effects_clear(&live->effects);
}

static void apply_from(struct source *source, enum event_type type, struct object *object)
{
    int number = (int)(source - source->live->sources.items);

    apply(source->live, &(struct event){.type = type, .source = number, .object = object});
}

static void on_object(void *context, const struct value *value, bool deleted)
{
    struct source *source = context;
    const struct kind *kind = source->kind;
    struct error error;
    struct object *object =
        deleted ? NULL : kind_decode(kind, value, &(struct decode_options){0}, &error);

    if (!object && !deleted) {
        const char *name = value_text_at(value, "metadata.name");

        log_warning("leaving out %s %s, which can't be read: %s", kind->name,
                    name ? name : "with no name", error.message);
        deleted = true; /* its last readable version is no longer true */
    }
    if (deleted && !(object = kind_decode_metadata(kind, value, &error)))
        return;
    /* Whoever bound or deleted the pod, it must not now be marked as waiting. */
    if (object->kind == OBJECT_POD && (deleted || ((struct pod *)object)->node_name))
        writer_withdraw(source->live->outlet.writer, object->uid);
    if (kind->write_status)
        map_put_string(&source->live->outlet.kind_of_family, kind->family, (void *)kind);
    if (object->kind == OBJECT_QUEUE && !deleted)
        queue_record_see(&source->live->queues, (struct queue_object *)object);
    source->listed += !source->synced;
    apply_from(source, deleted ? EVENT_DELETE : EVENT_UPSERT, object);
}

static void on_list_begin(void *context)
{
    struct source *source = context;

    source->listed = 0;
    if (source->kind->object_kind == OBJECT_QUEUE)
        queue_record_free(&source->live->queues);
    apply_from(source, EVENT_LIST_BEGIN, NULL);
}

static void log_ready(const struct live *live)
{
    struct text counts = {0};

    VECTOR_EACH (source, &live->sources) {
        if (source->listed)
            text_format(&counts, "%s%s: %zu", counts.length ? ", " : "", source->kind->plural,
                        source->listed);
    }
    log_info("ready: listed the cluster in %.2f s (%s)",
             (double)(loop_now(live->loop) - live->started) / SECONDS(1),
             counts.length ? counts.bytes : "empty");
    text_free(&counts);
}

static void settle_stand_in(struct source *source);

/* Only Volcano's scheduler makes the queues that its webhook and controller count on. */
static void complete_queues(const struct source *source)
{
    struct live *live = source->live;

    if (source->kind->object_kind == OBJECT_QUEUE && reflector_is_served(source->reflector) &&
        engine_answers_to(live->engine, VOLCANO_SCHEDULER_NAME))
        queue_record_complete(&live->queues, &live->outlet);
}

static void on_list_end(void *context)
{
    struct source *source = context;

    settle_stand_in(source);
    complete_queues(source);
    apply_from(source, EVENT_LIST_END, NULL);
    if (!source->synced && --source->live->unsynced == 0)
        log_ready(source->live);
    source->synced = true;
}

static void start_source(struct source *source)
{
    struct reflector_options options = {
        .api_version = source->kind->api_version,
        .plural = source->kind->plural,
        .optional = source->kind->optional,
        .on_list_begin = on_list_begin,
        .on_object = on_object,
        .on_list_end = on_list_end,
        .context = source,
    };

    source->reflector = reflector_start(source->live->client, &options);
}

/* Follows the next version of the source's kind if the server lacks this one; else empties it. */
static void settle_stand_in(struct source *source)
{
    struct live *live = source->live;
    struct source *next = source + 1;

    if (next == live->sources.items + live->sources.count || !next->kind->stands_in)
        return;
    if (source->reflector && !reflector_is_served(source->reflector)) {
        if (!next->reflector)
            start_source(next);
        return;
    }
    reflector_destroy(next->reflector);
    next->reflector = NULL;
    on_list_begin(next);
    on_list_end(next);
}

struct live *live_start(struct kube_client *client, struct engine *engine, size_t max_in_flight)
{
    struct live *live = xmalloc(sizeof(*live));
    struct loop *loop = kube_client_loop(client);

    assert(kind_count <= EVENT_MAX_SOURCES);
    *live = (struct live){
        .loop = loop,
        .client = client,
        .engine = engine,
        .outlet = {writer_create(client, max_in_flight, wake, live), apply, live},
        .sources = {xcalloc(kind_count, sizeof(struct source)), kind_count},
        .unsynced = kind_count,
        .started = loop_now(loop),
        .step = timer_new(loop, step, live),
    };
    gethostname(live->outlet.host, sizeof(live->outlet.host) - 1);
    for (char *letter = live->outlet.host; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    for (size_t i = 0; i < kind_count; i++) {
        live->sources.items[i] = (struct source){.live = live, .kind = &kinds[i]};
        if (!kinds[i].stands_in)
            start_source(&live->sources.items[i]);
    }
    return live;
}

void live_stop(struct live *live, loop_callback on_stopped, void *context)
{
    assert(!live->stop_deadline);
    live->on_stopped = on_stopped;
    live->stopped_context = context;
    live->stop_deadline = timer_new(live->loop, on_stopped, context);
    timer_start(live->stop_deadline, STOP_GRACE);
    wake(live);
}

void live_destroy(struct live *live)
{
    if (!live)
        return;
    VECTOR_EACH (source, &live->sources)
        reflector_destroy(source->reflector);
    free(live->sources.items);
    writer_destroy(live->outlet.writer);
    map_free(&live->outlet.kind_of_family);
    queue_record_free(&live->queues);
    effects_free(&live->effects);
    timer_free(live->step);
    timer_free(live->stop_deadline);
    free(live);
}

bool live_set_policy(struct live *live, struct policy *policy, struct error *error)
{
    wake(live);
    return engine_set_policy(live->engine, policy, error);
}

void live_record(struct live *live, const struct notice_type *type, const char *kind,
                 struct pod_reference object, const char *note)
{
    struct pod_facts facts = {.pod = object, .kind = kind, .scheduler = "berth", .detail = note};

    notice_submit(&live->outlet, type, &facts);
}

const char *live_host(const struct live *live)
{
    return live->outlet.host;
}

bool live_is_ready(const struct live *live)
{
    return !live->unsynced && !live->stop_deadline;
}

const struct writer *live_writer(const struct live *live)
{
    return live->outlet.writer;
}
