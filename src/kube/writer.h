/* writer.h - every write to the API server, in order of importance and at a rate that it can bear.
 *
 * A write is a small record, whose request is built only when it is sent. While binds keep the
 * server busy, each lower lane sends a few requests a second.
 *
 * Invariants:
 *  - writes with the same key go one at a time, in the order submitted, whatever their lanes;
 *  - a status or event that is not in flight gives way to a newer write with its key;
 *  - the two lower lanes are bounded, and drop their oldest; the top one drops nothing;
 *  - no request leaves outside the term.
 */
#pragma once

#include "base/heap.h"
#include "base/list.h"
#include "kube/client.h"

enum lane {
    LANE_BIND, /* evictions and nominations too */
    LANE_STATUS,
    LANE_EVENT,
    LANE_COUNT,
};

enum write_method {
    WRITE_GET,
    WRITE_POST,
    WRITE_PUT,
    WRITE_DELETE,
    WRITE_MERGE_PATCH,
    WRITE_STRATEGIC_PATCH,
};

struct write_request {
    enum write_method method;
    struct text path; /* with no query */
    struct text body;
};

enum write_verdict {
    WRITE_DONE,
    WRITE_MOOT,     /* its object is gone, or has moved on */
    WRITE_FAILED,   /* for good */
    WRITE_RETRY,    /* after a back-off */
    WRITE_CONTINUE, /* with its next request, without one */
};

struct write;

struct write_type {
    enum lane lane;
    const char *action; /* for the log, after "can't": "bind a pod" */
    /* The request starts empty. */
    void (*build)(struct write *write, struct write_request *request);
    /* May submit and withdraw writes. */
    enum write_verdict (*judge)(struct write *write, const struct http_response *response);
};

/* The start of a block from malloc, which the writer frees. Set the first two and zero the rest. */
struct write {
    const struct write_type *type;
    const char *key; /* points into the block; NULL if order doesn't matter */

    enum {
        WRITE_BLOCKED,
        WRITE_QUEUED,
        WRITE_DELAYED,
        WRITE_IN_FLIGHT,
    } state;
    uint16_t retries; /* after failures of its own, which an outage is not */
    bool withdrawn;
    struct write *successor; /* the next with its key */
    struct link link;
    struct heap_entry delay;
    millis due;
};

struct lane_counts {
    uint64_t sent;    /* requests */
    uint64_t failed;  /* requests */
    uint64_t done;    /* writes */
    uint64_t dropped; /* writes given up, or pushed out of a full lane */
    size_t pending;   /* writes */
};

struct writer;

/* Borrows the client. on_progress says that there may be more room. */
struct writer *writer_create(struct kube_client *client, size_t max_in_flight,
                             loop_callback on_progress, void *context);
/* Abandons what is left. Accepts NULL. */
void writer_destroy(struct writer *writer);

/* By loop_now: no request leaves from send_until on, and the server is told to give each up by
 * finish_by. Writes wait for a later term. At first both are NEVER. */
void writer_set_term(struct writer *writer, millis send_until, millis finish_by);
/* Cancels and drops every write, judging none. */
void writer_abandon(struct writer *writer);

/* Takes the write. Nothing is sent or judged during the call. */
void writer_submit(struct writer *writer, struct write *write);
/* Forgets the statuses and events with this key; one in flight is not tried again. */
void writer_withdraw(struct writer *writer, const char *key);
bool writer_has(const struct writer *writer, const char *key);

/* How many more writes would keep the lane fed without making a backlog. */
size_t writer_room(const struct writer *writer, enum lane index);
bool writer_is_idle(const struct writer *writer);
struct lane_counts writer_counts(const struct writer *writer, enum lane lane);

/* The verdict for a write that only informs: it outlasts an outage, but not many failures of its
 * own. */
enum write_verdict write_judge_report(struct write *write, const struct http_response *response);
