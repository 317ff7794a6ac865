/* selector.h - labels, and the selectors that match them. All live in their owner's arena. */
#pragma once

#include "base/arena.h"

struct atoms {
    atom *items;
    size_t count;
};

struct label {
    atom key;
    atom value;
};

/* Sorted by key (labels_sort), each key once. */
struct labels {
    struct label *items;
    size_t count;
};

enum selector_operator {
    SELECT_IN,
    SELECT_NOT_IN,
    SELECT_EXISTS,
    SELECT_DOES_NOT_EXIST,
    SELECT_GREATER_THAN,
    SELECT_LESS_THAN,
};

struct requirement {
    atom key;
    enum selector_operator test;
    struct atoms values;
};

/* All requirements must hold. A zeroed selector is Kubernetes' null one, and matches nothing; a
 * present one with no requirements matches everything. */
struct selector {
    bool present;
    SLICE(struct requirement) requirements;
};

/* Both parts must hold; a term with no requirements in either matches no node. */
struct node_term {
    struct selector labels;
    SLICE(struct requirement) names; /* matchFields, on metadata.name */
    int32_t weight;                  /* of a preferred term */
};

struct node_terms {
    struct node_term *items;
    size_t count;
};

/* Any one term must hold. One that is not present matches every node. */
struct node_selector {
    bool present;
    SLICE(struct node_term) terms;
};

bool atoms_contain(const struct atoms *atoms, atom wanted);
/* Appends the string unless it is there. For short lists: it copies them. */
void atoms_add(struct atoms *atoms, struct arena *arena, const char *string);

/* NULL if the key is absent. */
atom labels_get(const struct labels *labels, atom key);
void labels_sort(struct labels *labels);
bool labels_equal(const struct labels *a, const struct labels *b);

/* Deep copies, whose atoms the arena holds. */
struct atoms atoms_copy(struct arena *arena, const struct atoms *atoms);
struct selector selector_copy(struct arena *arena, const struct selector *selector);
/* Deep copies that ask for all that either asks for. The second may be NULL. */
struct node_term node_terms_intersect(struct arena *arena, const struct node_term *a,
                                      const struct node_term *b);
struct node_selector node_selectors_intersect(struct arena *arena, const struct node_selector *a,
                                              const struct node_selector *b);
bool selectors_equal(const struct selector *a, const struct selector *b);

/* The value is NULL for an absent label. */
bool requirement_matches(const struct requirement *requirement, atom value);
bool selector_matches(const struct selector *selector, const struct labels *labels);
bool node_term_matches(const struct node_term *term, const char *node_name,
                       const struct labels *labels);
bool node_selector_matches(const struct node_selector *selector, const char *node_name,
                           const struct labels *labels);
