/* reflector.h - follows one collection: lists it in pages, then watches it, for ever.
 *
 * It keeps no objects. Whatever a list doesn't mention between its beginning and its end no longer
 * exists. A list may begin again without having ended. Failures are logged and tried again.
 */
#pragma once

#include "kube/client.h"
#include "kube/watch.h"

struct reflector;

struct reflector_options {
    const char *api_version;    /* "v1", "apps/v1" */
    const char *plural;         /* "pods" */
    const char *namespace;      /* NULL for all */
    const char *label_selector; /* may be NULL */
    const char *field_selector; /* may be NULL */
    /* If the server lacks the kind, or will not list it, the list ends empty and is tried again. */
    bool optional;
    millis silence_limit;  /* after which a watch is opened afresh; 0 for the default */
    millis probe_interval; /* for a kind that is absent; 0 for the default */

    /* These must not destroy the reflector. */
    loop_callback on_list_begin;
    object_callback on_object;
    loop_callback on_list_end;
    loop_callback on_caught_up; /* needed only for reflector_catch_up */
    void *context;
};

/* Copies the options and borrows the client. It calls on_list_begin before it returns. */
struct reflector *reflector_start(struct kube_client *client,
                                  const struct reflector_options *options);
/* Makes sure of every change that the server has taken by now, which a watch alone never does. It
 * is behind until it has passed them all on, and then calls on_caught_up. If the server lacks or
 * withholds the kind, it is never behind. */
void reflector_catch_up(struct reflector *reflector);
bool reflector_is_behind(const struct reflector *reflector);
/* Whether its last list came from the server, rather than ending empty for want of the kind. */
bool reflector_is_served(const struct reflector *reflector);
/* Accepts NULL. */
void reflector_destroy(struct reflector *reflector);
