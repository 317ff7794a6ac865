/* sim.h - an engine, with a stand-in for the API server and a clock that the test moves.
 *
 * Objects are written in YAML, and named as in store.h. The audit runs after every step. Pods with
 * no scheduler name are berth's; those that name "other" are foreign.
 */
#pragma once

#include "engine/engine.h"
#include "support/store.h"
#include "support/test.h"

#define POLICY "apiVersion: berth.dev/v1\nkind: Policy\n"
#define IN_QUEUE(name) .labels = "berth.dev/queue: " name

struct sim {
    struct engine *engine;
    struct store store;
    millis now;
    bool hold_binds;     /* leave binds in flight, for the test to answer */
    bool hold_evictions; /* likewise deletions */
    struct policy *(*create_policy)(void);
    const char *config; /* if set, it takes the place of create_policy */

    /* What the engine has asked for, over all steps. */
    size_t binds;
    size_t reports;
    size_t evictions;
    struct text incidents;    /* their messages, one a line */
    struct text claim_writes; /* "CLAIM=VOLUME " or "CLAIM@NODE " for each; the test answers them */
    struct gang_status status; /* the last that any gang was given */
    size_t last_effects;
    bool unfinished;     /* the last step stopped at its limit on attempts */
    struct map outcomes; /* by pod name */
    struct arena arena;
};

/* cmocka fixtures that put a sim in *state. */
int sim_setup(void **state);
int sim_teardown(void **state);
#define SIM_TEST(function) cmocka_unit_test_setup_teardown(function, sim_setup, sim_teardown)

/* Back to an empty cluster and a new engine. */
void sim_reset(struct sim *sim);
/* A new engine, which lists the same objects. */
void sim_restart(struct sim *sim);
/* Restarts with a configuration of any format, which lasts until the sim is reset. */
void sim_configure(struct sim *sim, const char *config);
/* Gives the running engine another configuration. */
void sim_reload(struct sim *sim, const char *config);
/* Lists every object again, as after an expired watch. */
void sim_relist(struct sim *sim);

/* Creates or replaces the objects in the YAML. */
void sim_apply(struct sim *sim, const char *format, ...) PRINTF_LIKE(2);
void sim_patch(struct sim *sim, const char *kind, const char *name, const char *format, ...)
    PRINTF_LIKE(4);
void sim_delete(struct sim *sim, const char *kind, const char *name);
void sim_send(struct sim *sim, struct event event);

/* Each string is the inside of a YAML flow mapping, such as "cpu: 4, memory: 1Gi", or NULL. */
struct node_options {
    const char *allocatable; /* 110 pods are added */
    const char *labels;
    const char *spec;
    const char *status;
};

struct pod_options {
    const char *requests;
    const char *labels;
    const char *annotations;
    const char *metadata;
    const char *container;
    const char *spec;
    const char *status;
};

void sim_add_node(struct sim *sim, const char *name, struct node_options options);
void sim_add_pod(struct sim *sim, const char *name, struct pod_options options);
#define sim_node(sim, name, ...) \
    sim_add_node(sim, name, (struct node_options){.allocatable = __VA_ARGS__})
#define sim_pod(sim, name, ...) \
    sim_add_pod(sim, name, (struct pod_options){.requests = __VA_ARGS__})
/* A string that lasts until the sim is reset. */
#define sim_format(sim, ...) arena_format(&(sim)->arena, __VA_ARGS__)

/* One step, whose effects are carried out. Both return the number of binds. */
size_t sim_step_within(struct sim *sim, struct step_limits limits);
/* Steps until nothing more happens. */
size_t sim_step(struct sim *sim);
/* Moves the clock on, stepping at each timer on the way. */
size_t sim_advance(struct sim *sim, millis duration);
/* Answers a bind that was held. */
void sim_confirm_bind(struct sim *sim, const char *pod);
void sim_fail_bind(struct sim *sim, const char *pod, const char *message);
void sim_fail_eviction(struct sim *sim, const char *pod);

const struct pod *sim_get_pod(const struct sim *sim, const char *name);
/* Where the pod is bound or is being bound; "" if nowhere. */
const char *sim_node_of(const struct sim *sim, const char *pod);
/* The devices that its Binding gave it, as the device plugin reads them; "" if none. */
const char *sim_grants(struct sim *sim, const char *pod);
/* What the pod was last told; "" if nothing. */
const char *sim_reason(const struct sim *sim, const char *pod);
const char *sim_message(const struct sim *sim, const char *pod);
/* The message with which the pod was evicted; "" if it wasn't. An evicted pod is left terminating.
 */
const char *sim_eviction(const struct sim *sim, const char *pod);
/* For whom it was evicted; "" if for nobody. */
const char *sim_claimant(const struct sim *sim, const char *pod);
/* How many of the pods whose names start so have a node. */
size_t sim_count_placed(const struct sim *sim, const char *prefix);
/* What the engine books on the node, in the model's units. */
int64_t sim_used(const struct sim *sim, const char *node, const char *resource);
/* The same for a queue; -1 if there is no such queue. */
int64_t sim_queue_used(const struct sim *sim, const char *path, const char *resource);
