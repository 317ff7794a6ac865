#include "model/gang.h"

static struct map interned_rules;
static struct map rules_by_spelling;

struct gang_rules *gang_rules_draft(void)
{
    return shared_draft(sizeof(struct gang_rules));
}

static void add_locality(struct text *key, const struct locality *locality)
{
    key_add_node_selector(key, &locality->nodes);
    key_add_atoms(key, &locality->required);
    key_add_atoms(key, &locality->preferred);
    key_add_number(key, (int64_t)locality->order.count);
    VECTOR_EACH (order, &locality->order) {
        key_add_address(key, order->resource);
        key_add_number(key, order->by_room);
        key_add_number(key, order->descending);
    }
    key_add_number(key, locality->tiers);
    key_add_number(key, locality->highest_tier);
    key_add_address(key, locality->highest_tier_name);
}

const struct gang_rules *gang_rules_intern(struct gang_rules *draft)
{
    struct text key = {0};

    key_add_number(&key, draft->minimum);
    key_add_number(&key, draft->minimum_assumed);
    key_add_number(&key, (int64_t)draft->roles.count);
    VECTOR_EACH (role, &draft->roles) {
        key_add_address(&key, role->name);
        key_add_number(&key, role->minimum);
        key_add_address(&key, role->shape);
        key_add_address(&key, role->identity);
    }
    add_locality(&key, &draft->locality);
    key_add_number(&key, draft->on_timeout);
    key_add_number(&key, draft->timeout);
    key_add_number(&key, draft->wait_limit);
    key_add_number(&key, draft->evicted_whole);
    key_add_address(&key, draft->priority_class);
    key_add_address(&key, draft->queue);
    key_add_address(&key, draft->problem);
    key_add_number(&key, draft->needs_admission);
    text_append_bytes(&key, draft->minimum_resources.items,
                      draft->minimum_resources.count * sizeof(struct amount));

    const struct shared *rules = shared_intern(&interned_rules, &draft->shared, &key);

    text_free(&key);
    if (rules != &draft->shared)
        gang_rules_release(draft);
    return (const struct gang_rules *)rules;
}

const struct gang_rules *gang_rules_retain(const struct gang_rules *rules)
{
    shared_retain(&rules->shared);
    return rules;
}

const struct gang_rules *gang_rules_combine(const struct gang_rules *rules,
                                            const struct gang_rules *located)
{
    struct gang_rules *draft = gang_rules_draft();
    struct shared own = draft->shared;

    *draft = *rules;
    draft->shared = own;
    draft->spelling = (struct text){0};
    draft->locality = located->locality;
    draft->lenders[0] = gang_rules_retain(rules);
    draft->lenders[1] = gang_rules_retain(located);
    VECTOR_EACH (role, &draft->roles) {
        if (role->shape) {
            shape_retain(role->shape);
            identity_retain(role->identity);
        }
    }
    return gang_rules_intern(draft);
}

static void forget_spelling(struct gang_rules *rules)
{
    if (rules->spelling.length)
        map_remove_bytes(&rules_by_spelling, rules->spelling.bytes, rules->spelling.length);
    text_free(&rules->spelling);
}

void gang_rules_remember(const struct gang_rules *rules, const struct text *spelling)
{
    struct gang_rules *holder = (struct gang_rules *)rules;

    forget_spelling(holder);
    text_append_bytes(&holder->spelling, spelling->bytes, spelling->length);
    map_put_bytes(&rules_by_spelling, holder->spelling.bytes, holder->spelling.length, holder);
}

const struct gang_rules *gang_rules_recall(const struct text *spelling)
{
    const struct gang_rules *rules =
        map_get_bytes(&rules_by_spelling, spelling->bytes, spelling->length);

    return rules ? gang_rules_retain(rules) : NULL;
}

void gang_rules_release(const struct gang_rules *rules)
{
    if (!rules || !shared_drop(&interned_rules, &rules->shared))
        return;
    VECTOR_EACH (role, &rules->roles) {
        shape_release(role->shape);
        identity_release(role->identity);
    }
    for (size_t i = 0; i < ARRAY_LEN(rules->lenders); i++)
        gang_rules_release(rules->lenders[i]);
    forget_spelling((struct gang_rules *)rules);
    shared_free(&rules->shared);
}

const struct role *gang_rules_find_role(const struct gang_rules *rules, atom name)
{
    VECTOR_EACH (role, &rules->roles) {
        if (role->name == name)
            return role;
    }
    return NULL;
}

bool locality_is_set(const struct locality *locality)
{
    return locality->nodes.present || locality->required.count || locality->preferred.count ||
           locality->tiers != TIERS_UNUSED;
}

bool memberships_equal(const struct membership *a, const struct membership *b)
{
    if (!a || !b)
        return a == b;
    return memcmp(&a->gang, &b->gang, sizeof(a->gang)) == 0 && a->role == b->role &&
           a->rules == b->rules && a->optional == b->optional;
}
