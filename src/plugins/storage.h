/* storage.h - how a pod's claims would be met on a node, and how those of assumed pods will be.
 *
 * Choices follow the ledger as an observer: they are made when an unbound pod's allocation is
 * added, and dropped when the last allocation that relies on them is removed, so a placement that
 * is undone leaves nothing behind. A chosen volume is offered to no other claim, and a claim's
 * choice binds the other pods that use it. A choice also ends when its claim is bound or goes.
 */
#pragma once

#include "ledger/cluster.h"
#include "plugins/stock.h"

#define VOLUME_BINDING_PLUGIN "VolumeBinding"

/* Exactly one of the two is set. */
struct choice {
    atom volume; /* to be bound to the claim */
    atom node;   /* for which a volume is to be provisioned */
};

enum storage_obstacle {
    STORAGE_OUT_OF_REACH = 1 << 0, /* a bound volume */
    STORAGE_NO_VOLUME = 1 << 1,    /* none to bind, and none can be made */
    STORAGE_NO_CAPACITY = 1 << 2,
    STORAGE_VOLUME_MISSING = 1 << 3, /* a claim is bound to a volume that doesn't exist */
};

/* An unbound claim. */
struct need {
    struct volume_search search;
    const struct storage_class *class;
    atom only_node;            /* provisioning has begun, or is about to */
    const struct volume *kept; /* the only existing volume that it may have */
    bool settled;              /* another pod has chosen for it */
    bool needs_capacity;
    const struct volume *match; /* on the node last tried; NULL to provision */
};

/* One pod's claims, looked up once for many nodes. A zeroed one is empty. It is valid until the
 * catalog or the ledger changes. */
struct volume_demand {
    struct volume_list bound;  /* NULL for one that is missing */
    VECTOR(struct need) needs; /* smallest first */
    struct volume_list matched;
};

struct storage *storage_create(struct cluster *cluster, struct catalog *catalog);
/* The cluster and the catalog must be empty. */
void storage_destroy(struct storage *storage);

/* NULL if none has been made. Valid until the catalog or the ledger changes. */
const struct choice *storage_choice(const struct storage *storage, const struct claim *claim);

/* NULL if it doesn't exist. */
const struct claim *claim_of_pod(const struct catalog *catalog, const struct pod *pod,
                                 const struct pod_claim *wanted);
/* False if a claim keeps the pod off every node; `why`, which may be NULL, then gets the cause in
 * kube-scheduler's words. The first allows claims that a controller has yet to bind by itself. */
bool claims_exist(const struct catalog *catalog, const struct pod *pod, struct text *why);
bool claims_allow_placing(const struct catalog *catalog, const struct pod *pod, struct text *why);

/* The pod's claims must allow placing it. */
void volume_demand_gather(struct volume_demand *demand, const struct storage *storage,
                          const struct pod *pod);
/* The obstacles on that node; if there are none, each need has its match. */
unsigned volume_demand_try(struct volume_demand *demand, const struct storage *storage,
                           const struct site *site);
void volume_demand_free(struct volume_demand *demand);
