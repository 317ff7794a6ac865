/* YuniKorn's queues.yaml: its partitions, and what one says apart from queues and rules. */
#include <math.h>

#include "dialect/yunikorn/amounts.h"
#include "dialect/yunikorn/queues.h"
#include "dialect/yunikorn/scalars.h"

#define USED_PARTITION "default"

/* Sets what holds under every queues.yaml, and gives the profile's one score. */
static struct score_setting *start_policy(struct config *config, const struct value *source)
{
    struct policy *policy = config->policy;
    struct profile *profile = config_add_profile(config, YUNIKORN_SCHEDULER, source);

    policy->queues = (struct queue_policy){.objects.use = QUEUE_OBJECTS_IGNORED};
    policy->preemption = (struct preemption_policy){
        .enabled = true, .reclaim = true, .reclaim_spares_higher = true, .delay = SECONDS(30)};
    profile_set_kubernetes_defaults(profile, &policy->arena);
    atoms_add(&profile->scheduler_names, &policy->arena, YUNIKORN_SCHEDULER);
    profile->scores.count = 0;

    struct score_setting *score = profile_add_score(profile, &policy->arena, "NodeResourcesFit", 1);

    score_set_default_resources(score, &policy->arena);
    return score;
}

void yunikorn_use_default_queues(struct config *config, const struct value *source)
{
    struct arena *arena = &config->policy->arena;
    struct queue_policy *queues = &config->policy->queues;

    start_policy(config, source);
    *arena_append(arena, &queues->queues) =
        (struct queue_spec){.path = arena_atom(arena, ROOT_QUEUE),
                            .is_parent = true,
                            .settings = {.access.everyone = true, .job_order = JOBS_FAIR}};
    *arena_append(arena, &queues->rules) =
        (struct placement_rule){.source = RULE_NAMESPACE, .create = true};
}

/* berth's weights are whole, so this finds a factor that keeps their proportions. */
static bool find_weight_scale(const struct value *weights, double *scale, struct error *error)
{
    enum {
        LARGEST_WEIGHT = 10000
    };
    double largest = 0;
    bool whole = true;

    VALUE_EACH (entry, weights) {
        double weight = 0;

        if (!value_as_double(entry, &weight, error))
            return false;
        if (weight < 0)
            return value_fail(entry, error, "must be at least 0, not %s", entry->text);
        largest = fmax(largest, weight);
        whole = whole && weight == floor(weight);
    }
    *scale = whole && largest <= LARGEST_WEIGHT ? 1 : fmin(LARGEST_WEIGHT / largest, 1e300);
    return true;
}

static bool read_weights(struct config *config, const struct value *weights,
                         struct score_setting *score, struct error *error)
{
    struct arena *arena = &config->policy->arena;
    double scale = 1;

    if (!value_check_object(weights, error) || !find_weight_scale(weights, &scale, error))
        return false;
    if (!value_first(weights))
        return true;
    score->resources.count = 0;
    VALUE_EACH (entry, weights) {
        atom resource = yunikorn_resource(config, entry);
        int64_t weight = (int64_t)ceil(strtod(entry->text, NULL) * scale - 1e-9);

        if (resource)
            config_kept(config, entry);
        if (!resource || !weight)
            continue;
        if (score->resources.count == MAX_SCORED_RESOURCES)
            return value_fail(entry, error, "at most %d resources may have a weight",
                              MAX_SCORED_RESOURCES);
        *arena_append(arena, &score->resources) =
            (struct resource_weight){.name = resource, .weight = weight};
    }
    if (!score->resources.count) {
        config_changed(config, weights, "none is above 0, so CPU and memory count equally");
        score_set_default_resources(score, arena);
    }
    return true;
}

static bool read_node_order(struct config *config, const struct value *item,
                            struct score_setting *score, struct error *error)
{
    static const char *const keys[] = {"type", "resourceweights", NULL};
    const struct value *field = value_get(item, "type");
    const char *type = "";

