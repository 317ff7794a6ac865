/* The plugins that order jobs, share between queues, admit groups and choose victims. */
#include "dialect/volcano/sharing.h"

#include <math.h>

#include "codec/time.h"
#include "dialect/kubernetes/decoder.h"
#include "dialect/volcano/node_groups.h"
#include "dialect/volcano/plugins.h"
#include "dialect/volcano/queue.h"

#define USUAL_OVERCOMMIT 1.2
#define HIGHEST_OVERCOMMIT 1e4

struct sharing volcano_sharing_without_plugins(void)
{
    return (struct sharing){
        .queues.objects = {.use = QUEUE_OBJECTS_FLAT,
                           .ignore_weights = true,
                           .ignore_deserved = true,
                           .ignore_limits = true,
                           .ignore_node_affinity = true},
    };
}

/* tiers.c has checked the switches' types. */
static bool switch_or(const struct tier_entry *entry, const char *name, bool fallback)
{
    value_as_bool(value_get(entry->item, name), &fallback, entry->error);
    return fallback;
}

static bool is_on(const struct tier_entry *entry, const char *name)
{
    return switch_or(entry, name, true);
}

static bool takes_no_arguments(const struct tier_entry *entry)
{
    return volcano_check_keys(entry, entry->arguments, NAMES(NULL));
}

/* Order and victims */

/* True if the plugin has a say in either kind of eviction. */
static bool vote_on_victims(const struct tier_entry *entry)
{
    bool preempting = is_on(entry, "enablePreemptable");
    bool reclaiming = is_on(entry, "enableReclaimable");

    entry->sharing->names_preemption_victims |= preempting;
    return preempting || reclaiming;
}

bool volcano_read_priority(const struct tier_entry *entry)
{
    struct sharing *sharing = entry->sharing;

    sharing->orders_by_priority |= is_on(entry, "enableJobOrder");
    sharing->names_preemption_victims |= is_on(entry, "enablePreemptable");
    sharing->finds_starving_jobs |= is_on(entry, "enableJobStarving");
    return takes_no_arguments(entry);
}

bool volcano_read_gang(const struct tier_entry *entry)
{
    vote_on_victims(entry);
    entry->sharing->finds_starving_jobs |= is_on(entry, "enableJobStarving");
    return takes_no_arguments(entry);
}

bool volcano_read_conformance(const struct tier_entry *entry)
{
    entry->sharing->preemption.spare_system |= vote_on_victims(entry);
    return takes_no_arguments(entry);
}

bool volcano_read_pdb(const struct tier_entry *entry)
{
    entry->sharing->preemption.strict_budgets |= vote_on_victims(entry);
    return takes_no_arguments(entry);
}

bool volcano_read_cdp(const struct tier_entry *entry)
{
    vote_on_victims(entry);
    return takes_no_arguments(entry);
}

bool volcano_read_sla(const struct tier_entry *entry)
{
    struct queue_policy *queues = &entry->sharing->queues;
    const struct value *value = value_get(entry->arguments, "sla-waiting-time");
    const char *text = NULL;

    if (!value_as_string(value, &text, entry->error))
        return false;
    if (text && (!duration_parse(text, &queues->wait_limit) || queues->wait_limit <= 0))
        return value_fail(value, entry->error, "\"%.80s\" must be a duration such as 1h30m", text);
    config_kept(entry->config, value);
    queues->honour_wait_limits =
        is_on(entry, "enableJobOrder") || is_on(entry, "enableJobEnqueued");
    return volcano_check_keys(entry, entry->arguments, NAMES("sla-waiting-time"));
}

/* Shares */

static void share_by_weight(const struct tier_entry *entry)
{
    entry->sharing->queues.objects.ignore_weights = false;
    if (!is_on(entry, "enableReclaimable"))
        return;
    entry->sharing->preemption.reclaim = true;
    entry->sharing->preemption.reclaim_by_weight = true;
}

bool volcano_read_drf(const struct tier_entry *entry)
{
    struct sharing *sharing = entry->sharing;

    if (is_on(entry, "enableJobOrder")) {
        sharing->queues.objects.job_order = JOBS_FAIR;
        sharing->queues.objects.share_before_priority = !sharing->orders_by_priority;
    }
    sharing->names_preemption_victims |= is_on(entry, "enablePreemptable");
    if (switch_or(entry, "enableHierarchy", false)) {
        sharing->queues.objects.use = QUEUE_OBJECTS_TREE;
        share_by_weight(entry);
    }
    return takes_no_arguments(entry);
}

static void limit_queues(const struct tier_entry *entry)
{
    entry->sharing->queues.objects.ignore_limits = false;
    entry->sharing->checks_queues_on_admission |= is_on(entry, "enableJobEnqueued");
}

bool volcano_read_proportion(const struct tier_entry *entry)
{
    limit_queues(entry);
    share_by_weight(entry);
    return takes_no_arguments(entry);
}

