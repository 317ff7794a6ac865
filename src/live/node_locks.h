/* node_locks.h - hands pods that share GPUs to their node's device plugin one at a time.
 *
 * The plugin is not told which pod it is setting up, and guesses. So a scheduler takes the node's
 * lock before each Binding, and the plugin releases it once it has found the pod. Until its turn a
 * bind waits here, outside the writer, where it holds up no other.
 *
 * Invariants:
 *  - a node has at most one request under way, for its lock or for the bind that holds it;
 *  - the lock is judged from a GET, and changed only if the node still has that version. The watch
 *    says only when to look again;
 *  - another's lock is taken only once it has expired.
 */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "net/loop.h"

struct outlet;
struct pod_write;

/* Zeroed but for the loop, it has none. */
struct node_locks {
    struct loop *loop;
    bool wanted;     /* by the policy */
    struct list all; /* only those that are held, or waited for */
    struct map by_node;
    struct map by_pod; /* by the UID of each waiter and holder */
};

/* Takes a bind that has not been submitted, and submits it once its node's lock is held. The flag
 * says that the pod shows a cause for waiting already. */
void node_locks_enqueue(struct outlet *outlet, struct pod_write *bind, bool shows_cause);
/* For each bind that came through here, once its outcome is certain. */
void node_locks_settle(struct outlet *outlet, const char *node, bool landed);

/* The node has changed or gone. */
void node_locks_see_node(struct outlet *outlet, const char *node);
/* The pod is gone or over, or else merely has no more use for a Binding. */
void node_locks_see_pod(struct outlet *outlet, const char *uid, bool has_ended);

/* Drops the binds that wait, so that no lock is taken for a bind that would not be sent. */
void node_locks_drop_waiters(struct node_locks *locks);
/* Forgets everything, and writes nothing. The writer must have abandoned its writes. */
void node_locks_clear(struct node_locks *locks);
