/* scheduler_config.c - kube-scheduler's configuration file: its top level and its profiles. */
#include "dialect/kubernetes/scheduler_config.h"

#include "dialect/kubernetes/profile_parts.h"

#define GROUP "kubescheduler.config.k8s.io/"
#define KIND "KubeSchedulerConfiguration"

static bool recognise(const struct value *document)
{
    const char *version = value_text_at(document, "apiVersion");

    return string_equal(value_text_at(document, "kind"), KIND) ||
           (version && string_starts_with(version, GROUP));
}

static void read_percentage(struct decoder *decoder, struct config *config,
                            const struct value *mapping)
{
    const struct value *percentage = value_get(mapping, "percentageOfNodesToScore");

    if (read_int32(decoder, percentage, 0, 100, 100) == 100)
        config_kept(config, percentage);
    else
        config_changed(config, percentage, "berth scores every node");
}

static void read_connection(struct decoder *decoder, struct config *config,
                            const struct value *value)
{
    read_mapping(decoder, value,
                 NAMES("kubeconfig", "acceptContentTypes", "contentType", "qps", "burst"));
    VALUE_EACH (member, value) {
        if (!read_string(decoder, member, NULL))
            continue;
        if (string_equal(member->key, "kubeconfig"))
            config_unsupported(config, member, "give berth run the flag --kubeconfig");
        else if (string_equal(member->key, "qps") || string_equal(member->key, "burst"))
            config_changed(config, member, "berth limits requests in flight: see --max-in-flight");
        else
            config_changed(config, member, "berth speaks JSON");
    }
}

/* Those about kube-scheduler's process rather than its decisions. */
static void read_process_settings(struct decoder *decoder, struct config *config,
                                  const struct value *document)
{
    static const struct {
        const char *key;
        bool is_number;
        const char *note;
    } settings[] = {
        {"parallelism", true, "berth decides on one thread"},
        {"podInitialBackoffSeconds", true, "a pod is tried again when something could help it"},
        {"podMaxBackoffSeconds", true, "a pod is tried again when something could help it"},
        {"enableProfiling", false, "berth has no Go profiler"},
        {"enableContentionProfiling", false, "berth has no Go profiler"},
        {"delayCacheUntilActive", false, "berth starts its watches itself"},
    };
    const struct value *election = value_get(document, "leaderElection");

    for (size_t i = 0; i < ARRAY_LEN(settings); i++) {
        const struct value *value = value_get(document, settings[i].key);

        if (settings[i].is_number)
            read_int64(decoder, value, 1, INT64_MAX, 1);
        else
            read_bool(decoder, value);
        config_changed(config, value, "%s", settings[i].note);
    }
    read_connection(decoder, config, value_get(document, "clientConnection"));
    read_mapping(decoder, election,
                 NAMES("leaderElect", "leaseDuration", "renewDeadline", "retryPeriod",
                       "resourceLock", "resourceName", "resourceNamespace"));
    read_bool(decoder, value_get(election, "leaderElect"));
    config_changed(config, election, "the flag --leader-elect of berth run decides this");
}

/* The item is NULL for the profile of a document that lists none. True if its pods may preempt. */
static bool read_profile(struct decoder *decoder, struct config *config, const struct value *item,
                         const struct value *document)
{
    const struct value *named = value_get(item, "schedulerName");
    const char *name = named ? read_scheduler_name(decoder, named) : "default-scheduler";
    struct profile *profile = config_add_profile(config, name, item ? item : document);

    read_mapping(decoder, item,
                 NAMES("schedulerName", "percentageOfNodesToScore", "plugins", "pluginConfig"));
    if (item && item->parent->count > 1)
        read_required(decoder, item, "schedulerName");
    profile_set_kubernetes_defaults(profile, &config->policy->arena);
    config_claim_scheduler_name(config, profile, name, named);
    read_percentage(decoder, config, item);
    read_plugin_sets(decoder, config, value_get(item, "plugins"), profile);
    read_plugin_arguments(decoder, config, value_get(item, "pluginConfig"), profile);
    return !profile->never_preempts;
}

static bool read_document(struct config *config, const struct value *document, struct error *error)
{
    struct decoder decoder;
    bool preempts = false;

    decoder_init(&decoder, NULL, true, error);
    read_mapping(&decoder, document,
                 NAMES("apiVersion", "kind", "profiles", "extenders", "percentageOfNodesToScore",
                       "parallelism", "leaderElection", "clientConnection", "enableProfiling",
                       "enableContentionProfiling", "podInitialBackoffSeconds",
                       "podMaxBackoffSeconds", "delayCacheUntilActive"));
    read_choice(&decoder, read_required(&decoder, document, "apiVersion"),
                NAMES(GROUP "v1", GROUP "v1beta3"), 0);
    read_choice(&decoder, read_required(&decoder, document, "kind"), NAMES(KIND), 0);
    read_process_settings(&decoder, config, document);
    read_percentage(&decoder, config, document);
    VALUE_EACH (extender, read_list(&decoder, value_get(document, "extenders")))
        config_unsupported(config, extender, "berth calls no extenders");

    const struct value *profiles = read_list(&decoder, value_get(document, "profiles"));

    check_unique_items(&decoder, profiles, "schedulerName");
    if (!count_of(profiles))
        preempts = read_profile(&decoder, config, NULL, document);
    VALUE_EACH (item, profiles)
        preempts = read_profile(&decoder, config, item, document) || preempts;
    if (!preempts)
        config->policy->preemption.enabled = false;
    return !decoder.failed;
}

const struct config_format kube_scheduler_config_format = {
    .name = "a " KIND,
    .recognise = recognise,
    .read = read_document,
};
