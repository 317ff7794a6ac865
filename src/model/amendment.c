#include "model/amendment.h"

static struct map amendments;

struct amendment *amendment_draft(void)
{
    return shared_draft(sizeof(struct amendment));
}

static void key_add_score(struct text *key, const struct score_setting *score)
{
    key_add_address(key, score->plugin);
    key_add_number(key, score->weight);
    key_add_number(key, score->nodes);
    key_add_number(key, score->unscaled);
    key_add_number(key, score->strategy);
    key_add_number(key, score->balance);
    key_add_number(key, (int64_t)score->curve.count);
    VECTOR_EACH (point, &score->curve) {
        key_add_number(key, point->utilisation);
        key_add_number(key, point->score);
    }
    key_add_number(key, (int64_t)score->resources.count);
    VECTOR_EACH (resource, &score->resources) {
        key_add_address(key, resource->name);
        key_add_number(key, resource->weight);
        key_add_number(key, resource->strategy);
    }
}

const struct amendment *amendment_intern(struct amendment *draft)
{
    struct text key = {0};

    key_add_atoms(&key, &draft->filters);
    VECTOR_EACH (score, &draft->scores)
        key_add_score(&key, score);

    struct shared *interned = shared_intern(&amendments, &draft->shared, &key);

    text_free(&key);
    if (interned != &draft->shared)
        amendment_release(draft);
    return (const struct amendment *)interned;
}

const struct amendment *amendment_retain(const struct amendment *amendment)
{
    shared_retain(&amendment->shared);
    return amendment;
}

void amendment_release(const struct amendment *amendment)
{
    if (amendment && shared_drop(&amendments, &amendment->shared))
        shared_free(&amendment->shared);
}

/* The profile has room for one more. */
static void amend_score(struct profile *profile, const struct score_setting *wanted)
{
    bool found = false;

    VECTOR_EACH (score, &profile->scores) {
        if (score->plugin == wanted->plugin && score->strategy == wanted->strategy) {
            score->weight = wanted->weight;
            found = true;
        }
    }
    if (!found)
        profile->scores.items[profile->scores.count++] = *wanted;
}

const struct profile *profile_amend(const struct profile *original,
                                    const struct amendment *amendment, struct arena *arena)
{
    struct profile *profile = arena_new(arena, struct profile);

    *profile = *original;
    arena_slice(arena, &profile->filters, original->filters.count + amendment->filters.count);
    profile->filters.count = 0;
    VECTOR_EACH (name, &original->filters)
        profile->filters.items[profile->filters.count++] = *name;
    VECTOR_EACH (name, &amendment->filters)
        profile->filters.items[profile->filters.count++] = *name;

    arena_slice(arena, &profile->scores, original->scores.count + amendment->scores.count);
    profile->scores.count = 0;
    VECTOR_EACH (score, &original->scores)
        profile->scores.items[profile->scores.count++] = *score;
    VECTOR_EACH (score, &amendment->scores)
        amend_score(profile, score);
    return profile;
}
