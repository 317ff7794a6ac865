/* live.h - the driver for a cluster: watches become the engine's events, and its effects writes.
 * It borrows the client and the engine, and does its work from the client's loop.
 *
 * Only a leader decides and writes. A standby applies events, and on taking over first catches up
 * with the last leader's writes. A leader whose term lapses keeps its writes in case it is renewed;
 * once another holder is seen it drops them, resets the engine and lists everything again.
 */
#pragma once

#include "dialect/kubernetes/status.h"
#include "engine/engine.h"
#include "kube/lease.h"
#include "kube/writer.h"
#include "live/dry_run.h"
#include "model/activity.h"
#include "model/witness.h"

struct live;

struct live_options {
    size_t max_in_flight;
    const char *lease_name; /* NULL for no election */
    const char *lease_namespace;
    struct lease_times lease_times;
    /* Borrowed; NULL for every node. With a Lease as well, it shares the cluster with the other
     * instances that have that lease name, and on_refused says why if it may not. */
    const struct territory *territory;
    void (*on_refused)(void *context, const char *cause);
    void *context;
    /* Borrowed; NULL for a real run. With it nothing is written, so there must be no Lease. */
    const struct dry_run *dry_run;
    const struct witness *witness; /* borrowed; may be NULL */
};

/* Copies the options. */
struct live *live_start(struct kube_client *client, struct engine *engine,
                        const struct live_options *options);
/* Stops deciding, and calls back once what was decided is written and the Lease is given up, or
 * after a few seconds. */
void live_stop(struct live *live, loop_callback on_stopped, void *context);
/* Accepts NULL. */
void live_destroy(struct live *live);

/* As engine_set_policy. */
bool live_set_policy(struct live *live, struct policy *policy, struct error *error);
/* Records an Event of berth's own about an object, unless it stands by. The type and the kind must
 * be constants. */
void live_record(struct live *live, const struct notice_type *type, const char *kind,
                 struct pod_reference object, const char *note);
/* The machine's name, in lower case. In a cluster it is that of berth's pod. */
const char *live_host(const struct live *live);

/* True from when every first list is in until it is told to stop, leader or not, unless it is
 * refused the Lease. */
bool live_is_ready(const struct live *live);
/* It stays up to date for as long as `live` lives. */
const struct run_status *live_status(const struct live *live);
const struct activity *live_activity(const struct live *live);
const struct writer *live_writer(const struct live *live);