bool volcano_read_capacity(const struct tier_entry *entry)
{
    struct sharing *sharing = entry->sharing;

    limit_queues(entry);
    sharing->queues.objects.ignore_deserved = false;
    if (switch_or(entry, "enableHierarchy", false))
        sharing->queues.objects.use = QUEUE_OBJECTS_TREE;
    if (is_on(entry, "enableReclaimable"))
        sharing->preemption.reclaim = true;
    config_unsupported(entry->config, value_get(entry->arguments, "ancestorReclaimLevel"),
                       "berth reclaims at whichever level of the tree a share has been borrowed");
    return volcano_check_keys(entry, entry->arguments, NAMES("ancestorReclaimLevel"));
}

bool volcano_read_nodegroup(const struct tier_entry *entry)
{
    struct queue_object_policy *objects = &entry->sharing->queues.objects;
    const struct value *ordered = value_get(entry->arguments, "enablePreferredOrder");
    bool strict = true;
    bool in_order = false;

    if (!volcano_read_switch(entry, value_get(entry->arguments, "strict"), &strict) ||
        !value_as_bool(ordered, &in_order, entry->error))
        return false;
    if (in_order)
        config_unsupported(entry->config, ordered, "all preferred groups count alike");
    else
        config_kept(entry->config, ordered);
    if (entry->filters) {
        objects->ignore_node_affinity = false;
        objects->nodes_by_default = volcano_nodes_without_affinity(entry->arena, strict);
    }
    if (switch_or(entry, "enableHierarchy", false))
        objects->use = QUEUE_OBJECTS_TREE;
    return volcano_check_keys(entry, entry->arguments, NAMES("strict", "enablePreferredOrder"));
}

/* Admission */

bool volcano_read_overcommit(const struct tier_entry *entry)
{
    const struct value *value = value_get(entry->arguments, "overcommit-factor");
    double factor = USUAL_OVERCOMMIT;

    if (!value_as_double(value, &factor, entry->error))
        return false;
    if (!(factor <= HIGHEST_OVERCOMMIT))
        return value_fail(value, entry->error, "must be at most %.0f", HIGHEST_OVERCOMMIT);
    if (factor < 1) {
        factor = USUAL_OVERCOMMIT;
        config_changed(entry->config, value, "it counts as %.1f, as in Volcano", factor);
    } else {
        config_kept(entry->config, value);
    }
    if (is_on(entry, "enableJobEnqueued"))
        entry->sharing->queues.admission.overcommit_percent = (int32_t)lround(factor * 100);
    return volcano_check_keys(entry, entry->arguments, NAMES("overcommit-factor"));
}

bool volcano_read_resourcequota(const struct tier_entry *entry)
{
    entry->sharing->queues.admission.check_resource_quotas = is_on(entry, "enableJobEnqueued");
    return takes_no_arguments(entry);
}

/* All together */

bool sharing_preempts(const struct sharing *sharing)
{
    return sharing->preempts && sharing->finds_starving_jobs && sharing->names_preemption_victims;
}

bool sharing_reclaims(const struct sharing *sharing)
{
    return sharing->reclaims && sharing->finds_starving_jobs && sharing->preemption.reclaim;
}

/* A job goes to the queue that it names, or waits for it; one that names none, to "default". */
static void set_tree_and_rules(struct queue_policy *queues, struct arena *arena)
{
    atom default_path = arena_atom(arena, ROOT_QUEUE "." VOLCANO_DEFAULT_QUEUE);

    arena_slice(arena, &queues->queues, 2);
    queues->queues.items[0] = (struct queue_spec){
        .path = arena_atom(arena, ROOT_QUEUE), .is_parent = true, .settings.access.everyone = true};
    queues->queues.items[1] = (struct queue_spec){
        .path = default_path,
        .settings = {.priority_fence = true,
                     .job_order = queues->objects.job_order,
                     .share_before_priority = queues->objects.share_before_priority},
    };
    arena_slice(arena, &queues->rules, 2);
    queues->rules.items[0] = (struct placement_rule){.source = RULE_NAMED, .final = true};
    queues->rules.items[1] = (struct placement_rule){.source = RULE_FIXED, .value = default_path};
}

/* Node groups become node affinity, so they need its filter and its score. */
static void add_node_affinity(struct profile *profile, struct arena *arena)
{
    atoms_add(&profile->filters, arena, "NodeAffinity");
    VECTOR_EACH (score, &profile->scores) {
        if (string_equal(score->plugin, "NodeAffinity"))
            return;
    }
    profile_add_score(profile, arena, "NodeAffinity", 1);
}

void volcano_apply_sharing(const struct sharing *sharing, struct policy *policy,
                           struct profile *profile)
{
    struct admission_policy *admission = &policy->queues.admission;
    struct preemption_policy *preemption = &policy->preemption;

    policy->queues = sharing->queues;
    set_tree_and_rules(&policy->queues, &policy->arena);
    if (!sharing->queues.objects.ignore_node_affinity)
        add_node_affinity(profile, &policy->arena);
    if (!sharing->enqueues || !(sharing->checks_queues_on_admission ||
                                admission->overcommit_percent || admission->check_resource_quotas))
        *admission = (struct admission_policy){.admit_all = true};

    *preemption = sharing->preemption;
    preemption->by_priority = sharing_preempts(sharing);
    preemption->within_queue = true;
    preemption->reclaim = sharing_reclaims(sharing);
    preemption->reclaim_by_weight &= preemption->reclaim;
    preemption->enabled = preemption->by_priority || preemption->reclaim;
}
