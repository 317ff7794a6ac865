#include "dialect/config.h"

/* Each row names a `const struct config_format` that its own dialect defines. */
#define FORMATS(ROW)                  \
    ROW(berth_config_format)          \
    ROW(kube_scheduler_config_format) \
    ROW(volcano_config_format)        \
    ROW(yunikorn_queues_format)       \
    ROW(yunikorn_maps_format)         \
    ROW(godel_config_format)

#define DECLARE(name) extern const struct config_format name;
#define ADDRESS(name) &(name),

FORMATS(DECLARE)

const struct config_format *const config_formats[] = {FORMATS(ADDRESS)};
const size_t config_format_count = ARRAY_LEN(config_formats);
