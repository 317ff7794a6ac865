/* fleet.h - several engines that share one simulated cluster.
 *
 * The objects are those of a sim, whose own engine takes no step. Each instance hears of objects
 * and of Leases through two streams, and its writes wait in a queue, so a test chooses how all
 * these interleave. The instance "a" has the nodes labelled `zone: a`, and so on.
 */
#pragma once

#include "support/sim.h"

enum {
    MOST_INSTANCES = 4
};

struct queued_write {
    enum effect_type type;
    const char *pod; /* NULL for a bulletin */
    const char *uid;
    const char *node;
    const char *text; /* a message, a bulletin or a patch */
    const char *version;
};

struct instance_sim {
    struct sim *sim; /* only for its engine; NULL while it doesn't run */
    const char *name;
    const char *selector;
    const char *term;
    const char *bulletin; /* as published */
    const char *refusal;
    size_t changes_seen;
    size_t lineups_seen;
    VECTOR(struct queued_write) writes;
    size_t writes_done;
    bool holds_binds; /* fleet_settle leaves its writes, from the first bind on */
};

struct change {
    const struct kind *kind;
    const struct value *tree;
    bool deleted;
};

/* The Leases at one moment. */
struct lease_snapshot {
    struct instance_sim instances[MOST_INSTANCES];
};

struct fleet {
    struct sim *cluster;
    const char *config; /* may be NULL; set it before an instance starts */
    struct instance_sim instances[MOST_INSTANCES];
    VECTOR(struct change) changes;
    struct map published; /* the last tree of each record */
    VECTOR(struct lease_snapshot) lineups;
    struct map messages; /* what each pod was last told */
    size_t terms;

    /* Writes that were asked for. */
    size_t assignments;
    size_t reports;
    size_t evictions;
};

int fleet_setup(void **state);
int fleet_teardown(void **state);
#define FLEET_TEST(function) cmocka_unit_test_setup_teardown(function, fleet_setup, fleet_teardown)

/* The name is a letter from "a". A NULL selector is the usual one. */
struct instance_sim *fleet_start(struct fleet *fleet, const char *name, const char *selector);
/* Its writes are lost, but its Lease stands until it expires. */
void fleet_kill(struct instance_sim *instance);
void fleet_expire(struct fleet *fleet, struct instance_sim *instance);
void fleet_delete_pod(struct fleet *fleet, const char *name);

/* Each does one thing, and returns false if there was nothing to do. */
bool fleet_pass_change(struct fleet *fleet, struct instance_sim *instance);
bool fleet_pass_lineup(struct fleet *fleet, struct instance_sim *instance);
bool fleet_step(struct fleet *fleet, struct instance_sim *instance);
bool fleet_write(struct fleet *fleet, struct instance_sim *instance);

/* Does all of those until nothing more happens. */
void fleet_settle(struct fleet *fleet);
/* Moves the clock on, settling at each timer on the way. */
void fleet_advance(struct fleet *fleet, millis duration);

/* "" if the pod has been told nothing. */
const char *fleet_message(const struct fleet *fleet, const char *pod);
