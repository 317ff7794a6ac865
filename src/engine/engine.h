/* engine.h - the scheduler: events and the time go in, effects come out.
 *
 * The engine does no I/O, reads no clock and iterates in no hash order, so the same calls always
 * give the same effects. One thread only. `now` must not go backwards.
 */
#pragma once

#include "base/error.h"
#include "model/effect.h"
#include "model/event.h"
#include "model/happening.h"
#include "model/instance.h"
#include "model/policy.h"
#include "model/view.h"

struct engine;

/* How much one step may do. A driver sets these from the room in its writer, so that decisions are
 * made just ahead of the writes and nothing queues up behind them. */
struct step_limits {
    size_t binds;
    size_t reports;  /* effects that only inform, such as EFFECT_WAITING */
    size_t attempts; /* tries at placement, whether or not they succeed */
};

#define STEP_UNLIMITED ((struct step_limits){SIZE_MAX, SIZE_MAX, SIZE_MAX})

/* Takes the policy, also on failure. Fails if it names a plugin that doesn't exist. */
struct engine *engine_create(struct policy *policy, struct error *error);
/* Accepts NULL. */
void engine_destroy(struct engine *engine);
/* Forgets all but the policy, as a restart would. */
void engine_reset(struct engine *engine);

/* Takes the policy, also on failure, when the engine keeps the one that it had. Waiting pods are
 * judged afresh; queues that it drops drain. */
bool engine_set_policy(struct engine *engine, struct policy *policy, struct error *error);

/* Keeps placements to the territory, which is copied. Call it before the first event, and again
 * after a reset. If the cluster is `shared` with other instances, nothing is decided until a lineup
 * allows it. */
void engine_set_territory(struct engine *engine, const struct territory *territory, bool shared);

/* Tells the chronicler what happens from now on. A reset keeps it, and tells it nothing. */
void engine_set_chronicler(struct engine *engine, struct chronicler chronicler);

/* These two are valid until the next event, step or policy. NULL if there is no such queue. */
const struct policy *engine_policy(const struct engine *engine);
const struct queue_settings *engine_queue_settings(const struct engine *engine, const char *path);
/* Whether the policy lists this scheduler name. */
bool engine_answers_to(const struct engine *engine, const char *scheduler_name);
/* Whether a profile may name this plugin among its scores, or among its filters. */
bool engine_has_plugin(const char *name, bool as_score);

void engine_apply(struct engine *engine, const struct event *event, millis now);
/* Appends effects to out. True if another step should follow at once, since it stopped at the
 * limit on attempts or has set a timer that is due already. Otherwise step again after an event,
 * when a limit that was reached has room, or at engine_next_wake. A step with nothing to do costs
 * next to nothing. */
bool engine_step(struct engine *engine, millis now, struct step_limits limits, struct effects *out);
/* For a driver that applies events but takes no step: frees what they have left unused, and decides
 * nothing. It may look at every gang. */
void engine_tidy(struct engine *engine, millis now);
/* When the next timer is due, or NEVER. */
millis engine_next_wake(const struct engine *engine);

/* Recomputes every sum from nothing. On a difference, says what it is and returns false. */
bool engine_audit(const struct engine *engine, struct error *error);

/* In the order in which the nodes were first seen, while none has been deleted. */
void engine_view_nodes(const struct engine *engine, struct arena *arena, struct node_views *out);
void engine_view_queues(const struct engine *engine, struct arena *arena, struct queue_views *out);
void engine_view_jobs(const struct engine *engine, struct arena *arena, struct job_views *out);

/* These change nothing. Each costs its page, and moves `page` on. A page of nodes also goes over
 * the holds' seats, and a page of one node's pods over all of those. */
void engine_page_nodes(const struct engine *engine, struct page *page, struct arena *arena,
                       struct node_views *out);
void engine_page_jobs(const struct engine *engine, const struct job_filter *filter,
                      struct page *page, struct arena *arena, struct job_views *out);
void engine_page_pods(const struct engine *engine, const struct pod_filter *filter,
                      struct page *page, struct arena *arena, struct pod_views *out);
void engine_page_holds(const struct engine *engine, struct page *page, struct arena *arena,
                       struct hold_views *out);
/* How many pass in the next bounded stretch of the jobs. It sets the page's limit itself. */
size_t engine_count_jobs(const struct engine *engine, const struct job_filter *filter,
                         struct page *page);
/* The keys of the node labels that are worth grouping by, sorted. Only a sample is looked at. */
struct atoms engine_topology_keys(const struct engine *engine, struct arena *arena);
/* These two are false if there is no such thing. */
bool engine_view_node(const struct engine *engine, const char *name, struct arena *arena,
                      struct node_view *out);
bool engine_view_job(const struct engine *engine, uint64_t id, struct arena *arena,
                     struct job_view *out);
/* Goes over the nodes and the lanes, but not the pods. */
void engine_view_cluster(const struct engine *engine, struct arena *arena,
                         struct cluster_view *out);

/* The UID of the pod with this name; else of a member, if possible a waiting one, of the gang or
 * job with it; else NULL. It looks at every pod, and the answer lasts until the next event. */
const char *engine_find_pod(const struct engine *engine, const char *namespace, const char *name);
/* Sets *node, which lasts as long, to where the pod has room, or to NULL. */
enum pod_status engine_pod_status(const struct engine *engine, const char *pod_uid,
                                  const char **node);
/* Whether the pod has been given a cause for waiting. */
bool engine_has_told(const struct engine *engine, const char *pod_uid);
/* Judges every node for the pod as things stand, changing nothing. A pod that has its room gets
 * only its node. False if the engine has no such pod. */
bool engine_explain(struct engine *engine, const char *pod_uid, struct arena *arena,
                    struct explanation *out);
/* False unless the pod waits, or has room and is not yet known to be bound. */
bool engine_view_progress(const struct engine *engine, const char *pod_uid,
                          struct progress_view *out);
/* Asks for *out to be filled in at the moment that a step places this pod, with the scores that
 * chose its node. All three are borrowed until then. One pod at a time. */
void engine_trace(struct engine *engine, const char *pod_uid, struct arena *arena,
                  struct explanation *out);
