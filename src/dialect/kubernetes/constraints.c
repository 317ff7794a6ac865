#include "dialect/kubernetes/constraints.h"

#include "dialect/kubernetes/selectors.h"

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"

/* The API server gives every pod a NoExecute toleration for each of these. */
static const char *const default_tolerations[] = {
    "node.kubernetes.io/not-ready",
    "node.kubernetes.io/unreachable",
};

enum taint_effect read_taint_effect(struct decoder *decoder, const struct value *value)
{
    static const char *const names[] = {"NoSchedule", "PreferNoSchedule", "NoExecute", NULL};
    static const enum taint_effect effects[] = {TAINT_NO_SCHEDULE, TAINT_PREFER_NO_SCHEDULE,
                                                TAINT_NO_EXECUTE};
    int choice = read_choice(decoder, value, names, -1);

    return choice < 0 ? TAINT_ANY_EFFECT : effects[choice];
}

static struct toleration read_toleration(struct decoder *decoder, struct arena *arena,
                                         const struct value *item)
{
    read_mapping(decoder, item, NAMES("key", "operator", "value", "effect", "tolerationSeconds"));

    const char *key = read_string(decoder, value_get(item, "key"), NULL);
    const char *value = read_string(decoder, value_get(item, "value"), "");
    bool exists = read_choice(decoder, value_get(item, "operator"), NAMES("Equal", "Exists"), 0);

    if (decoder->manifest && !key && !exists)
        value_fail(item, decoder_fault(decoder), "with no key, the operator must be Exists");
    if (decoder->manifest && exists && *value)
        value_fail(item, decoder_fault(decoder), "the operator Exists takes no value");
    return (struct toleration){
        .key = arena_atom(arena, key),
        .value = exists ? NULL : arena_atom(arena, value),
        .effect = read_taint_effect(decoder, value_get(item, "effect")),
    };
}

static void add_default_toleration(struct node_rules *rules, const char *key)
{
    VECTOR_EACH (toleration, &rules->tolerations) {
        if ((!toleration->key || strcmp(toleration->key, key) == 0) &&
            (toleration->effect == TAINT_ANY_EFFECT || toleration->effect == TAINT_NO_EXECUTE))
            return;
    }
    rules->tolerations.items[rules->tolerations.count++] = (struct toleration){
        .key = arena_atom(&rules->shared.arena, key), .effect = TAINT_NO_EXECUTE};
}

static void read_tolerations(struct decoder *decoder, const struct value *value,
                             struct node_rules *rules)
{
    struct arena *arena = &rules->shared.arena;
    const struct value *list = read_list(decoder, value);
    size_t defaults = decoder->manifest ? ARRAY_LEN(default_tolerations) : 0;

    rules->tolerations.items =
        arena_alloc(arena, count_of(list) + defaults, sizeof(struct toleration));
    VALUE_EACH (item, list)
        rules->tolerations.items[rules->tolerations.count++] =
            read_toleration(decoder, arena, item);
    for (size_t i = 0; i < defaults; i++)
        add_default_toleration(rules, default_tolerations[i]);
}

static int32_t read_weight(struct decoder *decoder, const struct value *item)
{
    return read_int32(decoder, read_required(decoder, item, "weight"), 1, 100, 1);
}

void read_node_affinity(struct decoder *decoder, struct arena *arena, const struct value *affinity,
                        struct node_selector *required, struct node_terms *preferred)
{
    read_mapping(decoder, affinity, NAMES(REQUIRED, PREFERRED));
    *required = read_node_selector(decoder, arena, value_get(affinity, REQUIRED));

    const struct value *list = read_list(decoder, value_get(affinity, PREFERRED));
    size_t i = 0;

    arena_slice(arena, preferred, count_of(list));
    VALUE_EACH (item, list) {
        struct node_term *term = &preferred->items[i++];

        read_mapping(decoder, item, NAMES("weight", "preference"));
        *term = read_node_term(decoder, arena, value_get(item, "preference"));
        term->weight = read_weight(decoder, item);
    }
}

static const struct node_rules *read_node_rules(struct decoder *decoder, const struct value *spec,
                                                const struct value *affinity)
{
    struct node_rules *rules = node_rules_draft();
    struct arena *arena = &rules->shared.arena;

    read_tolerations(decoder, value_get(spec, "tolerations"), rules);
    rules->node_selector = read_labels(decoder, arena, value_get(spec, "nodeSelector"));
    read_node_affinity(decoder, arena, affinity, &rules->required, &rules->preferred);
    return node_rules_intern(rules);
}

static struct pod_term read_pod_term(struct decoder *decoder, struct arena *arena,
                                     const struct value *value, const struct identity *identity)
{
    struct pod_term term = {0};

    read_mapping(decoder, value,
                 NAMES("labelSelector", "namespaces", "namespaceSelector", "topologyKey",
                       "matchLabelKeys", "mismatchLabelKeys"));
    term.topology_key = arena_atom(arena, read_label_key(decoder, value, "topologyKey"));
    term.selector = read_selector(decoder, arena, value_get(value, "labelSelector"));
    term.namespaces = read_atoms(decoder, arena, value_get(value, "namespaces"));
    term.namespace_selector = read_selector(decoder, arena, value_get(value, "namespaceSelector"));
    if (!term.namespaces.count && !term.namespace_selector.present) {
        arena_slice(arena, &term.namespaces, 1);
        term.namespaces.items[0] = arena_retain(arena, identity->namespace);
    }
    /* The server merges these once, when the pod is created; later labels don't count. */
    if (decoder->manifest) {
        merge_label_keys(decoder, arena, value_get(value, "matchLabelKeys"), SELECT_IN,
                         &identity->labels, &term.selector);
        merge_label_keys(decoder, arena, value_get(value, "mismatchLabelKeys"), SELECT_NOT_IN,
                         &identity->labels, &term.selector);
    }
    return term;
}

