/* profile.h - the plugins of one profile in a GodelSchedulerConfiguration.
 *
 * A sub-cluster inherits its list of plugins and their arguments from the default profile, each as
 * a whole, so the two are read apart and then combined.
 */
#pragma once

#include "dialect/config.h"
#include "dialect/godel/plugins.h"

/* The arrays are by row of godel_scores, and live in the policy's arena. */
struct godel_plugins {
    int64_t *weights;
    struct score_setting *arguments;
    struct atoms ignored_resources;
    struct atoms ignored_resource_groups;
};

/* Replaces the parts that the profile has, or that `plugins` still lacks, and reports them. The
 * value may be NULL. */
bool godel_read_plugins(struct config *config, const struct value *profile,
                        struct godel_plugins *plugins, struct error *error);
/* Reads a profile's "preemptionPluginConfigs", which may be NULL, into the policy. */
bool godel_read_preemption_arguments(struct config *config, const struct value *list,
                                     struct error *error);
void godel_fill_profile(struct profile *profile, const struct godel_plugins *plugins,
                        struct arena *arena);
