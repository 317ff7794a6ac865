/* volume.h - storage objects, and what a pod asks of them. Ownership is as in object.h.
 * Sizes are in bytes. An atom is NULL where the object leaves the field out or empty. */
#pragma once

#include "model/object.h"
#include "model/selector.h"

#define NO_SIZE (-1)

enum access_mode {
    ACCESS_READ_WRITE_ONCE = 1 << 0,
    ACCESS_READ_ONLY_MANY = 1 << 1,
    ACCESS_READ_WRITE_MANY = 1 << 2,
    ACCESS_READ_WRITE_ONCE_POD = 1 << 3,
};

/* What a claim asks for, and what a volume offers. */
struct volume_traits {
    atom class_name;
    atom attributes_class;
    int64_t size;
    unsigned access_modes;
    bool block;
};

/* What counts against a node's limit for a driver. Both are NULL for a volume that doesn't. */
struct volume_handle {
    atom driver;
    atom id;
};

struct claim_spec {
    struct volume_traits traits;
    bool wants_default_class; /* it names no class, not even "" */
    struct selector selector; /* if it is not present, any volume will do */
    atom volume_name;
};

/* A PersistentVolumeClaim. */
struct claim {
    struct object object;
    const char *version; /* guards a write; NULL if no server has stored it */
    struct claim_spec spec;
    atom owner_uid;
    atom selected_node; /* where its volume is being provisioned */
    bool bound;
    bool lost;
    bool terminating;
    bool unseen; /* it is from a user's file, and no controller has dealt with it */
};

enum {
    ZONE_LABEL_COUNT = 4
};

/* The labels that tie a volume to zones or regions, each with the key that has replaced it. */
extern const struct zone_label {
    const char *key;
    const char *newer_key;
} zone_labels[ZONE_LABEL_COUNT];

/* A node must have one of the values, under the key or failing that under the newer one. */
struct zone_rule {
    atom key;
    atom newer_key;
    struct atoms values;
};

/* A PersistentVolume. */
struct volume {
    struct object object;
    const char *version;
    struct volume_traits traits;
    struct labels labels;
    struct node_selector affinity;
    SLICE(struct zone_rule) zones;
    struct volume_handle handle;
    struct {
        atom namespace;
        atom name; /* NULL if it is kept for no claim */
        atom uid;
    } claim;
    bool available;
    bool terminating;
};

struct storage_class {
    struct object object;
    atom provisioner; /* NULL if it has none that makes volumes */
    atom driver;      /* the provisioner, or the CSI driver that has taken over from it */
    struct node_selector allowed_topologies;
    bool waits_for_consumer;
    bool is_default;
};

struct attach_limit {
    atom driver;
    int32_t count;
};

/* Named as its node is. */
struct csi_node {
    struct object object;
    SLICE(struct attach_limit) limits;
};

struct csi_driver {
    struct object object;
    bool reports_capacity;
};

struct storage_capacity {
    struct object object;
    atom class_name;
    struct selector nodes;
    int64_t largest_volume; /* NO_SIZE if it gives none */
};

struct volume_attachment {
    struct object object;
    atom node;
    atom driver;
    atom volume_name;
};

enum claim_source {
    CLAIM_NAMED,
    CLAIM_EPHEMERAL, /* the pod must own it */
    CLAIM_STATEFUL,  /* from a StatefulSet's template; in a pod, it is as if named */
};

struct pod_claim {
    enum claim_source source;
    atom name; /* in a pod template: the volume's name, unless the claim is a named one */
    const struct claim_spec *template; /* for a driver that must make the claim; else NULL */
};

/* A disk that a pod names itself, with no claim. */
struct disk {
    atom id;               /* NULL if any number of pods on a node may use it */
    struct atoms monitors; /* if there are any, disks are the same only if they share one */
    bool shareable;        /* with others that are, too */
    struct volume_handle handle;
};

/* Those of a pod's volumes that limit where it can go. */
struct pod_volumes {
    SLICE(struct pod_claim) claims;
    SLICE(struct disk) disks;
};

/* Whether the volume could serve the claim, leaving aside nodes, labels and other claims. */
bool volume_is_adequate(const struct volume *volume, const struct claim *claim);
/* The same, with the selector and access modes, which bind only a volume that is not kept for it.
 */
bool volume_suits(const struct volume *volume, const struct claim *claim);
bool volume_is_kept_for(const struct volume *volume, const struct claim *claim);
/* Smallest first, then by name. */
int volume_compare(const struct volume *a, const struct volume *b);
bool disks_clash(const struct disk *a, const struct disk *b);

struct claim_spec claim_spec_copy(struct arena *arena, const struct claim_spec *spec);
/* Both accept NULL. A copy is of a pod template's volumes, for the pod with this name. */
const struct pod_volumes *pod_volumes_stamp(struct arena *arena, const struct pod_volumes *volumes,
                                            const char *pod_name);
bool pod_volumes_equal(const struct pod_volumes *a, const struct pod_volumes *b);
/* The name that its controller gives to the claim for a pod's volume. */
atom claim_name_for(struct arena *arena, enum claim_source source, const char *pod_name,
                    const char *volume_name);
