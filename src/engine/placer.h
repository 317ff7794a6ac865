/* placer.h - the best node for one pod, with every node scored.
 * The placer changes nothing but its caches. A zeroed one, with its rankings' cluster set, is
 * ready. */
#pragma once

#include "engine/amended.h"

struct placer {
    struct rankings rankings;
    struct amended_pipelines amended;
    struct bitmap candidates;
    VECTOR(double) totals;
    struct text refusal;
    bool hindered; /* whether a SCOPE_CLUSTER filter had a say in the last choice */
    /* If set, it is the last filter. It clears nodes, and returns true if it cleared any. */
    bool (*guard)(void *context, const struct pod *pod, struct bitmap *nodes);
    void *guard_context;
};

#define OUTSIDE_BOUNDS "node(s) were outside the gang's topology domain"
#define GUARDED "node(s) were being cleared for a pod that this one would stand in the way of"

/* All borrowed. */
struct request {
    const struct pod *pod;
    const struct pipeline *pipeline;
    const struct bitmap *within; /* the nodes to choose among; NULL for all */
};

/* What judges pods of this shape: their profile's pipeline, as they amend it. It is valid until the
 * placer is asked about another shape. The functions below take the profile's, and call this. */
const struct pipeline *placer_pipeline(struct placer *placer, const struct shape *shape,
                                       const struct pipeline *pipeline);
/* The first of the feasible nodes with the highest total, or NO_NODE. */
int placer_choose(struct placer *placer, const struct request *request);
/* The feasible nodes; valid until the placer is next asked anything. */
const struct bitmap *placer_candidates(struct placer *placer, const struct request *request);
/* What the filters and scores below SCOPE_CLUSTER say of the shape; valid for as long. */
const struct ranking *placer_ranking(struct placer *placer, const struct shape *shape,
                                     const struct pipeline *pipeline);
/* The nodes that pass its SCOPE_RULES filters; valid for as long. */
const struct bitmap *placer_screened(struct placer *placer, const struct shape *shape,
                                     const struct pipeline *pipeline);
/* Sets *out to the nodes that might take the pod if other pods left them. */
void placer_find_hopeful(struct placer *placer, const struct request *request, struct bitmap *out);
/* Applies the guard, if there is one. True if that cleared any of the nodes. */
bool placer_guard(const struct placer *placer, const struct pod *pod, struct bitmap *nodes);
/* Whether a hopeful node takes the pod as things stand. Uses no cache. */
bool placer_fits(struct placer *placer, const struct request *request, int node);
/* False if no pod of this shape fits anywhere, whatever else is true of it. */
bool placer_has_room(struct placer *placer, const struct shape *shape,
                     const struct pipeline *pipeline);
/* Whether one node passes the filters below SCOPE_CLUSTER. Uses no cache. */
bool placer_node_takes(struct placer *placer, const struct shape *shape,
                       const struct pipeline *pipeline, int node);
/* Appends why a pod that has no node has none, in kube-scheduler's words. Returns a number that
 * changes with the cause, but not with the counts in it. */
uint64_t placer_diagnose(struct placer *placer, const struct request *request,
                         struct text *message);
/* Frees the caches; the placer stays usable. */
void placer_clear(struct placer *placer);
