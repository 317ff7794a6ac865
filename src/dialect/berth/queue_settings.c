#include "dialect/berth/queue_settings.h"

#include "dialect/berth/constraints.h"
#include "dialect/kubernetes/constraints.h"
#include "dialect/kubernetes/profile_parts.h"

enum {
    MOST_OTHER_KEYS = 4
};

const char *const job_order_names[] = {[JOBS_FIRST_COME] = "fifo", [JOBS_FAIR] = "fair", NULL};

static const char *const setting_keys[] = {
    "guaranteed",      "lendsGuarantee",  "deserved",       "weight",        "maximum",
    "maxJobs",         "limits",          "priorityOffset", "priorityFence", "shareBeforePriority",
    "order",           "access",          "closed",         "nodeAffinity",  "reclaimable",
    "preemptionFence", "preemptionDelay",
};

/* Reading */

void check_within(struct decoder *decoder, const struct value *source, const char *subject,
                  const struct resources *amounts, const char *limit_name,
                  const struct resources *limit)
{
    char asked[QUANTITY_TEXT_SIZE];
    char allowed[QUANTITY_TEXT_SIZE];

    VECTOR_EACH (amount, amounts) {
        const struct amount *most = resources_find(limit, amount->name);

        if (most && amount->value > most->value)
            value_fail(source, decoder_fault(decoder), "%s %s %s, more than %s of %s", subject,
                       amount->name, amount_format(amount->name, amount->value, asked), limit_name,
                       amount_format(amount->name, most->value, allowed));
    }
}

static struct resources read_amounts(struct decoder *decoder, struct arena *arena,
                                     const struct value *mapping, const char *key)
{
    const struct value *amounts = read_mapping(decoder, value_get(mapping, key), NULL);

    VALUE_EACH (amount, amounts) {
        check_resource_name(decoder, amount, amount->key);
        if (amount->type == VALUE_NULL)
            value_fail(amount, decoder_fault(decoder), "must be a quantity such as 2, 500m or 4Gi");
    }
    return read_resources(decoder, arena, amounts);
}

static int32_t read_max_jobs(struct decoder *decoder, const struct value *mapping)
{
    return read_int32(decoder, value_get(mapping, "maxJobs"), 1, INT32_MAX, 0);
}

static void read_limits(struct decoder *decoder, struct arena *arena, const struct value *list,
                        struct queue_settings *settings)
{
    list = read_list(decoder, list);
    arena_slice(arena, &settings->limits, count_of(list));

    struct queue_limit *limit = settings->limits.items;

    VALUE_EACH (item, list) {
        read_mapping(decoder, item, NAMES("users", "groups", "maximum", "maxJobs"));
        limit->users = read_atoms(decoder, arena, value_get(item, "users"));
        limit->groups = read_atoms(decoder, arena, value_get(item, "groups"));
        limit->maximum = read_amounts(decoder, arena, item, "maximum");
        limit->max_jobs = read_max_jobs(decoder, item);
        if (!limit->users.count && !limit->groups.count)
            value_fail(item, decoder_fault(decoder), "must name users or groups");
        limit++;
    }
}

static struct access_list read_access(struct decoder *decoder, struct arena *arena,
                                      const struct value *value)
{
    struct access_list access = {0};

    read_mapping(decoder, value, NAMES("everyone", "users", "groups"));
    access.everyone = read_bool(decoder, value_get(value, "everyone"));
    access.users = read_atoms(decoder, arena, value_get(value, "users"));
    access.groups = read_atoms(decoder, arena, value_get(value, "groups"));
    return access;
}

static void read_shares(struct decoder *decoder, struct arena *arena, const struct value *mapping,
                        struct queue_settings *settings)
{
    settings->guaranteed = read_amounts(decoder, arena, mapping, "guaranteed");
    settings->withholds_guarantee = !read_switch(decoder, mapping, "lendsGuarantee", true);
    settings->deserved = read_amounts(decoder, arena, mapping, "deserved");
    settings->weight = read_int64(decoder, value_get(mapping, "weight"), 1, MAX_WEIGHT, 0);
    settings->maximum = read_amounts(decoder, arena, mapping, "maximum");
    check_within(decoder, value_get(mapping, "guaranteed"), "is", &settings->guaranteed,
                 "the maximum", &settings->maximum);
    check_within(decoder, value_get(mapping, "deserved"), "is", &settings->deserved, "the maximum",
                 &settings->maximum);
}

static void check_keys(struct decoder *decoder, const struct value *mapping,
                       const char *const *other_keys)
{
    const char *keys[ARRAY_LEN(setting_keys) + MOST_OTHER_KEYS + 1] = {0};
    size_t count = 0;

    for (; other_keys && other_keys[count] && count < MOST_OTHER_KEYS; count++)
        keys[count] = other_keys[count];
    memcpy((void *)(keys + count), (const void *)setting_keys, sizeof(setting_keys));
    read_mapping(decoder, mapping, keys);
}

