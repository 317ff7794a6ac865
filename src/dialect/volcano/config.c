/* A Volcano scheduler config: its actions here, its plugins in tiers.c. It becomes one profile. */
#include "dialect/comma_list.h"
#include "dialect/volcano/queue.h"
#include "dialect/volcano/tiers.h"

enum action {
    ENQUEUE,
    ALLOCATE,
    BACKFILL,
    PREEMPT,
    RECLAIM,
    GANG_PREEMPT,
    GANG_RECLAIM,
    SHUFFLE,
};

static const char *const action_names[] = {"enqueue",     "allocate", "backfill",
                                           "preempt",     "reclaim",  "gangpreempt",
                                           "gangreclaim", "shuffle",  NULL};

static void report_eviction(struct config *config, const struct value *item, bool evicts)
{
    if (evicts)
        config_kept(config, item);
    else
        config_changed(config, item,
                       "it evicts nothing, since no plugin gives it claimants and victims");
}

/* The item is one name from the string of actions, in that string's place. */
static void read_action(struct config *config, const struct value *item, enum action action,
                        struct sharing *sharing)
{
    switch (action) {
    case ENQUEUE:
        sharing->enqueues = true;
        config_kept(config, item);
        break;
    case ALLOCATE:
        config_kept(config, item);
        break;
    case BACKFILL:
        config_changed(config, item, "pods that request nothing are placed like any other");
        break;
    case PREEMPT:
    case GANG_PREEMPT:
        sharing->preempts = true;
        report_eviction(config, item, sharing_preempts(sharing));
        break;
    case RECLAIM:
    case GANG_RECLAIM:
        sharing->reclaims = true;
        report_eviction(config, item, sharing_reclaims(sharing));
        break;
    case SHUFFLE:
        config_unsupported(config, item, "berth doesn't move running pods");
        break;
    }
}

/* The sharing has the plugins' part already. */
static bool read_actions(struct config *config, const struct value *document,
                         struct sharing *sharing, struct error *error)
{
    const struct value *list = value_get(document, "actions");
    const char *rest = "";
    struct text name = {0};
    bool good = value_as_string(list, &rest, error);
    bool allocates = false;

    while (good && comma_list_next(&rest, &name)) {
        struct value item = *list;
        int action = 0;

        item.text = text_string(&name);
        item.spelling = NULL;
        good = value_as_choice(&item, action_names, &action, error);
        if (good)
            read_action(config, &item, (enum action)action, sharing);
        allocates = allocates || action == ALLOCATE;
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
    struct profile *profile = config_add_profile(config, VOLCANO_SCHEDULER_NAME, document);

    profile_set_kubernetes_defaults(profile, arena);
    profile->filters.count = 0;
    profile->scores.count = 0;
    profile->hard_affinity_weight = 0; /* Volcano leaves this argument unset */
    atoms_add(&profile->scheduler_names, arena, VOLCANO_SCHEDULER_NAME);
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
    struct sharing sharing = volcano_sharing_without_plugins();
    struct profile *profile = add_bare_profile(config, document);

    if (!value_check_keys(document, keys, error) ||
        !volcano_read_tiers(config, tiers, profile, &sharing, error) ||
        !read_actions(config, document, &sharing, error) ||
        !read_action_arguments(config, value_get(document, "configurations"), error))
        return false;
    volcano_apply_sharing(&sharing, config->policy, profile);
    if (!volcano_tiers_list(tiers, "predicates"))
        config_changed(config, tiers ? tiers : document,
                       "with no predicates plugin, only room and cordons keep a pod off a node");
    config_unsupported(config, value_get(document, "metrics"), "berth reads no measured load");
    return true;
}

const struct config_format volcano_config_format = {
    .name = "a Volcano scheduler config",
    .scheduler_name = VOLCANO_SCHEDULER_NAME,
    .recognise = recognise,
    .read = read_document,
};
