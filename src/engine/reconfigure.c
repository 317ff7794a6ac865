#include "engine/reconfigure.h"

#include "engine/queue_rules.h"

/* Queues' node affinity */

struct queue_pipeline {
    struct queue_pipeline_key {
        const struct pipeline *original;
        uint64_t queue_serial;
    } key;
    struct profile profile;
    struct pipeline pipeline;
};

static bool has_node_affinity(const struct queue *queue)
{
    return queue->settings.required_nodes.present || queue->settings.preferred_nodes.count;
}

static void add_affinity(struct profile *profile, const struct queue_settings *settings,
                         struct arena *arena)
{
    const struct node_term *own = profile->added_preferred.items;
    size_t own_count = profile->added_preferred.count;

    profile->added_required =
        node_selectors_intersect(arena, &profile->added_required, &settings->required_nodes);
    arena_slice(arena, &profile->added_preferred, own_count + settings->preferred_nodes.count);
    for (size_t i = 0; i < profile->added_preferred.count; i++) {
        const struct node_term *term =
            i < own_count ? &own[i] : &settings->preferred_nodes.items[i - own_count];

        profile->added_preferred.items[i] = node_terms_intersect(arena, term, NULL);
    }
}

const struct pipeline *pipeline_in_queue(struct engine *engine, const struct pipeline *pipeline,
                                         const struct queue *queue)
{
    struct queue_settings fallback = {.required_nodes =
                                          engine->policy->queues.objects.nodes_by_default};

    while (queue && !has_node_affinity(queue))
        queue = queue->parent;
    if (!queue && !fallback.required_nodes.present)
        return pipeline;

    struct arena *arena = &engine->derived_arena;
    struct queue_pipeline_key key = {pipeline, queue ? queue->serial : 0};
    struct queue_pipeline *derived = map_get_bytes(&engine->queue_pipelines, &key, sizeof(key));

    if (!derived) {
        derived = arena_new(arena, struct queue_pipeline);
        derived->key = key;
        derived->profile = *pipeline->profile;
        add_affinity(&derived->profile, queue ? &queue->settings : &fallback, arena);
        pipeline_assemble(&derived->pipeline, &derived->profile, &engine->world,
                          engine->plugin_states, arena);
        map_put_bytes(&engine->queue_pipelines, &derived->key, sizeof(key), derived);
    }
    return &derived->pipeline;
}

void forget_derived(struct engine *engine)
{
    order_clear(engine);
    placer_clear(&engine->placer);
    queue_rules_forget(engine);
    map_free(&engine->queue_pipelines);
    map_free(&engine->bounded_pipelines);
    arena_free(&engine->derived_arena);
}

/* Starting afresh */

static void stop_everything(struct engine *engine)
{
    LIST_EACH (gang, &engine->gangs.all, struct gang, link)
        gang_stop_waiting(engine, gang);
    LIST_EACH (task, &engine->tasks, struct task, link)
        task_pause(engine, task);
    LIST_EACH (job, &engine->jobs.all, struct job, link)
        job_leave_quotas(job);
    forget_derived(engine);
}

static void start_everything(struct engine *engine)
{
    queue_tree_rebuild(&engine->queues, &engine->policy->queues, &engine->world.catalog);
    LIST_EACH (job, &engine->jobs.all, struct job, link)
        job_find_queue(engine, job);
    LIST_EACH (task, &engine->tasks, struct task, link) {
        task_review_ownership(engine, task);
        task_resume(engine, task);
    }
    queue_tree_prune_all(engine, false);
    preemption_note_policy(engine);
    engine->queues_stale = false;
    engine->usage_changed = true;
    engine->admissions.stale = true;
}

void reconfigure_if_stale(struct engine *engine)
{
    if (!engine->queues_stale)
        return;
    stop_everything(engine);
    start_everything(engine);
}

bool engine_set_policy(struct engine *engine, struct policy *policy, struct error *error)
{
    struct arena arena = {0};
    struct pipeline *pipelines = arena_alloc(&arena, policy->profiles.count, sizeof(*pipelines));

    for (size_t i = 0; i < policy->profiles.count; i++) {
        if (!pipeline_build(&pipelines[i], &policy->profiles.items[i], &engine->world,
                            engine->plugin_states, &arena, error)) {
            arena_free(&arena);
            policy_free(policy);
            return false;
        }
    }
    stop_everything(engine);
    arena_free(&engine->pipeline_arena);
    policy_free(engine->policy);
    engine->policy = policy;
    engine->pipeline_arena = arena;
    engine->pipelines.items = pipelines;
    engine->pipelines.count = policy->profiles.count;
    start_everything(engine);
    return true;
}
