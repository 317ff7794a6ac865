/* peers.h - publishes this instance on its Lease, and turns the Leases of its group into lineups.
 *
 * Leases come through one watch, so every instance sees their changes in one order. A term is dead
 * once a write of this instance's own, sent a lease duration after that term's last was seen, has
 * come back: a watch that has stalled therefore kills nobody. A dead term stays dead.
 */
#pragma once

#include "kube/lease.h"
#include "live/outlet.h"
#include "model/instance.h"

struct peers;

/* The strings and the territory are copied, and the rest borrowed. */
struct peers_options {
    struct kube_client *client;
    struct lease *lease;
    struct outlet *outlet; /* lineups go to its `apply` */
    const char *namespace;
    const char *group;
    const struct territory *territory;
};

enum {
    /* What an instance's Lease adds to the name of its group. */
    LEASE_SUFFIX_LENGTH = 13
};

/* The name of the Lease of the group's instance for that territory. */
const char *peers_lease_name(struct arena *arena, const char *group,
                             const struct territory *territory);

/* Call it before the Lease's first request leaves. */
struct peers *peers_start(const struct peers_options *options);
/* Accepts NULL. */
void peers_destroy(struct peers *peers);

/* For an engine that has been reset. Nothing that was decided in the last term may still land. */
void peers_begin_term(struct peers *peers);
/* Call it after each renewal. */
void peers_beat(struct peers *peers);
void peers_publish(struct peers *peers, const struct bulletin *bulletin);
