/* What becomes of queues that are objects in the cluster. */
#include "dialect/berth/constraints.h"
#include "dialect/berth/queue_settings.h"
#include "dialect/kubernetes/selectors.h"

static const char *const uses[] = {
    [QUEUE_OBJECTS_TREE] = "tree",
    [QUEUE_OBJECTS_FLAT] = "flat",
    [QUEUE_OBJECTS_IGNORED] = "ignored",
    NULL,
};

static const struct switch_key switches[] = {
    {"ignoreWeights", offsetof(struct queue_object_policy, ignore_weights)},
    {"ignoreDeserved", offsetof(struct queue_object_policy, ignore_deserved)},
    {"ignoreLimits", offsetof(struct queue_object_policy, ignore_limits)},
    {"ignoreNodeAffinity", offsetof(struct queue_object_policy, ignore_node_affinity)},
    {"shareBeforePriority", offsetof(struct queue_object_policy, share_before_priority)},
    {0},
};

static void read_objects(struct decoder *decoder, struct config *config, const struct value *value)
{
    struct queue_object_policy *objects = &config->policy->queues.objects;
    const struct value *nodes = value_get(value, "defaultNodes");

    keep_each(config, read_switches(decoder, value, switches, NAMES("use", "order", "defaultNodes"),
                                    objects));
    objects->use = read_choice(decoder, value_get(value, "use"), uses, (int)objects->use);
    objects->job_order =
        read_choice(decoder, value_get(value, "order"), job_order_names, (int)objects->job_order);
    if (nodes)
        objects->nodes_by_default = read_node_selector(decoder, &config->policy->arena, nodes);
}

static void write_objects(const struct policy *policy, struct arena *arena, struct value *document,
                          const char *key)
{
    const struct queue_object_policy *objects = &policy->queues.objects;
    struct value *section = value_add_object(arena, document, key);

    value_add_string(arena, section, "use", uses[objects->use]);
    value_add_string(arena, section, "order", job_order_names[objects->job_order]);
    write_switches(arena, section, switches, objects);
    write_node_selector(arena, section, "defaultNodes", &objects->nodes_by_default);
}

const struct section queue_objects_section = {"queueObjects", read_objects, write_objects};
