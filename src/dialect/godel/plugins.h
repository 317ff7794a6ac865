/* plugins.h - Gödel's filters and scores in berth's terms, for configs and pods alike. */
#pragma once

#include "model/policy.h"

struct godel_filter {
    const char *name;
    const char *plugin; /* berth's; NULL if what it checks needs no filter here */
};

struct godel_score {
    const char *name;
    const char *plugin;
    bool weighs_resources; /* it takes "resources" in pluginConfig */
    enum allocation_strategy strategy;
    enum balance_formula balance;
};

extern const struct godel_score godel_scores[];
extern const size_t godel_score_count;

/* Each gives NULL if berth has no counterpart. */
const struct godel_filter *godel_find_filter(const char *name);
const struct godel_score *godel_find_score(const char *name);

/* The score with its default arguments. */
struct score_setting godel_score_setting(const struct godel_score *score, int64_t weight,
                                         struct arena *arena);
