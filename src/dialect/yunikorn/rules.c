/* Placement rules and their filters. */
#include "base/regex.h"
#include "dialect/yunikorn/queues.h"
#include "dialect/yunikorn/scalars.h"

#define DEFAULT_QUEUE ROOT_QUEUE ".default"

/* Filters */

/* A sole entry is a pattern if it has a character that only patterns have. */
static bool read_filter_list(struct config *config, const struct value *list,
                             bool (*is_name)(const char *name), struct atoms *names,
                             const char **pattern, struct error *error)
{
    if (!yunikorn_names(config, list, names, error))
        return false;
    config_kept(config, list);
    if (names->count != 1)
        return true;

    const char *entry = names->items[0];

    if (!strpbrk(entry, "^$*+?()[{}|"))
        return is_name(entry) ||
               value_fail(list, error, "\"%.80s\" is neither a valid name nor a pattern", entry);

    struct error cause;
    struct regex *regex = regex_compile(entry, &cause);

    if (!regex)
        return value_fail(list, error, "\"%.80s\" is a wrong pattern: %s", entry, cause.message);
    regex_free(regex);
    *pattern = entry;
    names->count = 0;
    return true;
}

static bool filter_is_empty(const struct rule_filter *filter)
{
    return !filter->users.count && !filter->groups.count && !filter->user_pattern &&
           !filter->group_pattern;
}

static bool read_filter(struct config *config, const struct value *item, struct rule_filter *filter,
                        struct error *error)
{
    static const char *const keys[] = {"type", "users", "groups", NULL};
    const struct value *field = value_get(item, "type");
    const char *type = "";

    if (!value_check_keys(item, keys, error) ||
        !yunikorn_word(&config->arena, field, &type, error) ||
        !read_filter_list(config, value_get(item, "users"), yunikorn_is_user_name, &filter->users,
                          &filter->user_pattern, error) ||
        !read_filter_list(config, value_get(item, "groups"), yunikorn_is_group_name,
                          &filter->groups, &filter->group_pattern, error))
        return false;
    filter->deny = string_equal(type, "deny");
    if (*type && !filter->deny && !string_equal(type, "allow"))
        return value_fail(field, error, "must be allow or deny, not \"%.80s\"", type);
    if (field && filter->deny && !string_equal(field->text, "deny"))
        config_changed(config, field, "it denies; YuniKorn takes this spelling for allow");
    else
        config_kept(config, field);
    if (filter->deny && filter_is_empty(filter))
        filter->user_pattern = "^"; /* with nobody listed, YuniKorn denies everybody */
    return true;
}

/* Fixed paths */

static const struct queue_spec *find_queue(const struct config *config, const char *path)
{
    VECTOR_EACH (spec, &config->policy->queues.queues) {
        if (string_equal(spec->path, path))
            return spec;
    }
    return NULL;
}

static bool is_path(const char *name)
{
    return string_equal(name, ROOT_QUEUE) || string_starts_with(name, ROOT_QUEUE ".");
}

/* The queue that the rule gives every pod, or NULL if that depends on the pod. */
static char *fixed_path(struct config *config, const struct placement_rule *rule)
{
    if (rule->source != RULE_FIXED)
        return NULL;
    if (is_path(rule->value))
        return arena_copy(&config->arena, rule->value);

    const char *parent = rule->parent ? fixed_path(config, rule->parent) : ROOT_QUEUE;

    return parent ? arena_format(&config->arena, "%s.%s", parent, rule->value) : NULL;
}

/* Fails if the fixed start of the rule's path can never be what the rule needs. */
static bool check_fixed_path(struct config *config, const struct value *item,
                             const struct placement_rule *rule, struct error *error)
{
    const struct placement_rule *fixed = rule;

    while (fixed && !fixed_path(config, fixed))
        fixed = fixed->parent;
    if (!fixed)
        return true;

    const char *path = fixed_path(config, fixed);
    const struct queue_spec *spec = find_queue(config, path);

    if (spec)
        return spec->is_parent == (fixed != rule) ||
               value_fail(item, error, "%s must be a %s queue", path,
                          spec->is_parent ? "leaf" : "parent");
    if (!rule->create)
        return value_fail(item, error, "there is no queue %s, and \"create\" is not true", path);
    for (char *above = arena_copy(&config->arena, path); !spec; spec = find_queue(config, above))
        *strrchr(above, '.') = '\0';
    return spec->is_parent ||
           value_fail(item, error, "%s can't be created, because %s is a leaf", path, spec->path);
}