struct queue_settings read_queue_settings(struct decoder *decoder, struct arena *arena,
                                          const struct value *mapping,
                                          const char *const *other_keys)
{
    struct queue_settings settings = {0};
    struct node_terms preferred = {0};

    check_keys(decoder, mapping, other_keys);
    read_shares(decoder, arena, mapping, &settings);
    settings.max_jobs = read_max_jobs(decoder, mapping);
    read_limits(decoder, arena, value_get(mapping, "limits"), &settings);

    settings.priority_offset =
        read_int32(decoder, value_get(mapping, "priorityOffset"), INT32_MIN, INT32_MAX, 0);
    settings.priority_fence = read_switch(decoder, mapping, "priorityFence", false);
    settings.share_before_priority = read_switch(decoder, mapping, "shareBeforePriority", false);
    settings.job_order =
        read_choice(decoder, value_get(mapping, "order"), job_order_names, JOBS_FIRST_COME);

    settings.access = read_access(decoder, arena, value_get(mapping, "access"));
    settings.closed = read_switch(decoder, mapping, "closed", false);
    read_node_affinity(decoder, arena, value_get(mapping, "nodeAffinity"), &settings.required_nodes,
                       &preferred);
    settings.preferred_nodes.items = preferred.items;
    settings.preferred_nodes.count = preferred.count;

    settings.unreclaimable = !read_switch(decoder, mapping, "reclaimable", true);
    settings.preemption_fence = read_switch(decoder, mapping, "preemptionFence", false);
    settings.preemption_delay = read_duration(decoder, value_get(mapping, "preemptionDelay"), 0);
    return settings;
}

/* Writing */

static void write_amounts(struct arena *arena, struct value *mapping, const char *key,
                          const struct resources *resources)
{
    struct value *amounts = resources->count ? value_add_object(arena, mapping, key) : NULL;
    char buffer[QUANTITY_TEXT_SIZE];
    int64_t number;

    VECTOR_EACH (amount, resources) {
        if (parse_whole_number(amount_format(amount->name, amount->value, buffer), &number))
            value_add_integer(arena, amounts, amount->name, number);
        else
            value_add_string(arena, amounts, amount->name, buffer);
    }
}

static void write_unless_zero(struct arena *arena, struct value *mapping, const char *key,
                              int64_t number)
{
    if (number)
        value_add_integer(arena, mapping, key, number);
}

static void write_limits(const struct queue_settings *settings, struct arena *arena,
                         struct value *list)
{
    VECTOR_EACH (limit, &settings->limits) {
        struct value *item = value_add_object(arena, list, NULL);

        write_people(arena, item, &limit->users, &limit->groups);
        write_amounts(arena, item, "maximum", &limit->maximum);
        write_unless_zero(arena, item, "maxJobs", limit->max_jobs);
    }
}

static void write_access(const struct access_list *access, struct arena *arena,
                         struct value *mapping)
{
    if (!access->everyone && !access->users.count && !access->groups.count)
        return;

    struct value *value = value_add_object(arena, mapping, "access");

    write_switch(arena, value, "everyone", access->everyone, false);
    write_people(arena, value, &access->users, &access->groups);
}

void write_queue_settings(const struct queue_settings *settings, struct arena *arena,
                          struct value *mapping)
{
    struct node_terms preferred = {settings->preferred_nodes.items,
                                   settings->preferred_nodes.count};

    write_amounts(arena, mapping, "guaranteed", &settings->guaranteed);
    write_switch(arena, mapping, "lendsGuarantee", !settings->withholds_guarantee, true);
    write_amounts(arena, mapping, "deserved", &settings->deserved);
    write_unless_zero(arena, mapping, "weight", settings->weight);
    write_amounts(arena, mapping, "maximum", &settings->maximum);
    write_unless_zero(arena, mapping, "maxJobs", settings->max_jobs);
    if (settings->limits.count)
        write_limits(settings, arena, value_add_array(arena, mapping, "limits"));

    write_unless_zero(arena, mapping, "priorityOffset", settings->priority_offset);
    write_switch(arena, mapping, "priorityFence", settings->priority_fence, false);
    write_switch(arena, mapping, "shareBeforePriority", settings->share_before_priority, false);
    if (settings->job_order != JOBS_FIRST_COME)
        value_add_string(arena, mapping, "order", job_order_names[settings->job_order]);

    write_access(&settings->access, arena, mapping);
    write_switch(arena, mapping, "closed", settings->closed, false);
    write_node_affinity(arena, mapping, "nodeAffinity", &settings->required_nodes, &preferred);

    write_switch(arena, mapping, "reclaimable", !settings->unreclaimable, true);
    write_switch(arena, mapping, "preemptionFence", settings->preemption_fence, false);
    if (settings->preemption_delay)
        write_duration(arena, mapping, "preemptionDelay", settings->preemption_delay);
}
