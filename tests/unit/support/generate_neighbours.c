#include "support/generate_neighbours.h"

static const char *const topology_keys[] = {HOSTNAME_LABEL, "topology.kubernetes.io/zone", "rack"};

static const char *const pod_selectors[] = {
    "{matchLabels: {app: a0}}",
    "{matchLabels: {app: a1}}",
    "{matchLabels: {app: a2}}",
    "{matchLabels: {app: a0, tier: t1}}",
    "{matchExpressions: [{key: app, operator: In, values: [a1, a2, a1]}]}",
    "{matchExpressions: [{key: tier, operator: NotIn, values: [t0]}]}",
    "{matchExpressions: [{key: app, operator: Exists}]}",
    "{}",
};

static const char *const term_extras[] = {
    "",
    "",
    "matchLabelKeys: [revision]",
    "mismatchLabelKeys: [revision]",
    "namespaces: [far]",
    "namespaceSelector: {}",
    "namespaceSelector: {matchLabels: {team: red}}",
    "namespaceSelector: {matchLabels: {team: blue}}",
    "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: default}}",
};

static void add_term(struct text *text, struct random *random)
{
    text_format(text, "{topologyKey: %s, ", PICK(random, topology_keys));
    text_format(text, "labelSelector: %s, ", PICK(random, pod_selectors));
    text_format(text, "%s}, ", PICK(random, term_extras));
}

void generate_pod_affinity(struct text *text, struct random *random)
{
    static const char *const directions[] = {"podAffinity", "podAntiAffinity"};

    for (size_t i = 0; i < ARRAY_LEN(directions); i++) {
        text_format(text, "%s: {requiredDuringSchedulingIgnoredDuringExecution: [", directions[i]);
        while (chance(random, 20))
            add_term(text, random);
        text_append(text, "], preferredDuringSchedulingIgnoredDuringExecution: [");
        while (chance(random, 25)) {
            text_format(text, "{weight: %d, podAffinityTerm: ", between(random, 1, 100));
            add_term(text, random);
            text_append(text, "}, ");
        }
        text_append(text, "]}, ");
    }
}

void generate_spread(struct text *text, struct random *random)
{
    static const char *const policies[] = {"Honor", "Ignore"};

    text_append(text, "topologySpreadConstraints: [");
    for (size_t i = 0; i < ARRAY_LEN(topology_keys); i++) {
        if (!chance(random, 25))
            continue;
        text_format(text, "{topologyKey: %s, maxSkew: %d, ", topology_keys[i],
                    between(random, 1, 2));
        text_format(text, "labelSelector: %s, ", PICK(random, pod_selectors));
        text_format(text, "nodeAffinityPolicy: %s, ", PICK(random, policies));
        text_format(text, "nodeTaintsPolicy: %s, ", PICK(random, policies));
        if (chance(random, 20))
            text_append(text, "matchLabelKeys: [revision], ");
        if (chance(random, 50))
            text_format(text, "whenUnsatisfiable: DoNotSchedule, minDomains: %d}, ",
                        between(random, 1, 5));
        else
            text_append(text, "whenUnsatisfiable: ScheduleAnyway}, ");
    }
    text_append(text, "], ");
}

const char *generate_pod_labels(struct sim *sim, struct random *random)
{
    int mix = between(random, 0, 11);

    return sim_format(sim, "app: a%d, tier: t%d, revision: r%d", mix % 3, mix / 3 % 2, mix / 6);
}

const char *generate_owner(struct sim *sim, struct random *random)
{
    int set = between(random, 0, 3);

    if (set > 1)
        return NULL;
    return sim_format(
        sim, "ownerReferences: [{kind: ReplicaSet, name: s%d, uid: s%d, controller: true}]", set,
        set);
}

void generate_node_relabelling(struct sim *sim, struct random *random, const char *node)
{
    static const char *const values[] = {"z0", "z1", "z2", "null"};
    const char *key = PICK(random, topology_keys);

    sim_patch(sim, "Node", node, "metadata: {labels: {%s: %s}}", key, PICK(random, values));
}

static bool delete_by_chance(struct sim *sim, struct random *random, const char *kind,
                             const char *name)
{
    if (!store_find(&sim->store, kind, name) || !chance(random, 25))
        return false;
    sim_delete(sim, kind, name);
    return true;
}

void generate_namespace_change(struct sim *sim, struct random *random)
{
    const char *name = chance(random, 50) ? FAR_NAMESPACE : "default";

    if (!delete_by_chance(sim, random, "Namespace", name))
        sim_apply(sim, "apiVersion: v1\nkind: Namespace\nmetadata: {name: %s, labels: {team: %s}}",
                  name, chance(random, 50) ? "red" : "blue");
}

void generate_pod_set_change(struct sim *sim, struct random *random)
{
    const char *name = sim_format(sim, "s%d", between(random, 0, 1));
    bool service = chance(random, 50);

    if (delete_by_chance(sim, random, service ? "Service" : "ReplicaSet", name))
        return;
    if (service)
        sim_apply(
            sim,
            "apiVersion: v1\nkind: Service\nmetadata: {name: %s}\nspec: {selector: {app: a%d}}",
            name, between(random, 0, 2));
    else
        sim_apply(
            sim,
            "apiVersion: apps/v1\nkind: ReplicaSet\nmetadata: {name: %s}\nspec: {selector: %s}",
            name, PICK(random, pod_selectors));
}
