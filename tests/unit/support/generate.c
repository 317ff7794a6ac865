#include "support/generate.h"

#include "support/generate_neighbours.h"

static const char *const effects[] = {"NoSchedule", "PreferNoSchedule", "PreferNoSchedule",
                                      "NoExecute"};

/* Ends a part that was built in `text`, and empties that for the next. */
static const char *finish(struct sim *sim, struct text *text)
{
    const char *string = arena_copy(&sim->arena, text_string(text));

    text_free(text);
    return string;
}

struct node_options generate_node(struct sim *sim, struct random *random, bool huge)
{
    struct node_options options = {0};
    struct text text = {0};

    text_format(&text, "pods: %d, cpu: %dm, ", between(random, 2, 12),
                between(random, 0, 16) * 997);
    if (huge && chance(random, 5))
        text_format(&text, "memory: %dTi, ", between(random, 60, 900));
    else if (chance(random, 97))
        text_format(&text, "memory: %dKi, ", between(random, 1 << 20, 32 << 20));
    if (chance(random, 30))
        text_format(&text, "nvidia.com/gpu: %d", between(random, 0, 8));
    options.allocatable = finish(sim, &text);

    if (chance(random, 90))
        text_format(&text, "topology.kubernetes.io/zone: z%d, ", between(random, 0, 3));
    if (chance(random, 80))
        text_format(&text, "rack: '%d', ", between(random, 0, 9));
    options.labels = finish(sim, &text);

    text_format(&text, "unschedulable: %s, taints: [", chance(random, 5) ? "true" : "false");
    for (int key = 0; key < 3; key++) {
        if (chance(random, 8))
            text_format(&text, "{key: t%d, value: v%d, effect: %s}, ", key, between(random, 0, 1),
                        PICK(random, effects));
    }
    text_append(&text, "]");
    options.spec = finish(sim, &text);

    text_append(&text, "images: [");
    for (int image = 0; image < 3; image++) {
        if (chance(random, 30))
            text_format(&text, "{names: ['image%d:latest'], sizeBytes: %d}, ", image,
                        (image + 1) * 600000000);
    }
    text_append(&text, "]");
    options.status = finish(sim, &text);
    return options;
}

static void add_node_term(struct text *text, struct random *random)
{
    static const char *const comparisons[] = {"In", "NotIn", "Gt", "Lt"};

    if (chance(random, 15))
        text_format(text, "{matchFields: [{key: metadata.name, operator: %s, values: [n%d]}]}",
                    comparisons[between(random, 0, 1)], between(random, 0, 20));
    else if (chance(random, 20))
        text_format(text, "{matchExpressions: [{key: rack, operator: %s}]}",
                    chance(random, 50) ? "Exists" : "DoesNotExist");
    else
        text_format(text, "{matchExpressions: [{key: rack, operator: %s, values: ['%d']}]}",
                    PICK(random, comparisons), between(random, 0, 9));
}

static void add_node_affinity(struct text *text, struct random *random)
{
    text_append(text, "nodeAffinity: {");
    if (chance(random, 25)) {
        text_append(text, "requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [");
        for (int terms = between(random, 1, 2); terms > 0; terms--) {
            add_node_term(text, random);
            text_append(text, ", ");
        }
        text_append(text, "]}, ");
    }
    text_append(text, "preferredDuringSchedulingIgnoredDuringExecution: [");
    while (chance(random, 40)) {
        text_format(text, "{weight: %d, preference: ", between(random, 1, 100));
        add_node_term(text, random);
        text_append(text, "}, ");
    }
    text_append(text, "]}, ");
}

static void add_tolerations(struct text *text, struct random *random)
{
    text_append(text, "tolerations: [");
    while (chance(random, 30)) {
        if (chance(random, 10))
            text_append(text, "{operator: Exists}, ");
        else if (chance(random, 50))
            text_format(text, "{key: t%d, operator: Exists}, ", between(random, 0, 2));
        else
            text_format(text, "{key: t%d, value: v%d, effect: %s}, ", between(random, 0, 2),
                        between(random, 0, 1), PICK(random, effects));
    }
    text_append(text, "], ");
}

struct pod_options generate_pod(struct sim *sim, struct random *random, bool sociable)
{
    static const char *const addresses[] = {"0.0.0.0", "127.0.0.1", "127.0.0.2"};
    struct pod_options options = {0};
    struct text text = {0};

    if (chance(random, 85))
        text_format(&text, "cpu: %dm, ", between(random, 0, 6000));
    if (chance(random, 85))
        text_format(&text, "memory: %dMi, ", between(random, 0, 8000));
    if (chance(random, 20))
        text_format(&text, "nvidia.com/gpu: %d", between(random, 1, 4));
    options.requests = finish(sim, &text);

    text_format(&text, "image: image%d, ", between(random, 0, 5));
    if (chance(random, 20))
        text_format(&text, "ports: [{containerPort: 1, hostPort: %d, hostIP: %s, protocol: %s}]",
                    between(random, 80, 81), PICK(random, addresses),
                    chance(random, 80) ? "TCP" : "UDP");
    options.container = finish(sim, &text);

    text_format(&text, "priority: %d, preemptionPolicy: Never, ", chance(random, 20));
    if (chance(random, 20))
        text_format(&text, "nodeSelector: {topology.kubernetes.io/zone: z%d}, ",
                    between(random, 0, 3));
    add_tolerations(&text, random);
    text_append(&text, "affinity: {");
    add_node_affinity(&text, random);
    if (sociable)
        generate_pod_affinity(&text, random);
    text_append(&text, "}, ");
    if (sociable)
        generate_spread(&text, random);
    options.spec = finish(sim, &text);
    if (sociable) {
        options.labels = generate_pod_labels(sim, random);
        options.metadata = generate_owner(sim, random);
    }
    return options;
}
