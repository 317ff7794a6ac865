#include "plugins/plugin.h"

/* Each row names a `const struct plugin` that its own file defines. */
#define PLUGINS(ROW)                \
    ROW(named_nodes_plugin)         \
    ROW(node_unschedulable_plugin)  \
    ROW(taint_toleration_plugin)    \
    ROW(node_affinity_plugin)       \
    ROW(scarce_resources_plugin)    \
    ROW(node_ports_plugin)          \
    ROW(resources_fit_plugin)       \
    ROW(device_fit_plugin)          \
    ROW(balanced_allocation_plugin) \
    ROW(image_locality_plugin)      \
    ROW(gpu_packing_plugin)         \
    ROW(gpu_fragmentation_plugin)   \
    ROW(bin_packing_plugin)         \
    ROW(resource_strategy_plugin)   \
    ROW(device_headroom_plugin)     \
    ROW(volume_restrictions_plugin) \
    ROW(volume_limits_plugin)       \
    ROW(volume_binding_plugin)      \
    ROW(volume_zone_plugin)         \
    ROW(spread_filter_plugin)       \
    ROW(spread_score_plugin)        \
    ROW(pod_affinity_filter_plugin) \
    ROW(pod_affinity_score_plugin)

#define DECLARE(name) extern const struct plugin name;
#define ADDRESS(name) &(name),

PLUGINS(DECLARE)

const struct plugin *const plugin_table[] = {PLUGINS(ADDRESS)};
const size_t plugin_count = ARRAY_LEN(plugin_table);
