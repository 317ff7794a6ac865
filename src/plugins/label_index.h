/* label_index.h - where sets of labels and the selectors that may match them meet.
 *
 * A subject is posted under each of its labels, and a selector under the values of one of its `In`
 * requirements; both also have a catch-all. So a subject and a selector that match share exactly
 * one bucket. A zeroed index is empty. It owns its buckets and borrows all that is posted.
 */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "model/selector.h"

struct bucket {
    struct label label; /* both NULL for the catch-all */
    struct list subjects;
    struct list selectors;
};

struct posting {
    struct link link;
    struct bucket *bucket;
    void *owner;
};

/* Owned by whoever is posted. */
struct postings {
    struct posting *items;
    size_t count;
};

struct label_index {
    struct map buckets;
};

void label_index_post_subject(struct label_index *index, const struct labels *labels, void *owner,
                              struct postings *out);
void label_index_post_selector(struct label_index *index, const struct selector *selector,
                               void *owner, struct postings *out);
void label_index_withdraw_subject(struct label_index *index, struct postings *postings);
void label_index_withdraw_selector(struct label_index *index, struct postings *postings);
