/* queues.h - the parts of the reader of queues.yaml.
 * Each writes to the config's policy, reports its settings, and accepts an absent value. */
#pragma once

#include "dialect/config.h"

#define YUNIKORN_SCHEDULER "yunikorn"

/* A queue while it and its children are read. */
struct queue_draft {
    const struct queue_draft *parent; /* NULL for the root */
    struct queue_spec spec;
    const struct value *properties; /* its own; may be NULL */
};

/* config.c */

/* Replaces the queues, the rules and the profile. */
bool yunikorn_read_queues_document(struct config *config, const struct value *document,
                                   struct error *error);
/* What YuniKorn runs with when it has no queues.yaml. */
void yunikorn_use_default_queues(struct config *config, const struct value *source);

/* queue_tree.c */
bool yunikorn_read_tree(struct config *config, const struct value *partition, struct error *error);

/* properties.c: those that the queue has and those that it inherits. */
bool yunikorn_read_properties(struct config *config, struct queue_draft *queue,
                              struct error *error);

/* access.c */

/* Adds those that the ACL admits to the list. */
bool yunikorn_read_access(struct config *config, const struct value *acl,
                          struct access_list *access, struct error *error);
/* The queue's maximums must have been read. */
bool yunikorn_read_limits(struct config *config, const struct value *list,
                          struct queue_draft *queue, struct error *error);

/* rules.c: the tree must have been read. */
bool yunikorn_read_rules(struct config *config, const struct value *list, struct error *error);
