/* priority.h - PriorityClasses, and the admission of pod priorities for drivers with no server.
 * Zeroed classes hold only the built-in ones. They own all that they point to. */
#pragma once

#include "base/map.h"
#include "dialect/kubernetes/decoder.h"

#define PRIORITY_CLASS_API_VERSION "scheduling.k8s.io/v1"

struct priority_classes {
    struct arena arena;
    struct map by_name;
    VECTOR(struct priority_class *) all;
    const struct priority_class *global_default;
};

/* What a pod's spec says of its priority. */
struct priority_request {
    const struct priority_class *named; /* NULL if it names none; may be defined later, or never */
    int32_t value;
    bool has_value;
};

/* Reads a PriorityClass, which replaces any of the same name and then sets *replaced. */
bool priority_classes_add(struct priority_classes *classes, const struct value *object,
                          bool *replaced, struct error *error);
/* A spec with both a class and a value, as in a dump, stands in for that class until it is added.
 */
bool priority_request_decode(struct priority_classes *classes, const struct value *pod_spec,
                             struct priority_request *out, struct error *error);
/* Call once every class is in. NULL on success; else why the pod would be refused, borrowed. */
const char *priority_resolve(const struct priority_classes *classes,
                             const struct priority_request *request, int32_t *priority);
/* Gives the pod what else the API server copies from its class: the name and preemptionPolicy. */
void priority_lend_class(const struct priority_classes *classes,
                         const struct priority_request *request, struct pod *pod);
/* Hands over a new object for each class that has a value, built-in ones included. */
void priority_classes_export(struct priority_classes *classes,
                             void (*take)(void *context, struct object *object), void *context);
void priority_classes_free(struct priority_classes *classes);

/* Reads the preemptionPolicy of a class, or of a pod's spec. */
bool read_never_preempts(struct decoder *decoder, const struct value *owner);

/* For the table in kinds.h. */
struct object *priority_class_decode(const struct value *value,
                                     const struct decode_options *options, struct error *error);
