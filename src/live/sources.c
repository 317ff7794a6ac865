#include "live/sources.h"

#include <assert.h>

#include "base/log.h"
#include "dialect/berth/instances.h"
#include "dialect/kinds.h"
#include "dialect/volcano/queue.h"
#include "dialect/volcano/vgpu.h"
#include "kube/reflector.h"
#include "live/flaws.h"
#include "live/queues.h"

/* One kind's list and watch. Its place in the table of kinds is its number for the engine. */
struct source {
    struct sources *all;
    const struct kind *kind;
    struct reflector *reflector;
    size_t listed; /* objects in its first list */
    bool synced;
};

struct sources {
    struct sources_options options;
    struct source *items;
    size_t count;
    size_t unsynced;
    millis started;
    struct queue_record queues;
    struct flaw_record flaws;
};

static void apply_from(struct source *source, enum event_type type, struct object *object)
{
    struct outlet *outlet = source->all->options.outlet;
    int number = (int)(source - source->all->items);

    outlet->apply(outlet->context,
                  &(struct event){.type = type, .source = number, .object = object});
}

static bool has_left_devices(const struct sources_options *options, const struct pod *pod,
                             const struct value *value)
{
    return pod->grants && pod_finished(pod) && !options->outlet->standing_by &&
           engine_answers_to(options->engine, pod->scheduler_name) &&
           vgpu_is_unclaimed(value_at(value, "metadata.annotations"));
}

/* What the pod's new state means for the writes about it. */
static void revise_writes(const struct sources_options *options, const struct pod *pod,
                          const struct value *value, bool deleted)
{
    struct outlet *outlet = options->outlet;
    bool has_ended = deleted || pod_finished(pod);

    /* Whoever bound or deleted the pod, it must not now be marked as waiting. */
    if (deleted || pod->node_name)
        writer_withdraw(outlet->writer, pod->object.uid);
    /* That write brings the pod again, and only then may its node's lock pass to the next. */
    if (has_left_devices(options, pod, value))
        unclaimed_submit(outlet, pod);
    else if (has_ended || pod->node_name)
        node_locks_see_pod(outlet, pod->object.uid, has_ended);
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
    if (object->kind == OBJECT_POD && source->all->options.shared)
        assignment_read((struct pod *)object, value);
    if (!deleted)
        flaw_record_see(&source->all->flaws, kind->name, object);
    if (object->kind == OBJECT_POD)
        revise_writes(&source->all->options, (struct pod *)object, value, deleted);
    if (object->kind == OBJECT_NODE)
        node_locks_see_node(source->all->options.outlet, object->name);
    if (kind->write_status)
        map_put_string(&source->all->options.outlet->kind_of_family, kind->family, (void *)kind);
    if (object->kind == OBJECT_QUEUE && !deleted)
        queue_record_see(&source->all->queues, (struct queue_object *)object);
    source->listed += !source->synced;
    apply_from(source, deleted ? EVENT_DELETE : EVENT_UPSERT, object);
}

static void on_list_begin(void *context)
{
    struct source *source = context;

    source->listed = 0;
    if (source->kind->object_kind == OBJECT_QUEUE)
        source->all->queues = (struct queue_record){0};
    apply_from(source, EVENT_LIST_BEGIN, NULL);
}

static void log_ready(const struct sources *sources)
{
    struct text counts = {0};

    VECTOR_EACH (source, sources) {
        if (source->listed)
            text_format(&counts, "%s%s: %zu", counts.length ? ", " : "", source->kind->plural,
                        source->listed);
    }
    log_info("ready: listed the cluster in %.2f s (%s)",
             (double)(loop_now(kube_client_loop(sources->options.client)) - sources->started) /
                 SECONDS(1),
             counts.length ? counts.bytes : "empty");
    text_free(&counts);
}

static void settle_stand_in(struct source *source);

/* Only Volcano's scheduler makes the queues that its webhook and controller count on. */
static void complete_queues(const struct source *source)
{
    const struct sources_options *options = &source->all->options;

    if (source->kind->object_kind == OBJECT_QUEUE && !options->outlet->standing_by &&
        reflector_is_served(source->reflector) && !reflector_is_behind(source->reflector) &&
        engine_answers_to(options->engine, VOLCANO_SCHEDULER_NAME))
        queue_record_complete(&source->all->queues, options->outlet);
}

static void on_caught_up(void *context)
{
    struct source *source = context;
    const struct sources_options *options = &source->all->options;

    complete_queues(source);
    options->on_caught_up(options->context);
}

static void on_list_end(void *context)
{
    struct source *source = context;

    settle_stand_in(source);
    complete_queues(source);
    apply_from(source, EVENT_LIST_END, NULL);
    if (!source->synced && --source->all->unsynced == 0)
        log_ready(source->all);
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
        .on_caught_up = on_caught_up,
        .context = source,
    };

    source->reflector = reflector_start(source->all->options.client, &options);
}

/* Follows the next version of the source's kind if the server lacks this one; else empties it. */
static void settle_stand_in(struct source *source)
{
    struct source *next = source + 1;

    if (next == source->all->items + source->all->count || !next->kind->stands_in)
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

struct sources *sources_start(const struct sources_options *options)
{
    struct sources *sources = xmalloc(sizeof(*sources));

    assert(kind_count <= EVENT_MAX_SOURCES);
    *sources = (struct sources){
        .options = *options,
        .items = xcalloc(kind_count, sizeof(struct source)),
        .count = kind_count,
        .unsynced = kind_count,
        .started = loop_now(kube_client_loop(options->client)),
    };
    for (size_t i = 0; i < kind_count; i++) {
        sources->items[i] = (struct source){.all = sources, .kind = &kinds[i]};
        if (!kinds[i].stands_in)
            start_source(&sources->items[i]);
    }
    return sources;
}

void sources_destroy(struct sources *sources)
{
    if (!sources)
        return;
    VECTOR_EACH (source, sources)
        reflector_destroy(source->reflector);
    free(sources->items);
    flaw_record_free(&sources->flaws);
    free(sources);
}

bool sources_are_listed(const struct sources *sources)
{
    return !sources->unsynced;
}

static bool is_written_by_berth(const struct kind *kind)
{
    enum object_kind which = kind->object_kind;

    return which == OBJECT_POD || which == OBJECT_CLAIM || which == OBJECT_VOLUME ||
           which == OBJECT_QUEUE || kind->write_status;
}

void sources_catch_up(struct sources *sources)
{
    VECTOR_EACH (source, sources) {
        if (source->reflector && is_written_by_berth(source->kind))
            reflector_catch_up(source->reflector);
    }
}

bool sources_are_behind(const struct sources *sources)
{
    VECTOR_EACH (source, sources) {
        if (source->reflector && reflector_is_behind(source->reflector))
            return true;
    }
    return false;
}
