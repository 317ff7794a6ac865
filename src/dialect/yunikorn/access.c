/* Who may use a queue, and how much of it: ACLs and limits. */
#include "dialect/comma_list.h"
#include "dialect/yunikorn/amounts.h"
#include "dialect/yunikorn/queues.h"
#include "dialect/yunikorn/scalars.h"

#define WILDCARD "*"

/* ACLs */

/* False if it has reported the ACL. YuniKorn passes over names with the `dropped` characters. */
static bool add_admitted(struct config *config, const struct value *acl, const char *list,
                         const char *dropped, struct atoms *names)
{
    struct text item = {0};
    bool kept = true;

    while (comma_list_next(&list, &item)) {
        const char *name = text_string(&item);
        bool is_wildcard = string_equal(name, WILDCARD);

        if (is_wildcard)
            config_unsupported(config, acl, "a * among names admits nobody, as in YuniKorn");
        else
            atoms_add(names, &config->policy->arena, name);
        if (strpbrk(name, dropped))
            config_changed(config, acl, "berth admits %s, a name that YuniKorn passes over", name);
        kept = kept && !is_wildcard && !strpbrk(name, dropped);
    }
    text_free(&item);
    return kept;
}

bool yunikorn_read_access(struct config *config, const struct value *acl,
                          struct access_list *access, struct error *error)
{
    const char *text = "";

    if (!yunikorn_string(acl, &text, error))
        return false;

    size_t length = strcspn(text, " ");
    const char *users = arena_copy_bytes(&config->arena, text, length);
    const char *groups = text + length + (text[length] == ' ');
    bool kept = true;

    if (strchr(groups, ' '))
        return value_fail(
            acl, error, "must be \"USER,USER GROUP,GROUP\", with one space at most, not \"%.80s\"",
            text);
    if (string_equal(users, WILDCARD) || string_equal(groups, WILDCARD)) {
        access->everyone = true;
    } else {
        kept = add_admitted(config, acl, users, ":#/", &access->users);
        kept = add_admitted(config, acl, groups, ":.", &access->groups) && kept;
    }
    if (kept)
        config_kept(config, acl);
    return true;
}

/* Limits */

/* Users or groups. */
struct subjects {
    const char *key;
    const char *noun;
    bool (*is_name)(const char *name);
    size_t offset; /* of the names in a limit */
};

static const struct subjects users = {"users", "user", yunikorn_is_user_name,
                                      offsetof(struct queue_limit, users)};
static const struct subjects groups = {"groups", "group", yunikorn_is_group_name,
                                       offsetof(struct queue_limit, groups)};

static const struct atoms *names_in(const struct queue_limit *limit,
                                    const struct subjects *subjects)
{
    return (const struct atoms *)((const char *)limit + subjects->offset);
}

static const struct queue_limit *find_limit(const struct queue_draft *queue,
                                            const struct subjects *subjects, const char *name)
{
    atom wanted = atom_find(name);

    VECTOR_EACH (limit, &queue->spec.settings.limits) {
        if (atoms_contain(names_in(limit, subjects), wanted))
            return limit;
    }
    return NULL;
}

/* Checks a limit against those for the name above the queue. Sets *found if there is one. */
static bool check_ancestors(const struct value *place, const struct queue_limit *limit,
                            const struct queue_draft *queue, const struct subjects *subjects,
                            const char *name, bool *found, struct error *error)
{
    for (queue = queue->parent; queue; queue = queue->parent) {
        const struct queue_limit *above = find_limit(queue, subjects, name);

        if (!above)
            continue;
        *found = true;
        if (!yunikorn_check_within(place, "the limit", &limit->maximum, "an ancestor's",
                                   &above->maximum, error))
            return false;
        if (above->max_jobs && (!limit->max_jobs || limit->max_jobs > above->max_jobs))
            return value_fail(place, error,
                              "maxapplications must be from 1 to %d, the limit of the %s %s in %s",
                              above->max_jobs, subjects->noun, name, queue->spec.path);
        if (string_equal(name, WILDCARD))
            break;
    }
    return true;
}

