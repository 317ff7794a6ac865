/* The binpack plugin. */
#include "dialect/volcano/plugins.h"

#define RESOURCE_PREFIX "binpack.resources."

static bool read_resource(const struct tier_entry *entry, atom name, const char *key,
                          struct score_setting *score)
{
    struct resource_weight resource = {.name = name, .weight = 1};

    return volcano_read_weight_from(entry, value_get(entry->arguments, key), 0, &resource.weight) &&
           volcano_add_resource(entry, entry->arguments, score, resource);
}

/* CPU and memory have keys of their own, which win. */
static bool is_extra(const struct atoms *listed, atom name)
{
    return name != RESOURCE_CPU && name != RESOURCE_MEMORY && atoms_contain(listed, name);
}

static void report_unused(const struct tier_entry *entry, const struct atoms *listed)
{
    static const char *const known[] = {"binpack.weight", "binpack.cpu", "binpack.memory",
                                        "binpack.resources", NULL};

    VALUE_EACH (argument, entry->arguments) {
        if (string_listed(argument->key, known))
            continue;
        if (!string_starts_with(argument->key, RESOURCE_PREFIX))
            volcano_report_unknown(entry->config, argument);
        else if (!is_extra(listed, atom_find(argument->key + strlen(RESOURCE_PREFIX))))
            config_unsupported(entry->config, argument,
                               "as in Volcano, it counts only for a resource other than CPU and "
                               "memory that binpack.resources lists");
    }
}

bool volcano_read_binpack(const struct tier_entry *entry)
{
    const struct value *arguments = entry->arguments;
    struct score_setting score = {.weight = 1};
    struct atoms listed = {0};

    if (!volcano_read_weight(entry, value_get(arguments, "binpack.weight"), &score.weight) ||
        !volcano_read_names(entry, value_get(arguments, "binpack.resources"), &listed) ||
        !read_resource(entry, RESOURCE_CPU, "binpack.cpu", &score) ||
        !read_resource(entry, RESOURCE_MEMORY, "binpack.memory", &score))
        return false;
    VECTOR_EACH (name, &listed) {
        const char *key = arena_format(&entry->config->arena, RESOURCE_PREFIX "%s", *name);

        if (is_extra(&listed, *name) && !read_resource(entry, *name, key, &score))
            return false;
    }
    report_unused(entry, &listed);
    if (score.resources.count)
        volcano_add_score(entry, "BinPacking", score);
    return true;
}