/* Rules */

static bool read_fixed(struct config *config, const struct value *item, const char *value,
                       struct placement_rule *rule, struct error *error)
{
    const struct value *field = value_get(item, "value");

    for (const char *part = value;; part += strcspn(part, ".") + 1) {
        if (!yunikorn_check_queue_name(field, part, strcspn(part, "."), error))
            return false;
        if (!strchr(part, '.'))
            break;
    }
    if (is_path(value) && value_get(item, "parent"))
        return value_fail(field, error, "a rule with a whole path can't have a parent rule");
    rule->source = RULE_FIXED;
    rule->value = arena_atom(&config->policy->arena, value);
    config_kept(config, field);
    return true;
}

/* False if no pod has the tag. */
static bool read_tag(struct config *config, const struct value *field, const char *tag,
                     struct placement_rule *rule)
{
    rule->source = string_equal(tag, "namespace") ? RULE_NAMESPACE : RULE_NAMESPACE_PARENT;
    if (rule->source == RULE_NAMESPACE || string_equal(tag, "namespace.parentqueue")) {
        config_kept(config, field);
        return true;
    }
    config_unsupported(config, field,
                       "the rule is left out: the tags are namespace and namespace.parentqueue");
    return false;
}

static bool read_source(struct config *config, const struct value *item,
                        struct placement_rule *rule, bool *usable, struct error *error)
{
    const struct value *name_field = value_require(item, "name", error);
    const struct value *field = value_get(item, "value");
    const char *name = "";
    const char *value = "";

    if (!name_field || !yunikorn_word(&config->arena, name_field, &name, error) ||
        !yunikorn_word(&config->arena, field, &value, error))
        return false;
    config_kept(config, item);
    if (string_equal(name, "provided") || string_equal(name, "user")) {
        rule->source = string_equal(name, "user") ? RULE_USER : RULE_NAMED;
        if (*value)
            config_unsupported(config, field, "a %s rule takes no value", name);
        return true;
    }
    if (!string_equal(name, "fixed") && !string_equal(name, "tag"))
        return value_fail(name_field, error, "must be provided, user, fixed or tag, not \"%.80s\"",
                          name);
    if (!*value)
        return value_fail(item, error, "a %s rule needs a value", name);
    if (string_equal(name, "fixed"))
        return read_fixed(config, item, value, rule, error);
    *usable = read_tag(config, field, value, rule) && *usable;
    return true;
}

/* Clears *usable if the rule can never give a queue. */
static bool read_rule(struct config *config, const struct value *item, struct placement_rule *rule,
                      bool *usable, struct error *error)
{
    static const char *const keys[] = {"name", "create", "filter", "parent", "value", NULL};
    const struct value *parent_item = value_get(item, "parent");

    if (!value_check_keys(item, keys, error) || !read_source(config, item, rule, usable, error) ||
        !value_as_bool(value_get(item, "create"), &rule->create, error) ||
        !read_filter(config, value_get(item, "filter"), &rule->filter, error))
        return false;
    config_kept(config, value_get(item, "create"));
    if (!parent_item)
        return true;

    struct placement_rule *parent = arena_new(&config->policy->arena, struct placement_rule);

    rule->parent = parent;
    return read_rule(config, parent_item, parent, usable, error);
}

bool yunikorn_read_rules(struct config *config, const struct value *list, struct error *error)
{
    struct arena *arena = &config->policy->arena;
    struct queue_policy *queues = &config->policy->queues;
    const struct queue_spec *fallback = find_queue(config, DEFAULT_QUEUE);

    if (!value_check_array(list, error))
        return false;
    queues->rules.count = 0;
    VALUE_EACH (item, list) {
        struct placement_rule rule = {0};
        bool usable = true;

        if (!read_rule(config, item, &rule, &usable, error) ||
            !check_fixed_path(config, item, &rule, error))
            return false;
        if (usable)
            *arena_append(arena, &queues->rules) = rule;
    }
    if (!value_first(list))
        *arena_append(arena, &queues->rules) = (struct placement_rule){.source = RULE_NAMED};
    /* With no other rule, pods are at least told which queue would take them. */
    if ((fallback && !fallback->is_parent) || !queues->rules.count)
        *arena_append(arena, &queues->rules) = (struct placement_rule){
            .source = RULE_FIXED, .value = arena_atom(arena, DEFAULT_QUEUE)};
    return true;
}
