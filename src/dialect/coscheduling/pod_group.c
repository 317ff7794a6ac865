#include "dialect/coscheduling/pod_group.h"

#include "dialect/pod_group.h"
#include "dialect/pod_readers.h"
#include "dialect/volcano/vgpu.h"

#define GROUP_KEY "scheduling.x-k8s.io/pod-group"

static void read_spec(struct decoder *decoder, const struct value *spec, struct gang_rules *draft)
{
    read_mapping(decoder, spec, NAMES("minMember", "minResources", "scheduleTimeoutSeconds"));
    draft->minimum = read_int32(decoder, value_get(spec, "minMember"), 0, GANG_MAX_MINIMUM, 0);
    draft->minimum_resources =
        read_resources(decoder, &draft->shared.arena, value_get(spec, "minResources"));
    vgpu_drop_percentage(&draft->minimum_resources);
    draft->needs_admission = draft->minimum_resources.count > 0;
    /* This bounds how long members hold nodes while they wait for the rest. Here they hold none. */
    read_int32(decoder, value_get(spec, "scheduleTimeoutSeconds"), 0, INT32_MAX, 0);
}

struct object *coscheduling_group_decode(const struct value *value,
                                         const struct decode_options *options, struct error *error)
{
    const char *const *after_start = NAMES("Running", "Finished", "Failed");
    const struct pod_group_format format = {read_spec, after_start, after_start};

    return pod_group_decode(&format, value, options, error);
}

/* These are the rules of coscheduling's own controller, so the two agree if both run. */
static const char *phase_of(const struct gang_status *status)
{
    int32_t minimum = MAX(status->minimum, 1);
    int32_t sound = status->running + status->succeeded;

    if (members_in(status) < minimum)
        return "Pending";
    if (status->succeeded >= minimum)
        return "Finished";
    if (status->failed && sound + status->failed >= minimum)
        return "Failed";
    return sound >= minimum ? "Running" : "Scheduling";
}

bool coscheduling_group_write_status(struct text *out, const struct gang_object *group,
                                     const struct gang_status *status, millis now)
{
    if (pod_group_shows_phase(group, "Finished") || pod_group_shows_phase(group, "Failed"))
        return false;

    const char *phase = phase_of(status);
    struct group_patch patch = group_patch_begin(out, group, phase, now);

    group_patch_counts(&patch, status);
    if (!string_equal(phase, "Pending"))
        group_patch_start_time(&patch);
    return group_patch_end(&patch);
}

void coscheduling_read_membership(const struct pod_reading *reading)
{
    const char *name = pod_label(reading, GROUP_KEY);

    if (name)
        pod_join(reading,
                 &(struct membership){.gang = {.family = COSCHEDULING_FAMILY, .name = name}});
}
