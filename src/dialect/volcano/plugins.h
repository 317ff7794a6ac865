/* plugins.h - the readers of the plugins in a Volcano scheduler config, one file for each subject.
 *
 * Volcano passes over the keys that it doesn't know, so here they are warnings. A value of the
 * wrong type is an error.
 */
#pragma once

#include "dialect/volcano/sharing.h"

/* One item of a tier's "plugins". Everything is borrowed. */
struct tier_entry {
    struct config *config;
    struct arena *arena;     /* the policy's */
    struct profile *profile; /* the one that the document becomes */
    struct sharing *sharing;
    const struct value *item; /* with its name and switches */
    const struct value *arguments;
    bool filters; /* enablePredicate */
    bool scores;  /* enableNodeOrder */
    struct error *error;
};

/* Each changes the profile and reports the arguments. */
bool volcano_read_predicates(const struct tier_entry *entry);
bool volcano_read_nodeorder(const struct tier_entry *entry);
bool volcano_read_binpack(const struct tier_entry *entry);
bool volcano_read_strategy_fit(const struct tier_entry *entry);
/* This one changes the policy. */
bool volcano_read_deviceshare(const struct tier_entry *entry);

/* Each adds to the sharing, and reports the arguments. */
bool volcano_read_priority(const struct tier_entry *entry);
bool volcano_read_gang(const struct tier_entry *entry);
bool volcano_read_conformance(const struct tier_entry *entry);
bool volcano_read_pdb(const struct tier_entry *entry);
bool volcano_read_cdp(const struct tier_entry *entry);
bool volcano_read_sla(const struct tier_entry *entry);
bool volcano_read_drf(const struct tier_entry *entry);
bool volcano_read_proportion(const struct tier_entry *entry);
bool volcano_read_capacity(const struct tier_entry *entry);
bool volcano_read_nodegroup(const struct tier_entry *entry);
bool volcano_read_overcommit(const struct tier_entry *entry);
bool volcano_read_resourcequota(const struct tier_entry *entry);

/* What the readers share */

void volcano_report_unknown(struct config *config, const struct value *value);
/* Reports the members that are not in the list, which ends with NULL. */
bool volcano_check_keys(const struct tier_entry *entry, const struct value *object,
                        const char *const *known);
/* These three report the value, and leave *out alone if it is NULL. */
bool volcano_read_switch(const struct tier_entry *entry, const struct value *value, bool *out);
bool volcano_read_weight(const struct tier_entry *entry, const struct value *value, int64_t *out);
/* The same, but a number below `lowest` leaves *out alone too, as in Volcano. */
bool volcano_read_weight_from(const struct tier_entry *entry, const struct value *value,
                              int64_t lowest, int64_t *out);
/* Reads names joined by commas, without repeats. */
bool volcano_read_names(const struct tier_entry *entry, const struct value *value,
                        struct atoms *out);
/* Appends a resource to a score. Fails at `source` if it has too many. */
bool volcano_add_resource(const struct tier_entry *entry, const struct value *source,
                          struct score_setting *score, struct resource_weight resource);
/* Adds the score to the profile, unless its weight is 0 or the plugin's scores are off. */
void volcano_add_score(const struct tier_entry *entry, const char *plugin,
                       struct score_setting score);
