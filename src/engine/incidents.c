#include "engine/incidents.h"

static struct incident *copy_incident(struct arena *arena, const struct incident *incident)
{
    struct incident *copy = arena_new(arena, struct incident);

    *copy = (struct incident){
        .kind = incident->kind,
        .namespace = arena_copy(arena, incident->namespace),
        .pod_name = arena_copy(arena, incident->pod_name),
        .pod_uid = arena_copy(arena, incident->pod_uid),
        .scheduler_name = arena_copy(arena, incident->scheduler_name),
        .application = arena_copy(arena, incident->application),
        .node = arena_copy(arena, incident->node),
        .node_uid = arena_copy(arena, incident->node_uid),
        .message = arena_copy(arena, incident->message),
    };
    return copy;
}

static void append(struct effects *effects, const struct incident *incident)
{
    struct effect effect = {EFFECT_INCIDENT, .incident = copy_incident(&effects->arena, incident)};

    vector_push(&effects->list, effect);
}

void incident_record(struct engine *engine, enum incident_kind kind, const struct task *task,
                     int node, const char *format, ...)
{
    const struct pod *pod = task->pod;
    const struct node *place = node == NO_NODE ? NULL : cluster_node(&engine->world.cluster, node);
    struct text message = {0};
    va_list arguments;

    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);

    struct incident incident = {
        .kind = kind,
        .namespace = pod->object.namespace,
        .pod_name = pod->object.name,
        .pod_uid = pod->object.uid,
        .scheduler_name = pod->scheduler_name,
        .application = task->gang ? task->gang->key.name.name : pod->application,
        .node = place ? place->object.name : NULL,
        .node_uid = place ? place->object.uid : NULL,
        .message = text_string(&message),
    };

    append(&engine->incidents, &incident);
    text_free(&message);
}

void incidents_of_reservation(struct engine *engine, const struct unit_hold *hold,
                              enum incident_kind kind, const char *why)
{
    /* A gang whose members are all declared still has a pod that waits for them. */
    const struct task *stand_in =
        hold->unit->of_gang ? gang_first_waiting(unit_gang(hold->unit)) : NULL;
    int last_node = NO_NODE;

    VECTOR_EACH (seat, &hold->hold.seats) {
        const struct task *task = seat->claimant ? allocation_task(seat->claimant) : stand_in;

        if (!task || (!seat->claimant && seat->node == last_node))
            continue;
        last_node = seat->node;

        const struct object *pod = &task->pod->object;
        atom node = engine->world.cluster.sites[seat->node]->name;

        if (kind == INCIDENT_RESERVED)
            incident_record(engine, kind, task, seat->node, "Reserved room on %s for %s/%s", node,
                            pod->namespace, pod->name);
        else
            incident_record(engine, kind, task, seat->node,
                            "Unreserved room on %s for %s/%s, because %s", node, pod->namespace,
                            pod->name, why);
    }
}

void incident_if_on_reserved_node(struct engine *engine, const struct task *task)
{
    const struct object *pod = &task->pod->object;
    int node = allocation_node(&task->allocation);

    if (task->allocation.site->reserved_seats)
        incident_record(engine, INCIDENT_PLACED_ON_RESERVED, task, node,
                        "Placed %s/%s on %s, which is reserved", pod->namespace, pod->name,
                        task->allocation.site->name);
}

void incidents_emit(struct engine *engine, struct effects *out)
{
    VECTOR_EACH (effect, &engine->incidents.list)
        append(out, effect->incident);
    effects_clear(&engine->incidents);
}
