/* The application that a pod is part of, and the gang that its task groups make of it. */
#include "dialect/pod_readers.h"
#include "dialect/yunikorn/task_groups.h"

#define APPLICATION_KEY YUNIKORN_DOMAIN "/app-id"
#define GROUP_NAME_KEY YUNIKORN_DOMAIN "/task-group-name"
#define UNIQUE_SUFFIX "-uniqueautogen"

static const char *given_application(const struct pod_reading *reading)
{
    const char *sources[] = {
        pod_label(reading, APPLICATION_KEY),
        pod_annotation(reading, APPLICATION_KEY),
        pod_label(reading, "applicationId"),
        pod_label(reading, "spark-app-selector"),
    };

    for (size_t i = 0; i < ARRAY_LEN(sources); i++) {
        if (sources[i] && *sources[i])
            return sources[i];
    }
    return NULL;
}

/* A template has no UID, so its pods come here again when they are stamped. */
atom yunikorn_own_application(struct pod *pod, const char *name)
{
    struct arena *arena = &pod->object.arena;

    if (name && pod->object.uid && string_ends_with(name, UNIQUE_SUFFIX))
        name = arena_format(arena, "%.*s-%s", (int)(strlen(name) - strlen(UNIQUE_SUFFIX)), name,
                            pod->object.uid);
    return arena_atom(arena, name);
}

static atom read_application(const struct pod_reading *reading, bool in_gang)
{
    struct pod *pod = reading->pod;
    const char *name = given_application(reading);

    if (!name && (in_gang || string_equal(pod->scheduler_name, "yunikorn")))
        name = arena_format(&pod->object.arena, "yunikorn-%s-autogen", pod->identity->namespace);
    return yunikorn_own_application(pod, name);
}

void yunikorn_read_application(const struct pod_reading *reading)
{
    struct pod *pod = reading->pod;
    const char *groups = pod_annotation(reading, TASK_GROUPS_KEY);
    const char *role = pod_annotation(reading, GROUP_NAME_KEY);
    struct membership membership = {.role = role && *role ? role : NULL};
    struct error error;

    pod->application = read_application(reading, groups || membership.role);
    if (groups) {
        membership.rules = task_groups_read(pod->identity->namespace, groups,
                                            pod_annotation(reading, GANG_PARAMETERS_KEY), &error);
        if (!membership.rules) {
            pod_refuse(reading, "%s", error.message);
            return;
        }
    }
    if (membership.rules && !membership.rules->roles.count) {
        gang_rules_release(membership.rules);
        membership.rules = NULL;
    }
    if (!membership.rules && !membership.role)
        return;
    membership.gang = (struct gang_name){.family = YUNIKORN_DOMAIN, .name = pod->application};
    membership.optional = !membership.rules;
    pod_join(reading, &membership);
}
