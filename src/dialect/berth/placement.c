/* How a pod gets its queue: berth's own label, and the placement rules. */
#include "base/regex.h"
#include "dialect/berth/sections.h"
#include "dialect/pod_readers.h"

#define QUEUE_KEY "berth.dev/queue"

static const char *const sources[] = {
    [RULE_NAMED] = "named",
    [RULE_USER] = "user",
    [RULE_FIXED] = "fixed",
    [RULE_NAMESPACE] = "namespace",
    [RULE_NAMESPACE_PARENT] = "namespaceParent",
    NULL,
};

void berth_read_queue(const struct pod_reading *reading)
{
    const char *name = pod_label(reading, QUEUE_KEY);

    if (name)
        reading->pod->queue = arena_atom(&reading->pod->object.arena, name);
    else if (pod_annotation(reading, QUEUE_KEY))
        pod_refuse(reading, QUEUE_KEY " must be a label, not an annotation");
}

/* Reading */

static const char *read_pattern(struct decoder *decoder, struct arena *arena,
                                const struct value *value)
{
    const char *pattern = read_string(decoder, value, NULL);
    struct error error;
    struct regex *regex = pattern ? regex_compile(pattern, &error) : NULL;

    if (pattern && !regex)
        value_fail(value, decoder_fault(decoder), "%s", error.message);
    regex_free(regex);
    return arena_copy(arena, pattern);
}

static struct rule_filter read_filter(struct decoder *decoder, struct arena *arena,
                                      const struct value *value)
{
    struct rule_filter filter = {0};

    read_mapping(decoder, value, NAMES("deny", "users", "groups", "userPattern", "groupPattern"));
    filter.deny = read_switch(decoder, value, "deny", false);
    filter.users = read_atoms(decoder, arena, value_get(value, "users"));
    filter.groups = read_atoms(decoder, arena, value_get(value, "groups"));
    filter.user_pattern = read_pattern(decoder, arena, value_get(value, "userPattern"));
    filter.group_pattern = read_pattern(decoder, arena, value_get(value, "groupPattern"));
    return filter;
}

static void read_rule(struct decoder *decoder, struct arena *arena, const struct value *item,
                      struct placement_rule *rule)
{
    const struct value *parent = value_get(item, "parent");

    read_mapping(decoder, item, NAMES("from", "queue", "create", "final", "parent", "filter"));
    rule->source = read_choice(decoder, read_required(decoder, item, "from"), sources, RULE_NAMED);
    if (rule->source == RULE_FIXED)
        rule->value =
            arena_atom(arena, read_string(decoder, read_required(decoder, item, "queue"), ""));
    else if (value_get(item, "queue"))
        value_fail(value_get(item, "queue"), decoder_fault(decoder),
                   "needs \"from: fixed\" beside it");
    rule->create = read_switch(decoder, item, "create", false);
    rule->final = read_switch(decoder, item, "final", false);
    rule->filter = read_filter(decoder, arena, value_get(item, "filter"));
    if (!parent)
        return;

    struct placement_rule *above = arena_new(arena, struct placement_rule);

    read_rule(decoder, arena, parent, above);
    rule->parent = above;
}

static void read_placement(struct decoder *decoder, struct config *config, const struct value *list)
{
    struct arena *arena = &config->policy->arena;
    struct queue_policy *policy = &config->policy->queues;
    size_t next = 0;

    list = read_list(decoder, list);
    if (list && !list->count)
        value_fail(list, decoder_fault(decoder), "must have a rule, or no pod would get a queue");
    arena_slice(arena, &policy->rules, count_of(list));
    VALUE_EACH (item, list)
        read_rule(decoder, arena, item, &policy->rules.items[next++]);
    keep_each(config, list);
}

/* Writing */

static void write_filter(const struct rule_filter *filter, struct arena *arena, struct value *item)
{
    struct value *mapping = value_create(arena, VALUE_OBJECT, NULL);

    write_switch(arena, mapping, "deny", filter->deny, false);
    write_people(arena, mapping, &filter->users, &filter->groups);
    if (filter->user_pattern)
        value_add_string(arena, mapping, "userPattern", filter->user_pattern);
    if (filter->group_pattern)
        value_add_string(arena, mapping, "groupPattern", filter->group_pattern);
    if (mapping->count)
        value_append(item, "filter", mapping);
}

static void write_rule(const struct placement_rule *rule, struct arena *arena, struct value *item)
{
    value_add_string(arena, item, "from", sources[rule->source]);
    if (rule->source == RULE_FIXED)
        value_add_string(arena, item, "queue", rule->value);
    write_switch(arena, item, "create", rule->create, false);
    write_switch(arena, item, "final", rule->final, false);
    write_filter(&rule->filter, arena, item);
    if (rule->parent)
        write_rule(rule->parent, arena, value_add_object(arena, item, "parent"));
}

static void write_placement(const struct policy *policy, struct arena *arena,
                            struct value *document, const char *key)
{
    struct value *list = value_add_array(arena, document, key);

    VECTOR_EACH (rule, &policy->queues.rules)
        write_rule(rule, arena, value_add_object(arena, list, NULL));
}

const struct section placement_section = {"placement", read_placement, write_placement};
