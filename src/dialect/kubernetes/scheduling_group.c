#include "dialect/kubernetes/scheduling_group.h"

#include "dialect/pod_group.h"
#include "dialect/pod_readers.h"

#define SCHEDULED "PodGroupScheduled"
#define INITIALLY_SCHEDULED "PodGroupInitiallyScheduled"

static const char *const no_names[] = {NULL};

void read_scheduling_group(struct decoder *decoder, const struct value *spec, struct pod *pod)
{
    const struct value *group =
        read_mapping(decoder, value_get(spec, "schedulingGroup"), NAMES("podGroupName"));
    const struct value *workload = read_mapping(decoder, value_get(spec, "workloadRef"),
                                                NAMES("name", "podGroup", "podGroupReplicaKey"));
    struct pod_reading reading = {.pod = pod};

    if (group) {
        const char *name = read_string(decoder, read_required(decoder, group, "podGroupName"), "");

        pod_join(&reading,
                 &(struct membership){.gang = {.family = SCHEDULING_GROUP, .name = name}});
    }
    if (workload) {
        struct gang_name gang = {.family = SCHEDULING_WORKLOAD_FAMILY};

        gang.name = read_string(decoder, read_required(decoder, workload, "name"), "");
        gang.part = read_string(decoder, read_required(decoder, workload, "podGroup"), "");
        gang.replica = read_string(decoder, value_get(workload, "podGroupReplicaKey"), NULL);
        pod_join(&reading, &(struct membership){.gang = gang});
    }
}

/* The pods of a basic group wait for it to exist, and then go one by one. */
static int32_t read_minimum(struct decoder *decoder, const struct value *owner, const char *key)
{
    const struct value *policy =
        read_mapping(decoder, read_required(decoder, owner, key), NAMES("basic", "gang"));
    const struct value *gang = read_mapping(decoder, value_get(policy, "gang"), NAMES("minCount"));

    if (policy && !gang == !value_get(policy, "basic"))
        value_fail(policy, decoder_fault(decoder), "needs exactly one of basic and gang");
    if (!gang)
        return 1;
    return read_int32(decoder, read_required(decoder, gang, "minCount"), 1, GANG_MAX_MINIMUM, 1);
}

static void read_workload(struct decoder *decoder, const struct value *value,
                          struct gang_object *gang)
{
    const struct value *spec = read_mapping(decoder, read_required(decoder, value, "spec"),
                                            NAMES("controllerRef", "podGroups"));
    const struct value *groups = read_list(decoder, read_required(decoder, spec, "podGroups"));

    gang->parts.items =
        arena_alloc(&gang->object.arena, count_of(groups), sizeof(struct gang_part));
    VALUE_EACH (group, groups) {
        struct gang_rules *draft = gang_rules_draft();
        const char *name = read_string(decoder, read_required(decoder, group, "name"), "");

        read_mapping(decoder, group, NAMES("name", "policy"));
        if (*name && find_item(groups, "name", name) != group)
            value_fail(group, decoder_fault(decoder), "\"%.80s\" is declared twice", name);
        draft->minimum = read_minimum(decoder, group, "policy");
        gang->parts.items[gang->parts.count++] =
            (struct gang_part){arena_atom(&gang->object.arena, name),
                               pod_group_finish_rules(decoder, "Workload", draft)};
    }
}

struct object *scheduling_workload_decode(const struct value *value,
                                          const struct decode_options *options, struct error *error)
{
    struct gang_object *gang = object_create(OBJECT_GANG, sizeof(*gang));
    struct decoder decoder;

    decoder_init(&decoder, value, options->manifest, error);
    if (read_metadata(&decoder, value, true, options->default_namespace, &gang->object)) {
        read_workload(&decoder, value, gang);
        if (!decoder.failed || !options->manifest)
            return &gang->object;
    }
    object_free(&gang->object);
    return NULL;
}

