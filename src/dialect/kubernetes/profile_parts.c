#include "dialect/kubernetes/profile_parts.h"

#include "dialect/kubernetes/names.h"

void check_unique_items(struct decoder *decoder, const struct value *list, const char *key)
{
    VALUE_EACH (item, list) {
        const char *name = value_text_at(item, key);
        const struct value *first = name ? find_item(list, key, name) : NULL;

        if (first && first != item)
            value_fail(item, decoder_fault(decoder), "%.80s is already listed on line %u", name,
                       first->line);
    }
}

void check_resource_name(struct decoder *decoder, const struct value *source, const char *name)
{
    const char *rule = label_key_fault(name);

    if (rule)
        value_fail(source, decoder_fault(decoder), "\"%.80s\" must %s", name, rule);
}

bool is_resource_prefix(const char *pattern)
{
    const char *star = strchr(pattern, '*');

    return star && star != pattern && !star[1];
}

void add_scored_resource(struct decoder *decoder, struct arena *arena, const struct value *source,
                         struct resource_weight resource, struct score_setting *score)
{
    bool is_prefix =
        string_equal(score->plugin, "ResourceStrategy") && is_resource_prefix(resource.name);

    if (!is_prefix)
        check_resource_name(decoder, source, resource.name);
    VECTOR_EACH (earlier, &score->resources) {
        if (earlier->name == resource.name)
            value_fail(source, decoder_fault(decoder), "%s is listed twice", resource.name);
    }
    if (score->resources.count == MAX_SCORED_RESOURCES)
        value_fail(source, decoder_fault(decoder), "a score takes at most %d resources",
                   MAX_SCORED_RESOURCES);
    else
        *arena_append(arena, &score->resources) = resource;
}

void read_curve(struct decoder *decoder, struct arena *arena, const struct value *list,
                int64_t full_marks, struct score_setting *score)
{
    int64_t previous = -1;
    size_t i = 0;

    list = read_list(decoder, list);
    if (list && !list->count)
        value_fail(list, decoder_fault(decoder), "needs at least one point");
    arena_slice(arena, &score->curve, count_of(list));
    VALUE_EACH (item, list) {
        struct curve_point *point = &score->curve.items[i++];

        read_mapping(decoder, item, NAMES("utilization", "score"));
        point->utilisation = read_int64(decoder, value_get(item, "utilization"), 0, 100, 0);
        point->score =
            read_int64(decoder, value_get(item, "score"), 0, full_marks, 0) * (100 / full_marks);
        if (point->utilisation <= previous)
            value_fail(item, decoder_fault(decoder), "utilization must rise from point to point");
        previous = point->utilisation;
    }
}

void read_ignored_resources(struct decoder *decoder, struct arena *arena,
                            const struct value *mapping, struct profile *profile)
{
    const struct value *names = value_get(mapping, "ignoredResources");
    const struct value *groups = value_get(mapping, "ignoredResourceGroups");

    profile->ignored_resources = read_atoms(decoder, arena, names);
    profile->ignored_resource_groups = read_atoms(decoder, arena, groups);
    VALUE_EACH (item, names)
        check_resource_name(decoder, item, read_string(decoder, item, ""));
    VALUE_EACH (item, groups) {
        const char *group = read_string(decoder, item, "");

        if (strchr(group, '/'))
            value_fail(item, decoder_fault(decoder), "a group is only the part before the slash");
        check_resource_name(decoder, item, group);
    }
}

const char *read_scheduler_name(struct decoder *decoder, const struct value *value)
{
    const char *name = read_string(decoder, value, "");

    if (!*name || strpbrk(name, ", "))
        value_fail(value, decoder_fault(decoder), "must be one name, with no comma or space");
    return name;
}
