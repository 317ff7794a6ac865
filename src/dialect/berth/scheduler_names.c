/* The scheduler names to which berth answers. */
#include "dialect/berth/sections.h"
#include "dialect/kubernetes/profile_parts.h"

static void read_names(struct decoder *decoder, struct config *config, const struct value *list)
{
    struct policy *policy = config->policy;

    VALUE_EACH (item, read_list(decoder, list))
        atoms_add(&policy->scheduler_names, &policy->arena, read_scheduler_name(decoder, item));
    keep_each(config, list);
}

static void write_names(const struct policy *policy, struct arena *arena, struct value *document,
                        const char *key)
{
    write_atoms(arena, document, key, &policy->scheduler_names);
}

const struct section scheduler_names_section = {"schedulerNames", read_names, write_names};
