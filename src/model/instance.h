/* instance.h - what the active instances that share a cluster know of each other.
 * docs/sharding.md has the protocol. Everything lives in its lineup's arena, or its pod's. */
#pragma once

#include "model/selector.h"

/* The nodes that one instance places pods on. */
struct territory {
    atom text; /* the selector, spelt in one way only */
    struct selector selector;
};

/* An instance's interest in a queue with a maximum. */
struct baton_request {
    atom queue;
    int64_t ticket; /* the lowest goes next; 0 if it has the baton, or is taking it */
};

/* What an engine tells the others. */
struct bulletin {
    int64_t serial; /* rises with each, so that its author knows it when it comes back */
    bool serving;
    struct atoms greeted; /* the terms of the instances that it shares the work with */
    SLICE(struct baton_request) batons;
};

/* One instance, as its Lease shows it. */
struct shard {
    atom name;
    atom term; /* names one unbroken spell of holding its Lease, and is never used again */
    struct territory territory;
    struct bulletin bulletin;
    bool heard; /* it has been seen to write, so it is no mere remnant of a dead one */
};

/* Every instance that may be alive, at one point in an order of changes that all of them see. */
struct lineup {
    struct arena arena;
    atom own_term; /* the same in all that one engine gets; a new term needs a reset */
    SLICE(struct shard) instances; /* this one too, once its own write has come back */
};

/* Which instance a pod, and with it its gang, has been given to. */
struct assignment {
    const char *version; /* of the pod that shows this; a new assignment names it, to replace it */
    atom term;           /* NULL for none */
    int32_t hops;        /* how often it has been handed on */
    int64_t proof;       /* see engine/baton.h; 0 for none */
};

/* True only if no set of labels can match both. */
bool selectors_are_disjoint(const struct selector *a, const struct selector *b);
/* True only if no node that has all these labels can match. */
bool selector_rules_out(const struct selector *selector, const struct labels *labels);

/* A deep copy, whose atoms the arena holds. */
struct territory territory_copy(struct arena *arena, const struct territory *territory);
/* Accepts NULL. */
void lineup_free(struct lineup *lineup);
