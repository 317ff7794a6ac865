#include "model/shape.h"

#include "model/amendment.h"

static struct map interned_rules;
static struct map interned_shapes;
static struct map interned_identities;
/* Reused, since a key is built for every pod. */
static struct text key;

struct node_rules *node_rules_draft(void)
{
    return shared_draft(sizeof(struct node_rules));
}

const struct node_rules *node_rules_intern(struct node_rules *draft)
{
    text_truncate(&key, 0);
    key_add_number(&key, (int64_t)draft->tolerations.count);
    VECTOR_EACH (toleration, &draft->tolerations) {
        key_add_address(&key, toleration->key);
        key_add_address(&key, toleration->value);
        key_add_number(&key, toleration->effect);
    }
    key_add_labels(&key, &draft->node_selector);
    key_add_node_selector(&key, &draft->required);
    VECTOR_EACH (term, &draft->preferred)
        key_add_node_term(&key, term);

    const struct shared *rules = shared_intern(&interned_rules, &draft->shared, &key);

    if (rules != &draft->shared)
        node_rules_release(draft);
    return (const struct node_rules *)rules;
}

void node_rules_release(const struct node_rules *rules)
{
    if (rules && shared_drop(&interned_rules, &rules->shared))
        shared_free(&rules->shared);
}

const struct node_rules *node_rules_retain(const struct node_rules *rules)
{
    shared_retain(&rules->shared);
    return rules;
}

static void add_pod_terms(const struct pod_terms *terms)
{
    key_add_number(&key, (int64_t)terms->count);
    VECTOR_EACH (term, terms) {
        key_add_selector(&key, &term->selector);
        key_add_atoms(&key, &term->namespaces);
        key_add_selector(&key, &term->namespace_selector);
        key_add_address(&key, term->topology_key);
        key_add_number(&key, term->weight);
    }
}

static void add_spread(const struct spread_constraint *constraint)
{
    key_add_selector(&key, &constraint->selector);
    key_add_address(&key, constraint->topology_key);
    key_add_number(&key, constraint->max_skew);
    key_add_number(&key, constraint->min_domains);
    key_add_number(&key, constraint->hard);
    key_add_number(&key, constraint->honour_node_affinity);
    key_add_number(&key, constraint->honour_taints);
}

struct shape *shape_draft(void)
{
    /* What a request for CPU and memory, one image and the key take. */
    enum {
        USUAL_EXTRA = 304
    };

    return shared_draft_with_room(sizeof(struct shape), USUAL_EXTRA);
}

const struct shape *shape_intern(struct shape *draft)
{
    text_truncate(&key, 0);
    key_add_number(&key, (int64_t)draft->request.count);
    text_append_bytes(&key, draft->request.items, draft->request.count * sizeof(struct amount));
    text_append_bytes(&key, &draft->scored_placed, sizeof(draft->scored_placed));
    text_append_bytes(&key, &draft->scored_incoming, sizeof(draft->scored_incoming));
    key_add_address(&key, draft->rules);
    key_add_address(&key, draft->amendment);
    key_add_address(&key, draft->devices);
    key_add_number(&key, (int64_t)draft->ports.count);
    VECTOR_EACH (port, &draft->ports) {
        key_add_address(&key, port->protocol);
        key_add_address(&key, port->address);
        key_add_number(&key, port->port);
    }
    key_add_atoms(&key, &draft->images);
    add_pod_terms(&draft->affinity);
    add_pod_terms(&draft->anti_affinity);
    add_pod_terms(&draft->preferred_affinity);
    add_pod_terms(&draft->preferred_anti_affinity);
    VECTOR_EACH (constraint, &draft->spread)
        add_spread(constraint);

    const struct shared *shape = shared_intern(&interned_shapes, &draft->shared, &key);

    if (shape != &draft->shared)
        shape_release(draft);
    return (const struct shape *)shape;
}

void shape_release(const struct shape *shape)
{
    if (shape && shared_drop(&interned_shapes, &shape->shared)) {
        node_rules_release(shape->rules);
        amendment_release(shape->amendment);
        device_request_release(shape->devices);
        shared_free(&shape->shared);
    }
}

const struct shape *shape_retain(const struct shape *shape)
{
    shared_retain(&shape->shared);
    return shape;
}

bool shape_wants_gpus(const struct shape *shape)
{
    return shape->devices || resources_include_gpus(&shape->request);
}

struct identity *identity_draft(void)
{
    return shared_draft(sizeof(struct identity));
}

struct identity *identity_draft_for(size_t label_count)
{
    size_t labels = label_count * sizeof(struct label);
    size_t key_size = labels + 3 * sizeof(int64_t); /* with the namespace, the count and a NUL */

    return shared_draft_with_room(sizeof(struct identity),
                                  labels + key_size + arena_room_for_atoms(2 * label_count + 1));
}

const struct identity *identity_intern(struct identity *draft)
{
    text_truncate(&key, 0);
    key_add_address(&key, draft->namespace);
    key_add_labels(&key, &draft->labels);

    const struct shared *identity = shared_intern(&interned_identities, &draft->shared, &key);

    if (identity != &draft->shared)
        identity_release(draft);
    return (const struct identity *)identity;
}

void identity_release(const struct identity *identity)
{
    if (identity && shared_drop(&interned_identities, &identity->shared))
        shared_free(&identity->shared);
}

const struct identity *identity_retain(const struct identity *identity)
{
    shared_retain(&identity->shared);
    return identity;
}

bool node_rules_tolerate(const struct node_rules *rules, const struct taint *taint)
{
    VECTOR_EACH (toleration, &rules->tolerations) {
        if ((!toleration->key || toleration->key == taint->key) &&
            (!toleration->value || toleration->value == taint->value) &&
            (toleration->effect == TAINT_ANY_EFFECT || toleration->effect == taint->effect))
            return true;
    }
    return false;
}

bool node_rules_tolerate_node(const struct node_rules *rules, const struct node *node)
{
    VECTOR_EACH (taint, &node->taints) {
        if (taint->effect != TAINT_PREFER_NO_SCHEDULE && !node_rules_tolerate(rules, taint))
            return false;
    }
    return true;
}

bool node_rules_select(const struct node_rules *rules, const struct node *node)
{
    VECTOR_EACH (label, &rules->node_selector) {
        if (labels_get(&node->labels, label->key) != label->value)
            return false;
    }
    return node_selector_matches(&rules->required, node->object.name, &node->labels);
}
