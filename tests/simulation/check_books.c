/* What berth must have on its books. */
#include "checks.h"
#include "oracle.h"
#include "room.h"
#include "trace.h"

static void compare(struct history *history, const char *whose, const char *account,
                    const struct resources *booked, struct amounts expected)
{
    struct amounts actual = amounts_of_resources(booked);

    for (enum resource kind = 0; kind < RESOURCE_KINDS; kind++) {
        if (actual.of[kind] != expected.of[kind])
            history_fail(history, "%s books %d %s on %s, whose pods have %d", whose,
                         actual.of[kind], resource_names[kind], account, expected.of[kind]);
    }
}

static void compare_nodes(struct history *history, const char *whose, const struct engine *engine,
                          const struct room *room)
{
    struct arena arena = {0};
    struct node_views views;
    size_t known = 0;

    engine_view_nodes(engine, &arena, &views);
    EACH_EXISTING (node, &room->instance->told, NODE_RECORD) {
        known++;
    }
    if (views.count != known)
        history_fail(history, "%s has %zu nodes of %zu", whose, views.count, known);
    VECTOR_EACH (view, &views) {
        struct amounts expected = room->nodes[number_in_name(view->node->object.name)].used;

        /* A view has only what its node offers. */
        if (!amounts_of_resources(&view->node->allocatable).of[GPUS])
            expected.of[GPUS] = 0;
        compare(history, whose, view->node->object.name, &view->used, expected);
    }
    arena_free(&arena);
}

static void compare_queues(struct history *history, const char *whose, const struct engine *engine,
                           const struct room *room)
{
    struct arena arena = {0};
    struct queue_views views;

    engine_view_queues(engine, &arena, &views);
    VECTOR_EACH (view, &views) {
        for (enum queue_number queue = 0; queue < QUEUES; queue++) {
            /* A restart forgets a draining queue, so what that has depends on the past. */
            if (!view->is_draining && strcmp(view->path, queue_paths[queue]) == 0)
                compare(history, whose, view->path, &view->used, room->queues[queue].used);
        }
    }
    arena_free(&arena);
}

static void audit(struct history *history, const char *whose, const struct engine *engine)
{
    struct error error;

    if (!engine_audit(engine, &error))
        history_fail(history, "the audit of %s fails: %s", whose, error.message);
}

void check_books(struct history *history, const struct instance *instance)
{
    const char *whose = instance->leads ? "the leader" : "the standby";

    audit(history, whose, instance->engine);
    if (!instance_is_listing(instance)) {
        struct room room = room_measure(history, instance);

        compare_nodes(history, whose, instance->engine, &room);
    }
}

/* At rest */

/* An engine that has been given the server's objects, and has placed nothing. */
static struct engine *start_cold(struct history *history)
{
    struct effects effects = {0};
    struct error error;
    struct engine *engine = engine_create(policy_of_configuration(&history->configuration), &error);

    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        EACH_EXISTING (record, &history->server.objects, kind) {
            struct event event = {EVENT_UPSERT, .object = object_of_record(history, record)};

            engine_apply(engine, &event, history->now);
        }
    }
    engine_step(engine, history->now, (struct step_limits){0}, &effects);
    effects_free(&effects);
    return engine;
}

static void check_usage(struct history *history)
{
    struct engine *cold = start_cold(history);
    struct room truth = room_empty(history, history->leader);

    EACH_EXISTING (pod, &history->server.objects, POD_RECORD) {
        if (pod->pod.node != NONE && !pod_has_ended(&pod->pod))
            room_add(&truth, pod, pod->pod.node);
    }
    audit(history, "a cold start", cold);
    compare_nodes(history, "a cold start", cold, &truth);
    compare_queues(history, "a cold start", cold, &truth);
    compare_nodes(history, "the leader", history->leader->engine, &truth);
    compare_queues(history, "the leader", history->leader->engine, &truth);
    engine_destroy(cold);
}

static void check_reasons(struct history *history)
{
    EACH_EXISTING (pod, &history->server.objects, POD_RECORD) {
        const struct dealings *dealings = dealings_with(history->leader, pod->number);

        if (!pod_is_waiting(history, pod))
            continue;
        if (!dealings->explained)
            history_fail(history, "p%d has not been told why it waits", pod->number);
        if (dealings->reason == REASON_VICTIMS || dealings->reason == REASON_BIND_FAILED ||
            dealings->reason == REASON_GATED)
            history_fail(history, "p%d is left with the passing reason %s", pod->number,
                         reason_name(dealings->reason));
    }
}

void check_at_rest(struct history *history)
{
    check_usage(history);
    oracle_judge_waiting_pods(history);
    check_reasons(history);
}

void check_nothing_is_left(struct history *history)
{
    const struct engine *engine = history->leader->engine;
    struct arena arena = {0};
    struct job_views jobs;

    engine_view_jobs(engine, &arena, &jobs);
    if (jobs.count)
        history_fail(history, "the job %s outlives its pods", jobs.items[0].name);
    if (engine_next_wake(engine) != NEVER)
        history_fail(history, "a timer is left with nothing to wait for");
    arena_free(&arena);
}
