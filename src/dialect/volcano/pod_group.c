#include "dialect/volcano/pod_group.h"

#include "codec/time.h"
#include "dialect/kubernetes/quota.h"
#include "dialect/pod_group.h"
#include "dialect/pod_readers.h"
#include "dialect/volcano/vgpu.h"

#define GROUP_KEY "scheduling.k8s.io/group-name"
#define ROLE_KEY "volcano.sh/task-spec"

static void read_roles(struct decoder *decoder, const struct value *value, struct gang_rules *draft)
{
    struct arena *arena = &draft->shared.arena;
    int64_t total = 0;

    value = read_mapping(decoder, value, NULL);
    draft->roles.items = arena_alloc(arena, count_of(value), sizeof(struct role));
    VALUE_EACH (member, value) {
        int32_t minimum = read_int32(decoder, member, 0, INT32_MAX, 0);

        total += minimum;
        if (minimum)
            draft->roles.items[draft->roles.count++] =
                (struct role){.name = arena_atom(arena, member->key), .minimum = minimum};
    }
    /* Volcano's rule. A Job lists every task's replicas here, even if it can start with fewer. */
    if (total > draft->minimum)
        draft->roles.count = 0;
}

static void read_network_topology(struct decoder *decoder, const struct value *value,
                                  struct gang_rules *draft)
{
    struct locality *locality = &draft->locality;
    struct arena *arena = &draft->shared.arena;

    if (!read_mapping(decoder, value, NAMES("mode", "highestTierAllowed", "highestTierName")))
        return;

    const struct value *tier = value_get(value, "highestTierAllowed");
    const char *name = read_string(decoder, value_get(value, "highestTierName"), NULL);
    bool hard = read_choice(decoder, value_get(value, "mode"), NAMES("soft", "hard"), 1);

    if (tier && name)
        value_fail(value, decoder_fault(decoder),
                   "takes \"highestTierAllowed\" or \"highestTierName\", not both");
    /* The hard mode binds only if it has a limit, and the soft one takes no notice of a limit. */
    locality->tiers = hard && (tier || name) ? TIERS_REQUIRED : TIERS_PREFERRED;
    if (locality->tiers == TIERS_PREFERRED)
        return;
    locality->highest_tier = read_int32(decoder, tier, 1, INT32_MAX, 0);
    locality->highest_tier_name = arena_atom(arena, name);
}

static millis read_wait_limit(struct decoder *decoder, const struct value *annotations)
{
    const struct value *value = value_get(annotations, "volcano.sh/sla-waiting-time");
    millis limit = 0;

    value = value ? value : value_get(annotations, "sla-waiting-time");

    const char *text = read_string(decoder, value, NULL);

    if (text && (!duration_parse(text, &limit) || limit <= 0))
        value_fail(value, decoder_fault(decoder), "\"%.80s\" must be a duration such as 1h30m",
                   text);
    return MAX(limit, 0);
}

static void read_spec(struct decoder *decoder, const struct value *spec, struct gang_rules *draft)
{
    struct arena *arena = &draft->shared.arena;

    read_mapping(decoder, spec,
                 NAMES("minMember", "minTaskMember", "minResources", "queue", "priorityClassName",
                       "networkTopology", "subGroupPolicy"));
    draft->minimum = read_int32(decoder, value_get(spec, "minMember"), 0, GANG_MAX_MINIMUM, 0);
    draft->needs_admission = true;
    draft->minimum_resources =
        read_quota_resources(decoder, arena, value_get(spec, "minResources"));
    vgpu_drop_percentage(&draft->minimum_resources);
    draft->queue = arena_atom(arena, read_string(decoder, value_get(spec, "queue"), "default"));
    draft->priority_class =
        arena_atom(arena, read_string(decoder, value_get(spec, "priorityClassName"), NULL));
    draft->wait_limit =
        read_wait_limit(decoder, value_at(spec ? spec->parent : NULL, "metadata.annotations"));
    read_roles(decoder, value_get(spec, "minTaskMember"), draft);
    read_network_topology(decoder, value_get(spec, "networkTopology"), draft);
    if (count_of(read_list(decoder, value_get(spec, "subGroupPolicy"))))
        draft->problem = arena_atom(arena, "berth can't honour the PodGroup's subGroupPolicy.");
}

struct object *volcano_group_decode(const struct value *value, const struct decode_options *options,
                                    struct error *error)
{
    /* Unknown is no proof of a start: a gang that was bound only in part shows it too. */
    const struct pod_group_format format = {
        .read_spec = read_spec,
        .admitted_phases = NAMES("Inqueue", "Running", "Unknown", "Completed"),
        .started_phases = NAMES("Running", "Completed"),
    };

    return pod_group_decode(&format, value, options, error);
}

/* Unknown can restart a Job, so a gang whose other binds are merely on their way is not broken. */
static bool is_broken(const struct gang_status *status)
{
    int32_t ready = status->bound + status->succeeded;

    return status->running && ready < status->minimum &&
           (status->unschedulable || ready + status->waiting < status->minimum);
}

static const char *phase_of(const struct gang_object *group, const struct gang_status *status)
{
    int32_t placed = members_in(status) - status->waiting;

    if (is_broken(status))
        return "Unknown";
    if (placed && placed >= status->minimum && (status->started || !status->waiting))
        return status->bound ? "Running" : "Completed";
    /* Once its pods are cleared away, it must not look like a group that has yet to make them. */
    if (!members_in(status) && status->minimum && (status->started || group->shown_started))
        return "Completed";
    return status->admitted ? "Inqueue" : "Pending";
}

/* A Job's controller warns of Unschedulable, so a group that only awaits its pods has none. */
static struct group_condition condition_of(const char *phase, const struct gang_status *status)
{
    if (string_equal(phase, "Running") || string_equal(phase, "Completed"))
        return (struct group_condition){"Scheduled", "tasks in gang are ready to be scheduled",
                                        .message = ""};
    if (*status->message && (members_in(status) || !status->admitted))
        return (struct group_condition){"Unschedulable", "NotEnoughResources",
                                        .message = status->message};
    return (struct group_condition){0};
}

bool volcano_group_write_status(struct text *out, const struct gang_object *group,
                                const struct gang_status *status, millis now)
{
    const char *phase = phase_of(group, status);
    struct group_condition condition = condition_of(phase, status);
    struct group_patch patch = group_patch_begin(out, group, phase, now);

    group_patch_counts(&patch, status);
    group_patch_conditions(&patch, "type", &condition, NAMES("Scheduled", "Unschedulable"));
    return group_patch_end(&patch);
}

void volcano_read_membership(const struct pod_reading *reading)
{
    const char *name = pod_annotation_or_label(reading, GROUP_KEY);
    struct membership membership = {
        .gang = {.family = VOLCANO_FAMILY, .name = name},
        .role = pod_annotation_or_label(reading, ROLE_KEY),
    };

    if (name)
        pod_join(reading, &membership);
}
