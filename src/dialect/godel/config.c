/* A GodelSchedulerConfiguration: one profile for the default, and one for each sub-cluster. */
#include "dialect/godel/profile.h"
#include "dialect/kubernetes/names.h"
#include "dialect/kubernetes/profile_parts.h"

#define KIND "GodelSchedulerConfiguration"
#define SCHEDULER_NAME "godel-scheduler"

#define EVERY_NODE "berth scores every node"
#define NO_BACKOFF "a pod is tried again as soon as something that could help it has changed"
#define ONE_ORDER "berth serves pods by queue, priority and age"
#define BEST_VICTIMS "berth chooses victims as kube-scheduler does"

enum {
    MOST_KEYS = 32
};

/* A key with no note is read by a function below. */
struct key {
    const char *name;
    enum setting_fate fate;
    const char *note;
};

static const struct key document_keys[MOST_KEYS] = {
    {.name = "apiVersion"},
    {.name = "kind"},
    {.name = "schedulerName"},
    {.name = "subClusterKey"},
    {.name = "defaultProfile"},
    {.name = "subClusterProfiles"},
    {"godelSchedulerName", SETTING_CHANGED, "berth is one program, with no dispatcher to join"},
    {"schedulerRenewIntervalSeconds", SETTING_CHANGED, "berth has no Scheduler object to renew"},
    {"clientConnection", SETTING_CHANGED, "berth takes --kubeconfig, and paces its own requests"},
    {"healthzBindAddress", SETTING_CHANGED, "berth takes --listen"},
    {"metricsBindAddress", SETTING_CHANGED, "berth takes --listen"},
    {"leaderElection", SETTING_CHANGED, "the flag --leader-elect of berth run decides this"},
    {"enableProfiling", SETTING_CHANGED, "berth has no Go profiler"},
    {"enableContentionProfiling", SETTING_CHANGED, "berth has no Go profiler"},
    {"tracer", SETTING_UNSUPPORTED, "berth sends no traces"},
    {"Tracer", SETTING_UNSUPPORTED, "berth sends no traces"},
    {"reservationTimeOutSeconds", SETTING_UNSUPPORTED, "berth takes reservation-ttl, or else 60 s"},
};

static const struct key profile_keys[MOST_KEYS] = {
    {.name = "subClusterName"},
    {.name = "baseKubeletPlugins"},
    {.name = "pluginConfig"},
    {.name = "disablePreemption"},
    {.name = "preemptionPluginConfigs"},
    {"baseNMPlugins", SETTING_UNSUPPORTED, "berth places pods only for the kubelet"},
    {"expectedThroughput", SETTING_CHANGED, EVERY_NODE},
    {"percentageOfNodesToScore", SETTING_CHANGED, EVERY_NODE},
    {"increasedPercentageOfNodesToScore", SETTING_CHANGED, EVERY_NODE},
    {"unitInitialBackoffSeconds", SETTING_CHANGED, NO_BACKOFF},
    {"unitMaxBackoffSeconds", SETTING_CHANGED, NO_BACKOFF},
    {"blockQueue", SETTING_UNSUPPORTED, "a pod that doesn't fit holds up no other"},
    {"unitQueueSortPlugin", SETTING_UNSUPPORTED, ONE_ORDER},
    {"attemptImpactFactorOnPriority", SETTING_UNSUPPORTED, ONE_ORDER},
    {"maxWaitingDeletionDuration", SETTING_CHANGED,
     "berth makes a new plan when a victim outstays its grace period"},
    {"candidatesSelectPolicy", SETTING_CHANGED, BEST_VICTIMS},
    {"betterSelectPolicies", SETTING_CHANGED, BEST_VICTIMS},
};

/* What a sub-cluster inherits from the default profile, and from the document. */
struct inheritance {
    struct godel_plugins plugins;
    bool preemption_disabled;
    const char *sub_cluster_key;
    struct atoms scheduler_names;
};

/* Fails on an unknown key, and reports those that have notes. */
static bool check_keys(struct config *config, const struct value *object, const struct key *keys,
                       struct error *error)
{
    const char *names[MOST_KEYS + 1] = {0};

    for (size_t i = 0; i < MOST_KEYS && keys[i].name; i++) {
        const struct value *value = value_get(object, keys[i].name);

        names[i] = keys[i].name;
        if (keys[i].fate == SETTING_CHANGED)
            config_changed(config, value, "%s", keys[i].note);
        else if (keys[i].fate == SETTING_UNSUPPORTED)
            config_unsupported(config, value, "%s", keys[i].note);
    }
    return value_check_keys(object, names, error);
}

