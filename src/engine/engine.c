/* The engine's life, and the events that come in. */
#include <assert.h>

#include "engine/budgets.h"
#include "engine/custody.h"
#include "engine/gang_start.h"
#include "engine/happenings.h"
#include "engine/reconfigure.h"
#include "engine/reports.h"

static void init_state(struct engine *engine)
{
    memset(engine, 0, sizeof(*engine));
    world_init(&engine->world);
    engine->plugin_states = plugin_states_create(&engine->world);
    engine->placer.rankings.cluster = &engine->world.cluster;
    engine->txn.cluster = &engine->world.cluster;
    engine->holds.cluster = &engine->world.cluster;
    bindings_init(engine);
    timers_init(&engine->timers);
    order_init(engine);
    preemption_init(engine);
    lanes_init(&engine->lanes, &engine->timers, &engine->order);
}

struct engine *engine_create(struct policy *policy, struct error *error)
{
    struct engine *engine = xmalloc(sizeof(*engine));

    init_state(engine);
    if (!engine_set_policy(engine, policy, error)) {
        engine_destroy(engine);
        return NULL;
    }
    return engine;
}

static void free_state(struct engine *engine)
{
    engine->chronicler = (struct chronicler){0};
    LIST_EACH (task, &engine->tasks, struct task, link)
        task_remove(engine, task);
    gangs_free(engine);
    while (engine->holds.ranked.count)
        hold_drop(engine, unit_hold_of(engine->holds.ranked.items[engine->holds.ranked.count - 1]),
                  "");
    holds_free(&engine->holds);
    preemption_free(engine);
    effects_free(&engine->incidents);
    txn_free(&engine->txn);
    news_free(&engine->news);
    lanes_free(&engine->lanes);
    jobs_free(engine);
    forget_derived(engine);
    queue_tree_prune_all(engine, true);
    tally_free(&engine->totals);
    shards_free(engine);
    timers_free(&engine->timers);
    world_free(&engine->world);
    plugin_states_destroy(engine->plugin_states);
    arena_free(&engine->pipeline_arena);
}

void engine_destroy(struct engine *engine)
{
    if (!engine)
        return;
    free_state(engine);
    policy_free(engine->policy);
    free(engine);
}

void engine_reset(struct engine *engine)
{
    struct policy *policy = engine->policy;
    struct chronicler chronicler = engine->chronicler;
    struct error error;

    free_state(engine);
    init_state(engine);
    if (!engine_set_policy(engine, policy, &error))
        abort(); /* it was accepted before */
    engine->chronicler = chronicler;
}

static void put_node(struct engine *engine, const struct node *object,
                     const struct object *replaced)
{
    tell_of_node(engine, (const struct node *)replaced, object);
    /* A heartbeat must not cost a pass over the holds. */
    if (!replaced || !node_equal((const struct node *)replaced, object))
        holds_hide(&engine->holds);

    int node = cluster_put_node(&engine->world.cluster, object);

    if (node != NO_NODE) {
        holds_vacate_node(engine, node, false);
        news_of_node(&engine->news, node);
        preemption_note_change(engine);
    }
}

/* For any kind but pods and nodes. Either version may be NULL. */
static void note_change(struct engine *engine, const struct object *before,
                        const struct object *after)
{
    const struct object *object = after ? after : before;
    bool alike = before && after && objects_alike(before, after);

    if (!alike)
        preemption_note_change(engine);
    switch (object->kind) {
    case OBJECT_GANG:
    case OBJECT_PRIORITY_CLASS:
        gangs_note_object(engine, object,
                          !before || !after || !string_equal(before->uid, after->uid));
        break;
    case OBJECT_QUEUE:
        engine->queues_stale |= !alike;
        queues_note_shown_status(engine, object);
        break;
    case OBJECT_RESOURCE_QUOTA:
        engine->admissions.stale = true;
        break;
    case OBJECT_BUDGET:
        if (before)
            budget_forget(engine, before);
        break;
    case OBJECT_NAMESPACE:
        engine->queues_stale |= namespace_shapes_queues((const struct namespace_object *)before) ||
                                namespace_shapes_queues((const struct namespace_object *)after);
        news_of_object(&engine->news);
        break;
    default:
        if (!alike)
            news_of_object(&engine->news);
    }
}

static void upsert_object(struct engine *engine, struct object *object, struct origin origin)
{
    struct object *replaced = catalog_put(&engine->world.catalog, object, origin);

    if (object->kind == OBJECT_NODE)
        put_node(engine, (const struct node *)object, replaced);
    else
        note_change(engine, replaced, object);
    object_free(replaced);
}