/* One version spells it "PodGroup" or "Pod", and later ones {all: {}} or {single: {}}. */
static bool is_evicted_whole(struct decoder *decoder, const struct value *mode)
{
    if (!mode || mode->type != VALUE_OBJECT)
        return read_choice(decoder, mode, NAMES("Pod", "PodGroup"), 0);
    return value_get(read_mapping(decoder, mode, NAMES("single", "all")), "all") != NULL;
}

static void read_group(struct decoder *decoder, const struct value *spec, struct gang_rules *draft)
{
    struct arena *arena = &draft->shared.arena;

    read_mapping(decoder, spec,
                 NAMES("podGroupTemplateRef", "workloadRef", "schedulingPolicy",
                       "schedulingConstraints", "resourceClaims", "priorityClassName", "priority",
                       "disruptionMode", "preemptionPolicy", "parentCompositePodGroupName"));

    const struct value *constraints =
        read_mapping(decoder, value_get(spec, "schedulingConstraints"), NAMES("topology"));

    draft->minimum = read_minimum(decoder, spec, "schedulingPolicy");
    draft->evicted_whole = is_evicted_whole(decoder, value_get(spec, "disruptionMode"));
    draft->priority_class =
        arena_atom(arena, read_string(decoder, value_get(spec, "priorityClassName"), NULL));

    const struct value *levels = read_list(decoder, value_get(constraints, "topology"));

    VALUE_EACH (level, read_at_most(decoder, levels, GANG_MAX_LEVELS)) {
        read_mapping(decoder, level, NAMES("key"));
        atoms_add(&draft->locality.required, arena, read_label_key(decoder, level, "key"));
    }
    if (count_of(read_list(decoder, value_get(spec, "resourceClaims"))))
        draft->problem = arena_atom(arena, "berth can't honour the PodGroup's resourceClaims.");
    if (read_string(decoder, value_get(spec, "parentCompositePodGroupName"), NULL))
        draft->problem =
            arena_atom(arena, "berth can't honour the PodGroup's parentCompositePodGroupName.");
}

static bool shows_true(const struct gang_object *group, const char *type)
{
    const struct value *condition = find_item(value_get(group->shown, "conditions"), "type", type);

    return string_equal(value_text_at(condition, "status"), "True");
}

struct object *scheduling_group_decode(const struct value *value,
                                       const struct decode_options *options, struct error *error)
{
    static const struct pod_group_format format = {read_group, no_names, no_names};
    struct object *object = pod_group_decode(&format, value, options, error);
    struct gang_object *group = (struct gang_object *)object;

    if (group)
        group->shown_started =
            shows_true(group, SCHEDULED) || shows_true(group, INITIALLY_SCHEDULED);
    return object;
}

bool scheduling_holds_only_templates(const struct value *object)
{
    return string_equal(value_text_at(object, "kind"), "Workload") &&
           string_starts_with(value_text_at(object, "apiVersion"), SCHEDULING_GROUP "/") &&
           !value_at(object, "spec.podGroups");
}

/* Once it is true, it stays so. */
static bool write_condition(struct text *out, const char *type, const struct gang_object *gang,
                            const struct gang_status *status, millis now)
{
    struct group_condition condition = {type, "Scheduled", "", .is_false = false};

    if (shows_true(gang, type) || !(status->started || status->unschedulable))
        return false;
    if (!status->started)
        condition =
            (struct group_condition){type, "Unschedulable", status->message, .is_false = true};

    struct group_patch patch = group_patch_begin(out, gang, NULL, now);

    group_patch_conditions(&patch, "type", &condition, no_names);
    return group_patch_end(&patch);
}

bool scheduling_write_scheduled(struct text *out, const struct gang_object *gang,
                                const struct gang_status *status, millis now)
{
    return write_condition(out, SCHEDULED, gang, status, now);
}

bool scheduling_write_initially_scheduled(struct text *out, const struct gang_object *gang,
                                          const struct gang_status *status, millis now)
{
    return write_condition(out, INITIALLY_SCHEDULED, gang, status, now);
}
