/* census.h - how many pods on each node match a selector, and how many hold each affinity term.
 *
 * The counts follow the ledger as an observer, so placing a pod never scans pods. Pods with equal
 * labels are counted together, and selectors meet them through an index by label. Until a plugin
 * first asks, only pods that have terms cost anything.
 *
 * The census owns all that it returns, which is valid until the ledger changes or it is trimmed.
 */
#pragma once

#include "ledger/catalog.h"
#include "ledger/cluster.h"
#include "plugins/counts.h"

enum stance_kind {
    STANCE_REQUIRES,
    STANCE_FORBIDS,
    STANCE_PREFERS,
};

/* One affinity term, and where the placed pods that have it are. */
struct stance {
    enum stance_kind kind;
    atom topology_key;
    int32_t weight; /* of a preference; negative for anti-affinity */
    struct counts holders;
};

struct stances {
    const struct stance **items;
    size_t count;
    size_t capacity;
};

struct census *census_create(struct cluster *cluster, const struct catalog *catalog);
/* The cluster must be empty. */
void census_destroy(struct census *census);
/* Forgets selectors that no placed pod holds or matches. */
void census_trim(struct census *census);

/* The placed pods that match all the terms, of which there is at least one. */
const struct counts *census_count(struct census *census, const struct pod_term *terms, size_t count,
                                  bool with_terminating);
/* Replaces *out with the terms of placed pods that the identity matches. */
void census_stances_on(struct census *census, const struct identity *identity, struct stances *out);
bool census_term_matches(const struct census *census, const struct pod_term *term,
                         const struct identity *identity);
