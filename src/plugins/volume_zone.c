/* Keeps a pod in the zones and regions with which its volumes are labelled. */
#include "plugins/plugin.h"
#include "plugins/storage.h"

struct state {
    VECTOR(const struct zone_rule *) rules;
    atom zone_keys[ZONE_LABEL_COUNT];
};

static enum filter_plan prepare_filter(const struct query *query, struct text *refusal)
{
    struct state *state = query->state;
    const struct catalog *catalog = &query->world->catalog;

    if (!query->pod->volumes)
        return FILTER_SKIP;
    state->rules.count = 0;
    VECTOR_EACH (wanted, &query->pod->volumes->claims) {
        const struct claim *claim = claim_of_pod(catalog, query->pod, wanted);

        /* kube-scheduler passes over ephemeral claims here. */
        if (wanted->source == CLAIM_EPHEMERAL || !claim || !claim->spec.volume_name)
            continue;

        atom name = claim->spec.volume_name;
        const struct volume *volume = catalog_get(catalog, OBJECT_VOLUME, NULL, name);

        if (!volume) {
            text_format(refusal, "persistentvolume \"%s\" not found", name);
            return FILTER_REFUSE;
        }
        VECTOR_EACH (rule, &volume->zones)
            vector_push(&state->rules, rule);
    }
    return state->rules.count ? FILTER_RUN : FILTER_SKIP;
}

static bool is_in_a_zone(const struct state *state, const struct labels *labels)
{
    for (size_t i = 0; i < ZONE_LABEL_COUNT; i++) {
        if (labels_get(labels, state->zone_keys[i]))
            return true;
    }
    return false;
}

static bool filter(const struct query *query, int node, struct objections *why)
{
    const struct state *state = query->state;
    const struct labels *labels = &cluster_node(query->cluster, node)->labels;

    VECTOR_EACH (rule, &state->rules) {
        atom value = labels_get(labels, (*rule)->key);

        if (!value)
            value = labels_get(labels, (*rule)->newer_key);
        if (!atoms_contain(&(*rule)->values, value) && is_in_a_zone(state, labels))
            return object_to(why, "node(s) had no available volume zone");
    }
    return true;
}

static void *create(struct world *world)
{
    struct state *state = xcalloc(1, sizeof(*state));

    (void)world;
    for (size_t i = 0; i < ZONE_LABEL_COUNT; i++)
        state->zone_keys[i] = atom_intern(zone_labels[i].key);
    return state;
}

static void destroy(void *context)
{
    struct state *state = context;

    for (size_t i = 0; i < ZONE_LABEL_COUNT; i++)
        atom_release(state->zone_keys[i]);
    vector_free(&state->rules);
    free(state);
}

const struct plugin volume_zone_plugin = {
    .name = "VolumeZone",
    .scope = SCOPE_CLUSTER,
    .create = create,
    .destroy = destroy,
    .prepare_filter = prepare_filter,
    .filter = filter,
    .ignores_pods = true,
};
