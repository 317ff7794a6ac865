/* kinds.h - the kinds of API object that berth reads. Every driver goes through this table. */
#pragma once

#include "codec/value.h"
#include "model/gang.h"

/* Zeroed options suit objects that come from the API server. */
struct decode_options {
    /* The object is from a user's file: apply the API server's defaults, and fail on what it would
     * refuse. A manifest with no UID gets "NAMESPACE/NAME", or "NAME" if it has no namespace. One
     * with only a generateName gets a name that is unique in this process. */
    bool manifest;
    const char *default_namespace; /* NULL for "default" */
};

struct kind {
    const char *api_version; /* "v1", "apps/v1" */
    const char *name;        /* "Pod" */
    const char *plural;      /* "pods" */
    const char *path;        /* of the collection across all namespaces: "/api/v1/pods" */
    bool namespaced;
    enum object_kind object_kind;
    /* A new object that does not point into the tree, or NULL. It reads neither kind nor
     * apiVersion, which the items of a list lack. A pod from the API server fails only if it has no
     * name or UID: any other fault is put in its `unsupported`. */
    struct object *(*decode)(const struct value *value, const struct decode_options *options,
                             struct error *error);
    const char *family; /* of its objects, as in object.h */
    bool optional;      /* a cluster may lack it, or keep it from berth, and still be scheduled */
    /* For a kind that defines gangs and has a status. Appends a JSON merge patch, guarded by UID,
     * of the fields that a scheduler owns; false if the object shows all of that already. */
    bool (*write_status)(struct text *out, const struct gang_object *gang,
                         const struct gang_status *status, millis now);
    bool lacks_status_subresource;
    /* It is another version of the kind before it in the table, and so has the same objects. A
     * driver follows it only while the server has none of the versions before it. */
    bool stands_in;
};

extern const struct kind kinds[];
extern const size_t kind_count;

/* NULL if berth doesn't read this kind. Either argument may be NULL, and then nothing is found. */
const struct kind *kind_find(const char *api_version, const char *name);
/* Calls the kind's decoder, and gives the object its family. */
struct object *kind_decode(const struct kind *kind, const struct value *value,
                           const struct decode_options *options, struct error *error);
/* For EVENT_DELETE: an object from the API server, with only its struct object filled in. */
struct object *kind_decode_metadata(const struct kind *kind, const struct value *value,
                                    struct error *error);