static void remove_object(struct engine *engine, const struct object *like)
{
    struct object *object = catalog_take(&engine->world.catalog, like);

    if (!object)
        return;
    if (object->kind == OBJECT_NODE) {
        tell_of_node(engine, (const struct node *)object, NULL);
        holds_vacate_node(engine, cluster_find_site(&engine->world.cluster, object->name)->index,
                          true);
        cluster_remove_node(&engine->world.cluster, object->name);
        news_of_node(&engine->news, NO_NODE);
    } else {
        note_change(engine, object, NULL);
    }
    object_free(object);
}

static void apply_upsert(struct engine *engine, const struct event *event)
{
    struct origin origin = {event->source, engine->sources[event->source].generation};

    if (event->object->kind != OBJECT_POD) {
        upsert_object(engine, event->object, origin);
        return;
    }
    /* With no pods it costs nothing now, and saves going over them all later. */
    if (!engine->tasks.count)
        reconfigure_if_stale(engine);
    task_upsert(engine, (struct pod *)event->object, origin);
}

static void delete_task(struct engine *engine, struct task *task)
{
    /* A watch would have shown the bind first. A relist may have missed it, and proves nothing. */
    if (task->allocation.site && !task->allocation.bound)
        gang_note_lost_bind(engine, task);
    hold_for_replacement(engine, task);
    task_remove(engine, task);
}

static void apply_delete(struct engine *engine, struct object *like)
{
    if (like->kind == OBJECT_POD) {
        struct task *task = task_find(engine, like->uid);

        if (task)
            delete_task(engine, task);
    } else {
        remove_object(engine, like);
    }
    object_free(like);
}

static void begin_list(struct engine *engine, struct source *source)
{
    engine->open_lists += !source->listing;
    source->listing = true;
    source->generation++;
}

static bool was_left_out(const struct engine *engine, struct origin origin, int source)
{
    return origin.source == source && origin.generation != engine->sources[source].generation;
}

static void end_list(struct engine *engine, int source)
{
    if (!engine->sources[source].listing)
        return;
    engine->sources[source].listing = false;
    engine->open_lists--;
    /* Whether a job may go on in a closed queue depends on pods that may have been listed later. */
    LIST_EACH (queue, &engine->queues.all, struct queue, link)
        engine->queues_stale |= queue->settings.closed;
    LIST_EACH (task, &engine->tasks, struct task, link) {
        if (was_left_out(engine, task->origin, source))
            task_remove(engine, task);
    }
    for (size_t kind = 0; kind < OBJECT_KIND_COUNT; kind++) {
        LIST_EACH (entry, &engine->world.catalog.entries[kind], struct catalog_entry, link) {
            if (was_left_out(engine, entry->origin, source))
                remove_object(engine, entry->object);
        }
    }
}

static void apply_answer(struct engine *engine, const struct event *event)
{
    struct task *task = task_find(engine, event->pod_uid);

    if (task && event->type == EVENT_BIND_DONE)
        task_bind_done(engine, task, event->node);
    else if (task && event->type == EVENT_EVICT_FAILED)
        task_eviction_failed(engine, task);
    else if (task && event->type == EVENT_ASSIGN_FAILED)
        custody_note_failure(engine, task);
    else if (task)
        task_bind_failed(engine, task, event->message);
}

void engine_apply(struct engine *engine, const struct event *event, millis now)
{
    assert(event->source >= 0 && event->source < EVENT_MAX_SOURCES);
    engine->now = now;
    switch (event->type) {
    case EVENT_UPSERT:
        apply_upsert(engine, event);
        break;
    case EVENT_DELETE:
        apply_delete(engine, event->object);
        break;
    case EVENT_LIST_BEGIN:
        begin_list(engine, &engine->sources[event->source]);
        break;
    case EVENT_LIST_END:
        end_list(engine, event->source);
        break;
    case EVENT_CLAIM_FAILED:
        bindings_claim_failed(engine, event);
        break;
    case EVENT_LINEUP:
        shards_set_lineup(engine, event->lineup);
        break;
    case EVENT_ASSIGN_FAILED:
    case EVENT_EVICT_FAILED:
    case EVENT_BIND_DONE:
    case EVENT_BIND_FAILED:
        apply_answer(engine, event);
        break;
    }
}

const struct policy *engine_policy(const struct engine *engine)
{
    return engine->policy;
}

const struct queue_settings *engine_queue_settings(const struct engine *engine, const char *path)
{
    const struct queue *queue = queue_tree_find(&engine->queues, path);

    return queue ? &queue->settings : NULL;
}

bool engine_answers_to(const struct engine *engine, const char *scheduler_name)
{
    return atoms_contain(&engine->policy->scheduler_names, atom_find(scheduler_name));
}
