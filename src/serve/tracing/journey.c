#include "serve/tracing/journey.h"

#include "net/backoff.h"

enum {
    MAX_EVENTS = 8,
    MAX_MESSAGE_BYTES = 400,
};

uint64_t span_id_create(void)
{
    uint64_t high = (uint64_t)jitter_between(0, UINT32_MAX);

    return high << 32 | (uint64_t)jitter_between(1, UINT32_MAX);
}

struct journey *journey_create(const struct pod *pod, const struct progress_view *progress)
{
    struct journey *journey = xcalloc(1, sizeof(*journey));
    struct arena *arena = &journey->arena;

    journey->uid = arena_copy(arena, pod->object.uid);
    journey->name = arena_copy(arena, pod->object.name);
    journey->namespace = arena_retain(arena, pod->object.namespace);
    journey->gang = arena_retain(arena, progress->gang);
    journey->waiting_since = MAX(progress->waiting_since, 0) * NANOS_PER_MILLI;
    return journey;
}

static void release_event(const struct span_event *event)
{
    for (size_t i = 0; i < ARRAY_LEN(event->attributes); i++)
        atom_release(event->attributes[i].text);
}

static void free_events(struct span_events *events)
{
    VECTOR_EACH (event, &events->kept)
        release_event(event);
    vector_free(&events->kept);
}

void journey_destroy(struct journey *journey)
{
    free_events(&journey->reasons);
    free_events(&journey->victims);
    atom_release(journey->queue);
    atom_release(journey->node);
    arena_free(&journey->arena);
    free(journey);
}

/* Keeps the first few and the latest. Many pods get one message, so texts are interned. */
static void add_event(struct span_events *events, struct span_event event)
{
    for (size_t i = 0; i < ARRAY_LEN(event.attributes); i++) {
        const char *text = event.attributes[i].text;

        if (text)
            event.attributes[i].text = atom_intern_bytes(text, strnlen(text, MAX_MESSAGE_BYTES));
    }
    if (events->kept.count == MAX_EVENTS) {
        release_event(&vector_pop(&events->kept));
        events->dropped++;
    }
    vector_push(&events->kept, event);
}

static void note_reason(struct journey *journey, const struct effect *effect, struct interval step)
{
    struct span_event event = {step.began, reason_name(effect->reason),
                               .attributes = {{"berth.message", .text = effect->message}}};

    if (effect->reason != REASON_VOLUMES) {
        journey->placement = (struct interval){0};
        add_event(&journey->reasons, event);
    } else if (!journey->placement.began) {
        journey->placement = step;
    }
}

static void note_victim(struct journey *journey, const struct effect *effect, struct interval step)
{
    const struct object *victim = &effect->pod->object;
    struct text name = {0};

    text_format(&name, "%s/%s", victim->namespace, victim->name);

    struct span_event event = {
        step.began, "evict",
        .attributes = {{"berth.victim", .text = name.bytes},
                       {"berth.rule", .text = eviction_rule_name(effect->rule)}}};

    if (!journey->preempted_at)
        journey->preempted_at = step.began;
    add_event(&journey->victims, event);
    text_free(&name);
}

void journey_note(struct journey *journey, const struct effect *effect, struct interval step)
{
    if (effect->type == EFFECT_WAITING) {
        note_reason(journey, effect, step);
    } else if (effect->type == EFFECT_EVICT) {
        note_victim(journey, effect, step);
    } else {
        atom_release(journey->node);
        journey->node = atom_intern(effect->node);
        if (!journey->placement.began)
            journey->placement = step;
    }
}

/* `span` has all that the pod's spans share. */
static void export_stage(struct exporter *exporter, struct span span, const char *name,
                         struct interval interval, const struct span_events *events)
{
    span.id = span_id_create();
    span.name = name;
    span.began = MIN(interval.began, interval.ended);
    span.ended = interval.ended;
    if (events) {
        span.events.items = events->kept.items;
        span.events.count = events->kept.count;
        span.dropped_events = events->dropped;
    }
    exporter_add(exporter, &span);
}

void journey_export(const struct journey *journey, const struct ending *ending,
                    const struct span *root, struct exporter *exporter)
{
    static const char *const outcomes[] = {
        [JOURNEY_BOUND] = "bound",
        [JOURNEY_BIND_FAILED] = "bind_failed",
        [JOURNEY_TIMED_OUT] = "timed_out",
        [JOURNEY_WITHDRAWN] = "withdrawn",
        [JOURNEY_INTERRUPTED] = "interrupted",
    };
    struct attribute attributes[] = {
        {"k8s.namespace.name", .text = journey->namespace},
        {"k8s.pod.name", .text = journey->name},
        {"k8s.pod.uid", .text = journey->uid},
        {journey->node ? "k8s.node.name" : NULL, .text = journey->node},
        {"berth.outcome", .text = outcomes[ending->outcome]},
    };
    struct span span = {
        .trace_id = {root->trace_id[0], root->trace_id[1]},
        .parent = root->id,
        .attributes = {attributes, ARRAY_LEN(attributes)},
    };
    struct interval placement = journey->placement;
    nanos waited_until = placement.began ? placement.began : ending->time;

    span.failure = placement.began ? NULL : ending->failure;
    export_stage(exporter, span, "wait", (struct interval){journey->waiting_since, waited_until},
                 &journey->reasons);
    span.failure = NULL;
    if (journey->preempted_at)
        export_stage(exporter, span, "preempt",
                     (struct interval){journey->preempted_at, waited_until}, &journey->victims);
    if (!placement.began)
        return;
    export_stage(exporter, span, "place", placement, NULL);
    span.failure = ending->failure;
    export_stage(exporter, span, "bind", (struct interval){placement.ended, ending->time}, NULL);
}