/* The limit is not yet among the queue's. */
static bool check_names(const struct value *item, const struct queue_limit *limit,
                        const struct queue_draft *queue, const struct subjects *subjects,
                        struct error *error)
{
    struct atoms earlier = {.items = names_in(limit, subjects)->items};

    VALUE_EACH (place, value_get(item, subjects->key)) {
        atom name = earlier.items[earlier.count];
        bool found = false;

        if (!string_equal(name, WILDCARD) && !subjects->is_name(name))
            return value_fail(place, error, "\"%.80s\" is not a valid %s name", name,
                              subjects->noun);
        if (find_limit(queue, subjects, name) || atoms_contain(&earlier, name))
            return value_fail(place, error, "the %s %s already has a limit in this queue",
                              subjects->noun, name);
        if (find_limit(queue, subjects, WILDCARD) || atoms_contain(&earlier, atom_find(WILDCARD)))
            return value_fail(place, error, "the %s %s must come before *", subjects->noun, name);
        if (!check_ancestors(place, limit, queue, subjects, name, &found, error) ||
            (!found && !check_ancestors(place, limit, queue, subjects, WILDCARD, &found, error)))
            return false;
        earlier.count++;
    }
    return true;
}

static bool check_caps(const struct value *item, struct queue_limit *limit,
                       const struct queue_settings *settings, struct error *error)
{
    const struct value *amounts = value_get(item, "maxresources");

    if (limit->maximum.count && yunikorn_unset_if_zero(&limit->maximum))
        return value_fail(amounts, error, "must have an amount above 0");
    if (!limit->max_jobs && !value_first(amounts))
        return value_fail(item, error, "a limit needs maxresources or maxapplications");
    if (settings->max_jobs && limit->max_jobs > settings->max_jobs)
        return value_fail(value_get(item, "maxapplications"), error,
                          "must be at most the queue's, %d", settings->max_jobs);
    return yunikorn_check_within(amounts, "the limit", &limit->maximum, "the queue's maximum",
                                 &settings->maximum, error);
}

static bool read_limit(struct config *config, const struct value *item, struct queue_limit *limit,
                       const struct queue_draft *queue, struct error *error)
{
    static const char *const keys[] = {"limit",        "users",           "groups",
                                       "maxresources", "maxapplications", NULL};
    const char *description = NULL;

    if (!value_check_keys(item, keys, error) ||
        !yunikorn_string(value_get(item, "limit"), &description, error) ||
        !yunikorn_names(config, value_get(item, "users"), &limit->users, error) ||
        !yunikorn_names(config, value_get(item, "groups"), &limit->groups, error) ||
        !yunikorn_read_amounts(config, value_get(item, "maxresources"), &limit->maximum, error) ||
        !yunikorn_max_applications(config, item, &limit->max_jobs, error))
        return false;
    if (!limit->users.count && !limit->groups.count)
        return value_fail(item, error, "a limit needs users or groups");
    config_kept(config, value_get(item, "users"));
    config_kept(config, value_get(item, "groups"));
    return check_caps(item, limit, &queue->spec.settings, error) &&
           check_names(item, limit, queue, &users, error) &&
           check_names(item, limit, queue, &groups, error);
}

bool yunikorn_read_limits(struct config *config, const struct value *list,
                          struct queue_draft *queue, struct error *error)
{
    struct queue_settings *settings = &queue->spec.settings;
    size_t group_count = 0;

    if (!value_check_array(list, error))
        return false;
    arena_slice(&config->policy->arena, &settings->limits, list ? list->count : 0);
    settings->limits.count = 0;
    VALUE_EACH (item, list) {
        struct queue_limit *limit = &settings->limits.items[settings->limits.count];

        if (!read_limit(config, item, limit, queue, error))
            return false;
        settings->limits.count++;
        group_count += limit->groups.count;
        if (group_count == 1 && find_limit(queue, &groups, WILDCARD))
            return value_fail(item, error, "a limit for the group * needs one for a named group");
    }
    return true;
}
