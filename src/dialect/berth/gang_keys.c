/* berth's own keys on a pod, which declare a gang without any other object. */
#include "dialect/comma_list.h"
#include "dialect/kubernetes/names.h"
#include "dialect/pod_readers.h"

#define FAMILY "berth.dev"
#define GANG_KEY FAMILY "/gang"
#define ROLE_KEY FAMILY "/role"
#define MINIMUM_KEY FAMILY "/min-members"
#define ROLE_MINIMUMS_KEY FAMILY "/min-role-members"
#define REQUIRED_KEY FAMILY "/required-topology"
#define PREFERRED_KEY FAMILY "/preferred-topology"

enum {
    MOST_ROLES = 256,
};

static const char *const label_keys[] = {GANG_KEY, ROLE_KEY};
static const char *const annotation_keys[] = {MINIMUM_KEY, ROLE_MINIMUMS_KEY, REQUIRED_KEY,
                                              PREFERRED_KEY};

/* False if a key is where it would have no effect. */
static bool check_places(const struct pod_reading *reading)
{
    bool in_gang = pod_label(reading, GANG_KEY);

    for (size_t i = 0; i < ARRAY_LEN(label_keys); i++) {
        if (pod_annotation(reading, label_keys[i]) && !pod_label(reading, label_keys[i]))
            return pod_refuse(reading, "%s must be a label, not an annotation", label_keys[i]);
    }
    for (size_t i = 0; i < ARRAY_LEN(annotation_keys); i++) {
        const char *key = annotation_keys[i];
        bool given = pod_annotation(reading, key);

        if (!given && pod_label(reading, key))
            return pod_refuse(reading, "%s must be an annotation, not a label", key);
        if (given && !in_gang)
            return pod_refuse(reading, "%s needs the label " GANG_KEY " to name a gang", key);
    }
    return true;
}

static bool parse_minimum(const char *text, int32_t *minimum)
{
    int64_t number;

    if (!parse_whole_number(text, &number) || number < 1 || number > GANG_MAX_MINIMUM)
        return false;
    *minimum = (int32_t)number;
    return true;
}

/* The item reads "NAME=COUNT". */
static bool add_role(const struct pod_reading *reading, struct text *item, struct gang_rules *draft)
{
    struct arena *arena = &draft->shared.arena;
    const char *equals = strchr(text_string(item), '=');
    struct role role = {0};

    if (!equals || equals == item->bytes || !parse_minimum(equals + 1, &role.minimum))
        return pod_refuse(
            reading, ROLE_MINIMUMS_KEY ": \"%.80s\" must be ROLE=COUNT, with a count from 1 to %d",
            text_string(item), GANG_MAX_MINIMUM);
    text_truncate(item, strcspn(text_string(item), "= \t"));
    role.name = arena_atom(arena, text_string(item));
    if (label_value_fault(role.name))
        return pod_refuse(reading, ROLE_MINIMUMS_KEY ": \"%.80s\" must %s", role.name,
                          label_value_fault(role.name));
    if (gang_rules_find_role(draft, role.name))
        return pod_refuse(reading, ROLE_MINIMUMS_KEY ": \"%s\" is listed twice", role.name);
    if (draft->roles.count == MOST_ROLES)
        return pod_refuse(reading, ROLE_MINIMUMS_KEY ": may list at most %d roles", MOST_ROLES);
    *arena_append(arena, &draft->roles) = role;
    return true;
}

static bool read_minimums(const struct pod_reading *reading, struct gang_rules *draft)
{
    const char *total = pod_annotation(reading, MINIMUM_KEY);
    const char *rest = pod_annotation(reading, ROLE_MINIMUMS_KEY);
    struct text item = {0};
    bool ok = true;

    while (ok && rest && comma_list_next(&rest, &item))
        ok = add_role(reading, &item, draft);
    text_free(&item);
    VECTOR_EACH (role, &draft->roles)
        draft->minimum += role->minimum;
    if (draft->minimum > GANG_MAX_MINIMUM)
        return pod_refuse(reading, ROLE_MINIMUMS_KEY ": must add up to at most %d",
                          GANG_MAX_MINIMUM);
    if (total && !parse_minimum(total, &draft->minimum))
        return pod_refuse(reading, MINIMUM_KEY ": \"%.80s\" must be a whole number from 1 to %d",
                          total, GANG_MAX_MINIMUM);
    return ok;
}

static bool read_levels(const struct pod_reading *reading, const char *key, struct arena *arena,
                        struct atoms *levels)
{
    const char *rest = pod_annotation(reading, key);
    struct text item = {0};
    bool ok = true;

    while (ok && rest && comma_list_next(&rest, &item)) {
        const char *rule = label_key_fault(text_string(&item));

        if (rule)
            ok = pod_refuse(reading, "%s: \"%.80s\" must %s", key, text_string(&item), rule);
        else if (levels->count == GANG_MAX_LEVELS)
            ok = pod_refuse(reading, "%s: may list at most %d labels", key, GANG_MAX_LEVELS);
        else
            atoms_add(levels, arena, text_string(&item));
    }
    text_free(&item);
    return ok;
}

void berth_read_gang(const struct pod_reading *reading)
{
    struct membership membership = {
        .gang = {.family = FAMILY, .name = pod_label(reading, GANG_KEY)},
        .role = pod_label(reading, ROLE_KEY),
        .advice = "set the annotation " MINIMUM_KEY " on a member",
    };

    if (!check_places(reading) || !membership.gang.name)
        return;

    struct gang_rules *draft = gang_rules_draft();
    struct arena *arena = &draft->shared.arena;

    if (read_minimums(reading, draft) &&
        read_levels(reading, REQUIRED_KEY, arena, &draft->locality.required) &&
        read_levels(reading, PREFERRED_KEY, arena, &draft->locality.preferred)) {
        draft->minimum_assumed = !draft->minimum && locality_is_set(&draft->locality);
        if (draft->minimum_assumed)
            draft->minimum = 1;
        if (draft->minimum) {
            membership.rules = gang_rules_intern(draft);
            draft = NULL;
        }
        pod_join(reading, &membership);
    }
    gang_rules_release(draft);
}
