/* queue_tree.h - the queues as they stand: configured ones, objects, and those that rules made.
 *
 * The tree owns its queues, and a queue a copy of its settings. A queue that a rule made, or that
 * is no longer configured (it drains), goes when its last job and child have.
 */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "base/text.h"
#include "engine/backlog.h"
#include "engine/timers.h"
#include "ledger/account.h"
#include "ledger/catalog.h"
#include "model/namespace.h"
#include "model/queue.h"

/* An account with its caps: a queue's own, or that of a user or group within a queue. */
struct quota {
    struct account account;
    struct queue *queue;
    const struct queue_limit *limit; /* NULL for the queue's own */
    struct quota_holder {
        atom user;
        atom group;
    } holder;
    size_t jobs; /* that are charged to a limit */

    struct list short_of_resources; /* sleeping lanes */
    struct list short_of_jobs;
    struct tally promised; /* only while gangs are being admitted */
};

/* One for each pool of nodes, made on demand: see order.h. */
struct stakes {
    struct stake **items;
    size_t count;
    size_t capacity;
};

struct queue {
    atom path;
    atom object_name; /* NULL unless an object defines it */
    struct queue *parent;
    struct list children;
    struct link in_parent;
    struct link link;
    uint64_t serial;

    struct arena arena;
    struct queue_settings settings;
    const struct queue_settings *child_template; /* the policy's; may be NULL */
    bool is_parent;
    bool dynamic;
    bool draining;

    struct quota quota;
    struct map limits;     /* quotas, by holder */
    struct tally withheld; /* the guarantees that its children keep from each other */
    size_t jobs;
    struct backlog backlog; /* of its own jobs, not its children's */
    struct stakes stakes;
    struct tally demand;   /* used, or waited for; only for entitlement.c */
    struct tally reported; /* the usage last put in its object's status */
    bool status_owed;
};

struct queue_tree {
    struct queue *root;
    struct list all; /* each parent before its children */
    struct map by_path;
    struct map by_object_name;
    uint64_t next_serial;
};

/* Sets every queue from the policy and the queue objects, and marks the rest as draining. No limit
 * may have a job. The tree borrows the policy's templates until the next call. */
void queue_tree_rebuild(struct queue_tree *tree, const struct queue_policy *policy,
                        const struct catalog *catalog);
/* The path must be in lower case. NULL if there is no such queue. */
struct queue *queue_tree_find(const struct queue_tree *tree, const char *path);
/* Makes a leaf, and any of its ancestors that are missing. */
struct queue *queue_tree_create(struct queue_tree *tree, const char *path);
/* Gives a queue that a rule made the quota that the namespace asks for, if any. */
void queue_take_namespace_quota(struct queue *queue, const struct namespace_object *namespace);
/* Removes the queue, then its ancestors, while nothing keeps them. */
void queue_tree_prune(struct engine *engine, struct queue *queue);
/* The same for every queue; with `all`, configured ones go too. */
void queue_tree_prune_all(struct engine *engine, bool all);

/* Appends a name as one part of a path: in lower case, with dots spelt out unless they are kept. */
void queue_append_name(struct text *path, const char *name, bool keep_dots);
bool queue_is_within(const struct queue *queue, const struct queue *ancestor);
/* Whether a maximum, a limit or its siblings' guarantees can keep it from free room. */
bool queue_has_cap(const struct queue *queue);
bool namespace_shapes_queues(const struct namespace_object *namespace);

static inline struct quota *account_quota(const struct account *account)
{
    return CONTAINER_OF(account, struct quota, account);
}
