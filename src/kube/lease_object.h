/* lease_object.h - a Lease as the API server has it: how to read, write and watch one. */
#pragma once

#include "kube/reflector.h"

#define LEASE_API_VERSION "coordination.k8s.io/v1"

/* What a Lease says. It borrows from the object. */
struct lease_record {
    const char *name;
    const char *version; /* changes with each renewal */
    const char *holder;  /* NULL if it has been released */
    millis duration;
    const struct value *annotations; /* may be NULL */
};

struct lease_record lease_record_of(const struct value *object);
/* Follows every Lease that a berth has held in options.namespace; set that and the callbacks. */
struct reflector *lease_watch_all(struct kube_client *client, struct reflector_options options);

struct lease_annotation {
    char *key;
    char *value; /* may be NULL */
};

/* Those that berth publishes. It owns their strings. Zeroed, it is empty. */
struct lease_annotations {
    struct lease_annotation *items;
    size_t count;
    size_t capacity;
};

/* As lease_annotate. */
void lease_annotations_set(struct lease_annotations *annotations, const char *key,
                           const char *value);
void lease_annotations_free(struct lease_annotations *annotations);

/* All borrowed. */
struct lease_update {
    const struct value *previous; /* NULL to create the Lease */
    const char *name;
    const char *identity;
    millis duration;
    const struct lease_annotations *annotations;
    bool releasing;
};

/* Appends the whole Lease, taken, renewed or released now. It keeps the previous one's version, and
 * the metadata that others have put there. */
void lease_update_write(struct text *out, const struct lease_update *update);
