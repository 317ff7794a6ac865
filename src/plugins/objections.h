/* objections.h - why filters turned nodes down, and how many nodes for each reason.
 * A zeroed list is empty. Its strings are borrowed, and are told apart by address. */
#pragma once

#include "base/bitmap.h"
#include "base/text.h"
#include "base/vector.h"

struct objection {
    const char *words;  /* a literal, in kube-scheduler's wording */
    const char *detail; /* follows the words, such as a resource's atom; may be NULL */
    size_t nodes;
};

struct objections {
    VECTOR(struct objection) list;
};

/* Does nothing if objections is NULL or nodes is 0. */
void objections_add(struct objections *objections, const char *words, const char *detail,
                    size_t nodes);
/* Records one node's objection and returns false, for `return object_to(why, "...")`. */
bool object_to(struct objections *objections, const char *words);
/* Clears the barred nodes among `nodes`, and records the objection for each. */
void object_to_all(struct objections *objections, const char *words, struct bitmap *nodes,
                   const struct bitmap *barred);

/* Appends "2 X, 1 Y", sorted as strings with their counts, as kube-scheduler does. */
void objections_format(const struct objections *objections, struct text *out);
/* Changes with the set of objections, but not with their counts or order. */
uint64_t objections_cause(const struct objections *objections);