/* Changes what is inherited by what the profile says. The policy preempts if any profile does. */
static bool read_profile(struct config *config, const struct value *value,
                         struct inheritance *settings, struct error *error)
{
    const struct value *disable = value_get(value, "disablePreemption");

    if (!check_keys(config, value, profile_keys, error) ||
        !value_as_bool(disable, &settings->preemption_disabled, error))
        return false;
    config_kept(config, disable);
    config->policy->preemption.enabled |= !settings->preemption_disabled;
    return godel_read_plugins(config, value, &settings->plugins, error) &&
           godel_read_preemption_arguments(config, value_get(value, "preemptionPluginConfigs"),
                                           error);
}

static bool read_sub_cluster(struct config *config, const struct value *item,
                             struct inheritance settings, struct error *error)
{
    struct arena *arena = &config->policy->arena;
    const struct value *name_value = value_require(item, "subClusterName", error);
    const char *name = NULL;

    if (!name_value || !value_as_string(name_value, &name, error))
        return false;
    if (!*name)
        return value_fail(name_value, error, "must not be empty");
    if (!read_profile(config, item, &settings, error))
        return false;

    struct profile *profile = config_add_profile(config, name, name_value);

    godel_fill_profile(profile, &settings.plugins, arena);
    profile->never_preempts = settings.preemption_disabled;
    if (!*settings.sub_cluster_key || label_value_fault(name)) {
        config_changed(config, name_value, "%s, so only pods that name this profile get it",
                       *settings.sub_cluster_key ? "no label can have this value"
                                                 : "there is no subClusterKey");
        return true;
    }
    config_kept(config, name_value);
    profile->scheduler_names = settings.scheduler_names;
    profile->node_selector =
        (struct label){arena_atom(arena, settings.sub_cluster_key), arena_atom(arena, name)};
    return true;
}

static bool read_default_profile(struct config *config, const struct value *document,
                                 struct inheritance *settings, struct error *error)
{
    struct policy *policy = config->policy;
    const struct value *value = value_get(document, "defaultProfile");
    const struct value *name_value = value_get(document, "schedulerName");
    struct decoder decoder;

    decoder_init(&decoder, NULL, true, error);

    const char *name = name_value ? read_scheduler_name(&decoder, name_value) : SCHEDULER_NAME;

    if (decoder.failed || !read_profile(config, value, settings, error))
        return false;
    config_changed(config, value_get(value, "subClusterName"), "the default profile needs no name");

    struct profile *profile = config_add_profile(config, name, document);

    godel_fill_profile(profile, &settings->plugins, &policy->arena);
    profile->never_preempts = settings->preemption_disabled;
    config_claim_scheduler_name(config, profile, name, name_value);
    /* Sub-clusters divide the pods that this profile would get: all of them, if it is the first. */
    if (profile != policy->profiles.items)
        settings->scheduler_names = profile->scheduler_names;
    return true;
}

static bool recognise(const struct value *document)
{
    return string_equal(value_text_at(document, "kind"), KIND);
}

static bool read_document(struct config *config, const struct value *document, struct error *error)
{
    static const char *const versions[] = {"godelscheduler.config.kubewharf.io/v1beta1", NULL};
    const struct value *key = value_get(document, "subClusterKey");
    const struct value *sub_clusters = value_get(document, "subClusterProfiles");
    struct inheritance settings = {.preemption_disabled = true, .sub_cluster_key = ""};
    int version;

    /* Any pod that has consented may be a victim, whoever placed it. */
    config->policy->preemption = (struct preemption_policy){.by_priority = true,
                                                            .needs_consent = true,
                                                            .strict_budgets = true,
                                                            .foreign_victims = true};
    if (!check_keys(config, document, document_keys, error) ||
        !value_as_choice(value_get(document, "apiVersion"), versions, &version, error) ||
        !value_as_string(key, &settings.sub_cluster_key, error) ||
        !value_check_array(sub_clusters, error) ||
        !read_default_profile(config, document, &settings, error))
        return false;
    if (*settings.sub_cluster_key && label_key_fault(settings.sub_cluster_key))
        return value_fail(key, error, "must %s", label_key_fault(settings.sub_cluster_key));
    config_kept(config, key);
    VALUE_EACH (item, sub_clusters) {
        if (!read_sub_cluster(config, item, settings, error))
            return false;
    }
    return true;
}

const struct config_format godel_config_format = {
    .name = "a " KIND,
    .scheduler_name = SCHEDULER_NAME,
    .recognise = recognise,
    .read = read_document,
};
