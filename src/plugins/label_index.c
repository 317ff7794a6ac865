#include "plugins/label_index.h"

static struct bucket *find_bucket(const struct label_index *index, struct label label)
{
    return map_get_bytes(&index->buckets, &label, sizeof(label));
}

static struct posting *add_posting(struct label_index *index, struct label label, void *owner,
                                   struct postings *postings)
{
    struct bucket *bucket = find_bucket(index, label);
    struct posting *posting = &postings->items[postings->count++];

    if (!bucket) {
        bucket = xcalloc(1, sizeof(*bucket));
        bucket->label = label;
        map_put_bytes(&index->buckets, &bucket->label, sizeof(label), bucket);
    }
    *posting = (struct posting){.bucket = bucket, .owner = owner};
    return posting;
}

void label_index_post_subject(struct label_index *index, const struct labels *labels, void *owner,
                              struct postings *out)
{
    *out = (struct postings){.items = xcalloc(labels->count + 1, sizeof(struct posting))};
    for (size_t i = 0; i <= labels->count; i++) {
        struct label label = i < labels->count ? labels->items[i] : (struct label){0};
        struct posting *posting = add_posting(index, label, owner, out);

        list_append(&posting->bucket->subjects, &posting->link);
    }
}

/* The `In` requirement with the least crowded buckets, or NULL. */
static const struct requirement *narrowest_requirement(const struct label_index *index,
                                                       const struct selector *selector)
{
    const struct requirement *narrowest = NULL;
    size_t least_crowd = SIZE_MAX;

    VECTOR_EACH (requirement, &selector->requirements) {
        size_t crowd = 0;

        if (requirement->test != SELECT_IN)
            continue;
        VECTOR_EACH (value, &requirement->values) {
            const struct bucket *bucket =
                find_bucket(index, (struct label){requirement->key, *value});

            crowd += bucket ? bucket->subjects.count + bucket->selectors.count : 0;
        }
        if (crowd < least_crowd) {
            narrowest = requirement;
            least_crowd = crowd;
        }
    }
    return narrowest;
}

void label_index_post_selector(struct label_index *index, const struct selector *selector,
                               void *owner, struct postings *out)
{
    const struct requirement *requirement = narrowest_requirement(index, selector);
    size_t count = requirement ? requirement->values.count : 1;

    *out = (struct postings){.items = xcalloc(count, sizeof(struct posting))};
    for (size_t i = 0; i < count; i++) {
        struct label label = {0};

        if (requirement) {
            struct atoms earlier = {requirement->values.items, i};

            label = (struct label){requirement->key, requirement->values.items[i]};
            if (atoms_contain(&earlier, label.value))
                continue;
        }

        struct posting *posting = add_posting(index, label, owner, out);

        list_append(&posting->bucket->selectors, &posting->link);
    }
}

static void withdraw(struct label_index *index, struct postings *postings, bool subject)
{
    VECTOR_EACH (posting, postings) {
        struct bucket *bucket = posting->bucket;

        list_remove(subject ? &bucket->subjects : &bucket->selectors, &posting->link);
        if (!bucket->subjects.count && !bucket->selectors.count) {
            map_remove_bytes(&index->buckets, &bucket->label, sizeof(bucket->label));
            free(bucket);
        }
    }
    free(postings->items);
    *postings = (struct postings){0};
}

void label_index_withdraw_subject(struct label_index *index, struct postings *postings)
{
    withdraw(index, postings, true);
}

void label_index_withdraw_selector(struct label_index *index, struct postings *postings)
{
    withdraw(index, postings, false);
}
