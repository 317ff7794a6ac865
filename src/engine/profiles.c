#include "engine/profiles.h"

enum match {
    MATCH_NONE,
    MATCH_SCHEDULER_NAME,
    MATCH_NODE_SELECTOR,
    MATCH_NAMED,
};

static enum match match_profile(const struct profile *profile, const struct pod *pod)
{
    const struct label *wanted = &profile->node_selector;
    const struct atoms *names = &profile->scheduler_names;

    if (profile->name == pod->profile)
        return MATCH_NAMED;
    if (names->count && !atoms_contain(names, pod->scheduler_name))
        return MATCH_NONE;
    if (!wanted->key)
        return names->count ? MATCH_SCHEDULER_NAME : MATCH_NONE;
    if (labels_get(&pod->shape->rules->node_selector, wanted->key) != wanted->value)
        return MATCH_NONE;
    return MATCH_NODE_SELECTOR;
}

const struct pipeline *profiles_choose(const struct engine *engine, const struct pod *pod)
{
    const struct atoms *names = &engine->policy->scheduler_names;
    const struct pipeline *best = &engine->pipelines.items[0];
    enum match best_match = MATCH_NONE;

    if (names->count && !atoms_contain(names, pod->scheduler_name))
        return NULL;
    VECTOR_EACH (pipeline, &engine->pipelines) {
        enum match match = match_profile(pipeline->profile, pod);

        if (match > best_match) {
            best = pipeline;
            best_match = match;
        }
    }
    return best;
}

bool profiles_lack(const struct engine *engine, const struct pod *pod)
{
    return pod->profile && !policy_find_profile(engine->policy, pod->profile);
}

void profiles_describe_lack(const struct engine *engine, const struct pod *pod, struct text *out)
{
    const char *separator = "";

    text_format(out, "there is no profile \"%.253s\"; the profiles are ", pod->profile);
    VECTOR_EACH (profile, &engine->policy->profiles) {
        text_format(out, "%s%s", separator, profile->name);
        separator = ", ";
    }
}
