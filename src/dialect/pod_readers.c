#include "dialect/pod_readers.h"

static void (*const readers[])(const struct pod_reading *reading) = {
    berth_read_gang,          yunikorn_read_application, godel_read_pod,
    godel_read_reservation,   godel_read_preemption,     volcano_read_pod,
    volcano_read_membership,  godel_read_membership,     coscheduling_read_membership,
    yunikorn_read_pod,        berth_read_queue, /* after the others, over which it wins */
    berth_read_start_mark,                      /* after every reader of a membership */
    volcano_read_shared_gpus,
};

void pod_readers_run(const struct value *metadata, const struct value *spec, struct pod *pod,
                     struct shape *draft)
{
    struct pod_reading reading = {value_get(metadata, "labels"), value_get(metadata, "annotations"),
                                  pod, draft, spec};

    for (size_t i = 0; i < ARRAY_LEN(readers); i++)
        readers[i](&reading);
}

static const struct submitter *copy_submitter(struct arena *arena, const struct submitter *original)
{
    if (!original)
        return NULL;

    struct submitter *copy = arena_new(arena, struct submitter);

    copy->user = arena_retain(arena, original->user);
    copy->groups = atoms_copy(arena, &original->groups);
    copy->key = arena_retain(arena, original->key);
    return copy;
}

void pod_readers_stamp(const struct pod *model, struct pod *pod)
{
    pod->application = yunikorn_own_application(pod, model->application);
    pod->replacement_key = arena_retain(&pod->object.arena, model->replacement_key);
    pod->queue = arena_retain(&pod->object.arena, model->queue);
    pod->keep_room_for = model->keep_room_for;
    pod->submitter = copy_submitter(&pod->object.arena, model->submitter);
    pod->is_driver = model->is_driver;
    pod->consent = model->consent;
    pod->protected_for = model->protected_for;
    pod->never_preempts = model->never_preempts;
    if (!model->membership)
        return;

    struct membership membership = *model->membership;

    if (membership.gang.name == model->application)
        membership.gang.name = pod->application;
    if (membership.rules)
        gang_rules_retain(membership.rules);
    pod_join(&(struct pod_reading){.pod = pod}, &membership);
}

bool pod_refuse(const struct pod_reading *reading, const char *format, ...)
{
    struct text reason = {0};
    va_list arguments;

    if (reading->pod->unsupported)
        return false;
    va_start(arguments, format);
    text_vformat(&reason, format, arguments);
    va_end(arguments);
    reading->pod->unsupported = arena_copy(&reading->pod->object.arena, text_string(&reason));
    text_free(&reason);
    return false;
}

void pod_join(const struct pod_reading *reading, const struct membership *membership)
{
    struct pod *pod = reading->pod;
    struct arena *arena = &pod->object.arena;
    const struct membership *earlier = pod->membership;
    const struct gang_name *gang = &membership->gang;

    if (earlier && !earlier->optional) {
        if (!membership->optional)
            pod_refuse(reading, "it is in two gangs: \"%.80s\" of %s and \"%.80s\" of %s",
                       earlier->gang.name, earlier->gang.family, gang->name, gang->family);
        gang_rules_release(membership->rules);
        return;
    }

    struct membership *joined = arena_new(arena, struct membership);

    *joined = *membership;
    joined->gang.family = arena_atom(arena, gang->family);
    joined->gang.name = arena_atom(arena, gang->name);
    joined->gang.part = arena_atom(arena, gang->part);
    joined->gang.replica = arena_atom(arena, gang->replica);
    joined->role = arena_atom(arena, membership->role);
    gang_rules_release(earlier ? earlier->rules : NULL);
    pod->membership = joined;
}
