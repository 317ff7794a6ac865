/* decoder.h - the readers that every kind of Kubernetes object shares.
 *
 * A decoder keeps the first fault and carries on, so that readers need no error paths and a faulty
 * object is still read as far as it can be. Each reader takes a value that may be NULL, for an
 * absent field, and gives the fallback or an empty result for that and for a fault.
 */
#pragma once

#include "dialect/kinds.h"
#include "model/pod.h"
#include "model/quantity.h"
#include "model/selector.h"

/* Work on these lists grows faster than their length. */
enum {
    MAX_LISTED_RESOURCES = 1024,
    MAX_SPREAD_CONSTRAINTS = 64,
};

struct decoder {
    struct error *error;
    bool failed;
    bool manifest;
    /* Unknown fields are faults: true of a manifest, unless a server, perhaps newer, wrote it. */
    bool checks_fields;
    struct error later; /* where faults after the first go */
};

void decoder_init(struct decoder *decoder, const struct value *value, bool manifest,
                  struct error *error);
/* Records a fault, and gives where to describe it: value_fail(value, decoder_fault(decoder), ...)
 */
struct error *decoder_fault(struct decoder *decoder);
/* The first fault, for an object from the server: a line in a watch means nothing to its owner. */
const char *decoder_fault_without_line(const struct decoder *decoder);

/* These give the value if it has the right type, else NULL. The fields end with NULL; with no list
 * of fields, any key will do. */
const struct value *read_list(struct decoder *decoder, const struct value *value);
const struct value *read_mapping(struct decoder *decoder, const struct value *value,
                                 const char *const *fields);
const struct value *read_required(struct decoder *decoder, const struct value *object,
                                  const char *key);
/* NULL, and a fault, if the list or mapping has more entries than that. */
const struct value *read_at_most(struct decoder *decoder, const struct value *container,
                                 size_t most);
/* Kubernetes takes an empty string for an absent one, and so do these two. */
const char *read_string(struct decoder *decoder, const struct value *value, const char *fallback);
int read_choice(struct decoder *decoder, const struct value *value, const char *const *choices,
                int fallback);
bool read_bool(struct decoder *decoder, const struct value *value);
int64_t read_int64(struct decoder *decoder, const struct value *value, int64_t lowest,
                   int64_t highest, int64_t fallback);
int32_t read_int32(struct decoder *decoder, const struct value *value, int32_t lowest,
                   int32_t highest, int32_t fallback);
/* Never negative. */
quantity read_quantity(struct decoder *decoder, const struct value *value);
/* "" after a fault. The key must be there. */
const char *read_label_key(struct decoder *decoder, const struct value *object, const char *key);

struct atoms read_atoms(struct decoder *decoder, struct arena *arena, const struct value *value);
struct labels read_labels(struct decoder *decoder, struct arena *arena, const struct value *value);
struct resources read_resources(struct decoder *decoder, struct arena *arena,
                                const struct value *value);

/* Fills in the object from the "metadata" of the value. False if that leaves it with no name, or
 * without the UID that the API server always gives. */
bool read_metadata(struct decoder *decoder, const struct value *value, bool namespaced,
                   const char *default_namespace, struct object *object);
/* What read_metadata takes of an arena for the name and the UID. */
size_t room_for_metadata(const struct value *value);
const char *made_up_uid(struct object *object);
/* The controlling one among ownerReferences. */
struct owner read_owner(struct decoder *decoder, struct arena *arena,
                        const struct value *references);

/* The first item of the list whose key has this text, else NULL. */
const struct value *find_item(const struct value *list, const char *key, const char *wanted);

static inline size_t count_of(const struct value *container)
{
    return container ? container->count : 0;
}

/* A list of fields or choices, in place. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
