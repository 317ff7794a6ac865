/* profile_parts.h - the parts of a profile that kube-scheduler's format and berth's own have in
 * common, read as decoder.h describes. */
#pragma once

#include "dialect/kubernetes/decoder.h"
#include "model/policy.h"

/* Fails on a list in which two items have the same text at this key. */
void check_unique_items(struct decoder *decoder, const struct value *list, const char *key);
void check_resource_name(struct decoder *decoder, const struct value *source, const char *name);
/* True of "nvidia.com/" followed by "*", which ResourceStrategy takes in place of a name. */
bool is_resource_prefix(const char *pattern);
/* Fails, at `source`, if the score has the resource already or has too many. */
void add_scored_resource(struct decoder *decoder, struct arena *arena, const struct value *source,
                         struct resource_weight resource, struct score_setting *score);
/* A list of {utilization, score}, in which `full_marks`, a divisor of 100, is the highest score. */
void read_curve(struct decoder *decoder, struct arena *arena, const struct value *list,
                int64_t full_marks, struct score_setting *score);
/* The members "ignoredResources" and "ignoredResourceGroups" of the mapping. */
void read_ignored_resources(struct decoder *decoder, struct arena *arena,
                            const struct value *mapping, struct profile *profile);
/* A name that a pod could carry as its schedulerName. */
const char *read_scheduler_name(struct decoder *decoder, const struct value *value);