static struct pod_terms read_pod_terms(struct decoder *decoder, struct arena *arena,
                                       const struct value *affinity, bool preferred,
                                       const struct identity *identity)
{
    const struct value *list =
        read_list(decoder, value_get(affinity, preferred ? PREFERRED : REQUIRED));
    struct pod_terms terms;
    size_t i = 0;

    arena_slice(arena, &terms, count_of(list));
    VALUE_EACH (item, list) {
        const struct value *term = item;

        if (preferred) {
            read_mapping(decoder, item, NAMES("weight", "podAffinityTerm"));
            term = read_required(decoder, item, "podAffinityTerm");
        }
        terms.items[i] = read_pod_term(decoder, arena, term, identity);
        terms.items[i++].weight = preferred ? read_weight(decoder, item) : 0;
    }
    return terms;
}

static struct spread_constraint read_spread(struct decoder *decoder, struct arena *arena,
                                            const struct value *item, const struct labels *labels)
{
    static const char *const policies[] = {"Ignore", "Honor", NULL};
    struct spread_constraint spread;

    read_mapping(decoder, item,
                 NAMES("maxSkew", "topologyKey", "whenUnsatisfiable", "labelSelector", "minDomains",
                       "nodeAffinityPolicy", "nodeTaintsPolicy", "matchLabelKeys"));
    spread.topology_key = arena_atom(arena, read_label_key(decoder, item, "topologyKey"));
    spread.max_skew = read_int32(decoder, read_required(decoder, item, "maxSkew"), 1, INT32_MAX, 1);
    spread.min_domains = read_int32(decoder, value_get(item, "minDomains"), 1, INT32_MAX, 1);
    spread.hard = read_choice(decoder, read_required(decoder, item, "whenUnsatisfiable"),
                              NAMES("ScheduleAnyway", "DoNotSchedule"), true);
    spread.honour_node_affinity =
        read_choice(decoder, value_get(item, "nodeAffinityPolicy"), policies, true);
    spread.honour_taints =
        read_choice(decoder, value_get(item, "nodeTaintsPolicy"), policies, false);
    spread.selector = read_selector(decoder, arena, value_get(item, "labelSelector"));
    merge_label_keys(decoder, arena, value_get(item, "matchLabelKeys"), SELECT_IN, labels,
                     &spread.selector);
    if (decoder->manifest && !spread.hard && value_get(item, "minDomains"))
        value_fail(item, decoder_fault(decoder), "minDomains goes only with DoNotSchedule");
    return spread;
}

struct spread_constraints read_default_spread(struct decoder *decoder, struct arena *arena,
                                              const struct value *list)
{
    struct spread_constraints all = {0};

    list = read_at_most(decoder, list, MAX_SPREAD_CONSTRAINTS);
    VALUE_EACH (item, read_list(decoder, list)) {
        if (value_get(item, "labelSelector") || value_get(item, "matchLabelKeys"))
            value_fail(item, decoder_fault(decoder),
                       "a default constraint takes no labelSelector or matchLabelKeys: each pod "
                       "gets the selector of its Services and its controller");

        struct spread_constraint spread = read_spread(decoder, arena, item, &(struct labels){0});

        VECTOR_EACH (earlier, &all) {
            if (earlier->topology_key == spread.topology_key && earlier->hard == spread.hard)
                value_fail(item, decoder_fault(decoder),
                           "an earlier constraint has this topologyKey and whenUnsatisfiable");
        }
        *arena_append(arena, &all) = spread;
    }
    return all;
}

void read_constraints(struct decoder *decoder, const struct value *spec,
                      const struct identity *identity, struct shape *draft)
{
    struct arena *arena = &draft->shared.arena;
    const struct value *affinity =
        read_mapping(decoder, value_get(spec, "affinity"),
                     NAMES("nodeAffinity", "podAffinity", "podAntiAffinity"));
    const struct value *together =
        read_mapping(decoder, value_get(affinity, "podAffinity"), NAMES(REQUIRED, PREFERRED));
    const struct value *apart =
        read_mapping(decoder, value_get(affinity, "podAntiAffinity"), NAMES(REQUIRED, PREFERRED));
    const struct value *spread = read_list(decoder, value_get(spec, "topologySpreadConstraints"));
    size_t i = 0;

    draft->rules = read_node_rules(decoder, spec, value_get(affinity, "nodeAffinity"));
    draft->affinity = read_pod_terms(decoder, arena, together, false, identity);
    draft->preferred_affinity = read_pod_terms(decoder, arena, together, true, identity);
    draft->anti_affinity = read_pod_terms(decoder, arena, apart, false, identity);
    draft->preferred_anti_affinity = read_pod_terms(decoder, arena, apart, true, identity);
    spread = read_at_most(decoder, spread, MAX_SPREAD_CONSTRAINTS);
    arena_slice(arena, &draft->spread, count_of(spread));
    VALUE_EACH (item, spread)
        draft->spread.items[i++] = read_spread(decoder, arena, item, &identity->labels);
}
