/* sharing.h - what a Volcano config says of queues and eviction.
 *
 * No one plugin decides these: an action evicts only if some plugin names victims, for one. So the
 * readers gather facts here, and volcano_apply_sharing turns them into policy once all are in.
 */
#pragma once

#include "dialect/config.h"

struct sharing {
    /* The actions */
    bool enqueues;
    bool preempts;
    bool reclaims;

    /* What the plugins that are switched on for each question answer */
    bool finds_starving_jobs;
    bool names_preemption_victims;
    bool orders_by_priority;
    bool checks_queues_on_admission;

    struct queue_policy queues; /* all but the tree and the rules */
    struct preemption_policy preemption;
};

struct sharing volcano_sharing_without_plugins(void);
bool sharing_preempts(const struct sharing *sharing);
bool sharing_reclaims(const struct sharing *sharing);
/* Replaces the policy's queues, placement rules, admission and preemption. */
void volcano_apply_sharing(const struct sharing *sharing, struct policy *policy,
                           struct profile *profile);
