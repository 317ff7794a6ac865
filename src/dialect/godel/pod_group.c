#include "dialect/godel/pod_group.h"

#include "dialect/kubernetes/selectors.h"
#include "dialect/pod_group.h"
#include "dialect/pod_readers.h"

#define GROUP_KEY "godel.bytedance.com/pod-group-name"

enum {
    DEFAULT_TIMEOUT_SECONDS = 300
};

static struct atoms read_levels(struct decoder *decoder, struct arena *arena,
                                const struct value *terms)
{
    struct atoms keys;
    size_t i = 0;

    terms = read_at_most(decoder, read_list(decoder, terms), GANG_MAX_LEVELS);
    arena_slice(arena, &keys, count_of(terms));
    VALUE_EACH (term, terms) {
        read_mapping(decoder, term, NAMES("topologyKey"));
        keys.items[i++] = arena_atom(arena, read_label_key(decoder, term, "topologyKey"));
    }
    return keys;
}

static struct domain_order read_sort_rule(struct decoder *decoder, struct arena *arena,
                                          const struct value *rule)
{
    static const char *const resources[] = {"cpu", "memory", "nvidia.com/gpu"};

    read_mapping(decoder, rule, NAMES("resource", "dimension", "order"));

    int resource = read_choice(decoder, read_required(decoder, rule, "resource"),
                               NAMES("CPU", "Memory", "GPU"), 0);
    struct domain_order order = {.resource = arena_atom(arena, resources[resource])};

    order.by_room =
        read_choice(decoder, value_get(rule, "dimension"), NAMES("Capacity", "Available"), 0);
    order.descending = read_choice(decoder, read_required(decoder, rule, "order"),
                                   NAMES("Ascending", "Descending"), 0);
    return order;
}

static struct locality read_affinity(struct decoder *decoder, struct arena *arena,
                                     const struct value *value)
{
    struct locality locality = {0};
    size_t i = 0;

    if (!read_mapping(decoder, value, NAMES("required", "preferred", "nodeSelector", "sortRules")))
        return locality;

    const struct value *rules = read_list(decoder, value_get(value, "sortRules"));

    locality.nodes = read_node_selector(decoder, arena, value_get(value, "nodeSelector"));
    locality.required = read_levels(decoder, arena, value_get(value, "required"));
    locality.preferred = read_levels(decoder, arena, value_get(value, "preferred"));
    /* With no rules, the domain with the least CPU goes first. */
    arena_slice(arena, &locality.order, MAX(count_of(rules), 1));
    locality.order.items[0].resource = RESOURCE_CPU;
    VALUE_EACH (rule, rules)
        locality.order.items[i++] = read_sort_rule(decoder, arena, rule);
    return locality;
}

static void read_spec(struct decoder *decoder, const struct value *spec, struct gang_rules *draft)
{
    struct arena *arena = &draft->shared.arena;
    const struct value *affinity = value_get(spec, "affinity");

    read_mapping(decoder, spec,
                 NAMES("minMember", "priorityClassName", "scheduleTimeoutSeconds", "application",
                       "affinity"));
    read_mapping(decoder, affinity, NAMES("podGroupAffinity", "podGroupAntiAffinity"));
    draft->minimum = read_int32(decoder, value_get(spec, "minMember"), 1, GANG_MAX_MINIMUM, 1);
    draft->priority_class =
        arena_atom(arena, read_string(decoder, value_get(spec, "priorityClassName"), NULL));
    draft->on_timeout = TIMEOUT_ABANDONS;
    draft->timeout = SECONDS(read_int32(decoder, value_get(spec, "scheduleTimeoutSeconds"), 0,
                                        INT32_MAX, DEFAULT_TIMEOUT_SECONDS));
    draft->locality = read_affinity(decoder, arena, value_get(affinity, "podGroupAffinity"));
    if (count_of(value_at(affinity, "podGroupAntiAffinity.required")))
        draft->problem =
            arena_atom(arena, "berth can't honour the PodGroup's required podGroupAntiAffinity.");
}

struct object *godel_group_decode(const struct value *value, const struct decode_options *options,
                                  struct error *error)
{
    const struct pod_group_format format = {read_spec, NAMES("Scheduled"), NAMES("Scheduled")};

    return pod_group_decode(&format, value, options, error);
}

/* Each condition is named after a phase. */
static struct group_condition condition_of(const struct gang_object *group,
                                           const struct gang_status *status)
{
    if (status->started || group->shown_started)
        return (struct group_condition){"Scheduled", "MinimumBound", .message = ""};
    if (status->timed_out)
        return (struct group_condition){"Timeout", "ScheduleTimeout", .message = status->message};
    if (members_in(status) < status->minimum)
        return (struct group_condition){"Pending", "TooFewMembers", .message = status->message};
    return (struct group_condition){"PreScheduling",
                                    status->unschedulable ? "FailToScheduleUnit" : "EnoughMembers",
                                    .message = status->message};
}

bool godel_group_write_status(struct text *out, const struct gang_object *group,
                              const struct gang_status *status, millis now)
{
    struct group_condition condition = condition_of(group, status);
    struct group_patch patch = group_patch_begin(out, group, condition.name, now);

    if (status->started || members_in(status) >= status->minimum)
        group_patch_start_time(&patch);
    group_patch_conditions(&patch, "phase", &condition, NAMES(NULL));
    return group_patch_end(&patch);
}

/* Gödel's scheduler reads the annotation, and its controller the label. */
void godel_read_membership(const struct pod_reading *reading)
{
    const char *name = pod_annotation_or_label(reading, GROUP_KEY);

    if (name)
        pod_join(reading, &(struct membership){.gang = {.family = GODEL_FAMILY, .name = name}});
}