    if (!value_check_keys(item, keys, error) || !yunikorn_word(&config->arena, field, &type, error))
        return false;
    if (string_equal(type, "binpacking"))
        score->strategy = MOST_ALLOCATED;
    else if (*type && !string_equal(type, "fair"))
        return value_fail(field, error, "must be fair or binpacking, not \"%.80s\"", type);
    config_changed(config, field, "NodeResourcesFit ranks nodes by their use with the pod placed");
    return read_weights(config, value_get(item, "resourceweights"), score, error);
}

static bool read_preemption(struct config *config, const struct value *item, struct error *error)
{
    static const char *const keys[] = {"enabled", "quotapreemptionenabled", NULL};
    const struct value *enabled = value_get(item, "enabled");
    const struct value *by_quota = value_get(item, "quotapreemptionenabled");
    bool evicts_by_quota = false;

    if (!value_check_keys(item, keys, error) ||
        !value_as_bool(enabled, &config->policy->preemption.enabled, error) ||
        !value_as_bool(by_quota, &evicts_by_quota, error))
        return false;
    config_kept(config, enabled);
    if (evicts_by_quota)
        config_unsupported(config, by_quota, "a queue above its maximum drains, and loses no pods");
    else
        config_kept(config, by_quota);
    return true;
}

static bool read_resolver(struct config *config, const struct value *item, struct error *error)
{
    static const char *const keys[] = {"type", NULL};
    const struct value *field = value_get(item, "type");
    const char *type = "";

    if (!value_check_keys(item, keys, error) || !yunikorn_string(field, &type, error))
        return false;
    if (*type)
        config_unsupported(config, field, "a user's groups are those in the pod's user.info");
    return true;
}

static bool read_partition(struct config *config, const struct value *item, struct error *error)
{
    static const char *const keys[] = {"name",           "queues",     "placementrules",
                                       "limits",         "preemption", "usergroupresolver",
                                       "nodesortpolicy", NULL};

    return value_check_keys(item, keys, error) &&
           read_node_order(config, value_get(item, "nodesortpolicy"), start_policy(config, item),
                           error) &&
           read_preemption(config, value_get(item, "preemption"), error) &&
           read_resolver(config, value_get(item, "usergroupresolver"), error) &&
           yunikorn_read_tree(config, item, error) &&
           yunikorn_read_rules(config, value_get(item, "placementrules"), error);
}

/* It is checked all the same, since YuniKorn would refuse the file for a fault in it. */
static bool check_unused_partition(struct config *config, const struct value *item,
                                   struct error *error)
{
    struct config *scratch = config_create(config->has_plugin);
    bool good = read_partition(scratch, item, error);

    config_free(scratch);
    config_changed(config, item,
                   "it is left out: pods only ever use the partition " USED_PARTITION);
    return good;
}

bool yunikorn_read_queues_document(struct config *config, const struct value *document,
                                   struct error *error)
{
    static const char *const keys[] = {"partitions", "checksum", NULL};
    struct atoms names = {0};

    if (!value_check_keys(document, keys, error))
        return false;

    const struct value *list = value_require(document, "partitions", error);

    if (!list || !value_check_array(list, error))
        return false;
    VALUE_EACH (item, list) {
        const char *name = "";

        if (!yunikorn_word(&config->arena, value_get(item, "name"), &name, error))
            return false;
        name = *name ? name : USED_PARTITION;
        if (atoms_contain(&names, atom_find(name)))
            return value_fail(item, error, "the partition %.80s is defined twice", name);
        atoms_add(&names, &config->arena, name);
        if (!(string_equal(name, USED_PARTITION) ? read_partition(config, item, error)
                                                 : check_unused_partition(config, item, error)))
            return false;
    }
    config_changed(config, value_get(document, "checksum"), "berth has no need of it");
    return atoms_contain(&names, atom_find(USED_PARTITION)) ||
           value_fail(list, error, "none is called " USED_PARTITION ", the one that pods use");
}

static bool recognise(const struct value *document)
{
    return !value_get(document, "kind") && value_get(document, "partitions");
}

const struct config_format yunikorn_queues_format = {
    .name = "a YuniKorn queues.yaml",
    .scheduler_name = YUNIKORN_SCHEDULER,
    .recognise = recognise,
    .read = yunikorn_read_queues_document,
};
