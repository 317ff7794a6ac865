/* scheduler_config.h - the parts of the reader of a KubeSchedulerConfiguration.
 * Each changes a profile that starts as kube-scheduler's default, and fails as decoder.h describes.
 */
#pragma once

#include "dialect/config.h"
#include "dialect/kubernetes/decoder.h"

/* A profile's "plugins". */
void read_plugin_sets(struct decoder *decoder, struct config *config, const struct value *plugins,
                      struct profile *profile);
/* A profile's "pluginConfig", once its plugins are settled. */
void read_plugin_arguments(struct decoder *decoder, struct config *config, const struct value *list,
                           struct profile *profile);
