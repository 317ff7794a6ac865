/* A Volcano scheduler config: its actions here, its plugins in tiers.c. It becomes one profile. */
#include "dialect/comma_list.h"
#include "dialect/volcano/tiers.h"

#define SCHEDULER_NAME "volcano"

static const struct action {
    const char *name;
    enum setting_fate fate;
    bool preempts;
    const char *note;
} actions[] = {
    {"enqueue", SETTING_CHANGED, false, "berth admits PodGroups whatever the actions"},
    {"allocate", SETTING_KEPT, false, NULL},
    {"backfill", SETTING_CHANGED, false, "pods that request nothing are placed like any other"},
    {"preempt", SETTING_UNSUPPORTED, true, "berth evicts no pods"},
    {"reclaim", SETTING_UNSUPPORTED, true, "berth evicts no pods"},
    {"gangpreempt", SETTING_UNSUPPORTED, true, "berth evicts no pods"},
    {"gangreclaim", SETTING_UNSUPPORTED, true, "berth evicts no pods"},
    {"shuffle", SETTING_UNSUPPORTED, false, "berth doesn't move running pods"},
};

/* The item is one name from the string of actions, in that string's place. */
static bool read_action(struct config *config, const struct value *item, struct error *error)
{
    const char *names[ARRAY_LEN(actions) + 1] = {0};
    int index = 0;

    for (size_t i = 0; i < ARRAY_LEN(actions); i++)
        names[i] = actions[i].name;
    if (!value_as_choice(item, names, &index, error))
        return false;

    const struct action *action = &actions[index];

    if (action->preempts)
        config->policy->preemption.enabled = true;
    if (action->fate == SETTING_KEPT)
        config_kept(config, item);
    else if (action->fate == SETTING_CHANGED)
        config_changed(config, item, "%s", action->note);
    else
        config_unsupported(config, item, "%s", action->note);
    return true;
}

static bool read_actions(struct config *config, const struct value *document, struct error *error)
{
    const struct value *list = value_get(document, "actions");
    const char *rest = "";
    struct text name = {0};
    bool good = value_as_string(list, &rest, error);
    bool allocates = false;

    config->policy->preemption.enabled = false;
    while (good && comma_list_next(&rest, &name)) {
        struct value item = *list;

        item.text = text_string(&name);
        item.spelling = NULL;
        good = read_action(config, &item, error);
        allocates = allocates || string_equal(item.text, "allocate");
    }
    text_free(&name);
    if (good && !allocates)
        config_changed(config, list ? list : document,
                       "berth places pods even without the allocate action");
    return good;
}

static bool read_action_arguments(struct config *config, const struct value *list,
                                  struct error *error)
{
    static const char *const keys[] = {"name", "arguments", NULL};

    if (!value_check_array(list, error))
        return false;
    VALUE_EACH (item, list) {
        const struct value *arguments = value_get(item, "arguments");

        if (!value_check_keys(item, keys, error) || !value_require(item, "name", error) ||
            !value_check_object(arguments, error))
            return false;
        VALUE_EACH (argument, arguments) {
            if (string_equal(argument->key, "predicateErrorCacheEnable"))
                config_changed(config, argument, "alike pods always share their failures");
            else
                config_unsupported(config, argument, "berth's actions take no arguments");
        }
    }
    return true;
}

/* What holds with no plugins at all. */
static struct profile *add_bare_profile(struct config *config, const struct value *document)
{
    struct arena *arena = &config->policy->arena;
    struct profile *profile = config_add_profile(config, SCHEDULER_NAME, document);

    profile_set_kubernetes_defaults(profile, arena);
    profile->filters.count = 0;
    profile->scores.count = 0;
    profile->hard_affinity_weight = 0; /* Volcano leaves this argument unset */
    atoms_add(&profile->scheduler_names, arena, SCHEDULER_NAME);
    atoms_add(&profile->filters, arena, "NodeUnschedulable");
    atoms_add(&profile->filters, arena, "NodeResourcesFit");
    return profile;
}

static bool recognise(const struct value *document)
{
    return !value_get(document, "kind") &&
           (value_get(document, "actions") || value_get(document, "tiers"));
}

static bool read_document(struct config *config, const struct value *document, struct error *error)
{
    static const char *const keys[] = {"actions", "tiers", "configurations", "metrics", NULL};
    const struct value *tiers = value_get(document, "tiers");

    if (!value_check_keys(document, keys, error) || !read_actions(config, document, error) ||
        !volcano_read_tiers(config, tiers, add_bare_profile(config, document), error) ||
        !read_action_arguments(config, value_get(document, "configurations"), error))
        return false;
    if (!volcano_tiers_list(tiers, "predicates"))
        config_changed(config, tiers ? tiers : document,
                       "with no predicates plugin, only room and cordons keep a pod off a node");
    config_unsupported(config, value_get(document, "metrics"), "berth reads no measured load");
    return true;
}

const struct config_format volcano_config_format = {
    .name = "a Volcano scheduler config",
    .scheduler_name = SCHEDULER_NAME,
    .recognise = recognise,
    .read = read_document,
};
