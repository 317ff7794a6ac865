#include "support/gangs.h"

void sim_add_member(struct sim *sim, const char *gang, int index, int minimum,
                    struct pod_options options)
{
    const char *slash = strchr(gang, '/');

    options.labels = sim_format(sim, "berth.dev/gang: %s, %s", slash ? slash + 1 : gang,
                                options.labels ? options.labels : "");
    options.annotations = sim_format(sim, "berth.dev/min-members: '%d', %s", minimum,
                                     options.annotations ? options.annotations : "");
    sim_add_pod(sim, sim_format(sim, "%s-%d", gang, index), options);
}

void sim_add_gang(struct sim *sim, const char *gang, int count, struct pod_options options)
{
    for (int index = 0; index < count; index++)
        sim_add_member(sim, gang, index, count, options);
}

void sim_add_nodes(struct sim *sim, const char *prefix, int count, struct node_options options)
{
    for (int index = 0; index < count; index++)
        sim_add_node(sim, sim_format(sim, "%s%d", prefix, index), options);
}

void sim_add_pods(struct sim *sim, const char *prefix, int count, struct pod_options options)
{
    for (int index = 0; index < count; index++)
        sim_add_pod(sim, sim_format(sim, "%s%d", prefix, index), options);
}
