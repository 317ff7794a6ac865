/* lease.h - leader election by one Lease, compatible with client-go's.
 *
 * Clocks are never compared: a rival's term runs from when its record was seen to change, and
 * berth's own from just before it asked. Since the renew deadline is shorter than the duration, a
 * leader stops before anyone else may start. One that has lost competes again.
 */
#pragma once

#include "kube/lease_object.h"

struct lease;

struct lease_times {
    millis duration; /* that rivals wait for a silent holder; whole seconds */
    millis renew_deadline;
    millis retry_period;
};

enum lease_role {
    LEASE_STANDING_BY,
    LEASE_LEADING,
    /* Its deadline has passed, but no other holder has been seen. If it goes from here to leading,
     * nobody has led in between. */
    LEASE_LAPSED,
};

struct lease_options {
    const char *namespace;
    const char *name;
    const char *identity; /* of this process alone */
    struct lease_times times;
    /* Called when the first attempt is over, however it went, and then at each change. It must not
     * destroy the lease. */
    void (*on_change)(void *context, enum lease_role role);
    /* Called whenever lease_deadline has moved, before any on_change. May be NULL. */
    loop_callback on_deadline;
    void *context;
};

/* Copies the options and borrows the client. The first request leaves from the loop. */
struct lease *lease_start(struct kube_client *client, const struct lease_options *options);
/* Publishes the annotation with the next write; NULL takes it away. The key starts with
 * "berth.dev/", and no earlier holder's annotation with that prefix is kept. */
void lease_annotate(struct lease *lease, const char *key, const char *value);
/* Brings the next write forward, if it leads. */
void lease_renew_soon(struct lease *lease);
/* By loop_now: until when this process may write. 0 unless it leads. */
millis lease_deadline(const struct lease *lease);
/* True while the server refuses its requests in a way that waiting won't mend. */
bool lease_is_refused(const struct lease *lease);
/* Stops competing and gives the Lease up, if it holds it. Calls back from the loop, and never
 * calls the options' callbacks again. Every other write must be over. */
void lease_release(struct lease *lease, loop_callback on_released, void *context);
/* Accepts NULL. */
void lease_destroy(struct lease *lease);
