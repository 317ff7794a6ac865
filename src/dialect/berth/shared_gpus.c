/* How pods that share GPUs are bound. */
#include "dialect/berth/sections.h"

static void read_shared_gpus(struct decoder *decoder, struct config *config,
                             const struct value *value)
{
    bool *locks_nodes = &config->policy->locks_nodes;

    keep_each(config, read_mapping(decoder, value, NAMES("nodeLock")));
    *locks_nodes = read_switch(decoder, value, "nodeLock", *locks_nodes);
}

static void write_shared_gpus(const struct policy *policy, struct arena *arena,
                              struct value *document, const char *key)
{
    value_add_bool(arena, value_add_object(arena, document, key), "nodeLock", policy->locks_nodes);
}

const struct section shared_gpus_section = {"sharedGpus", read_shared_gpus, write_shared_gpus};
