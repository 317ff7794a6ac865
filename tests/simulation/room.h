/* room.h - who has what, and what else would fit, by plain arithmetic on what an instance has been
 * told. It borrows the history and the instance, and can be copied. */
#pragma once

#include "history.h"

struct node_use {
    struct amounts used;
    /* Bits, by colour. */
    unsigned present;
    unsigned shunned_on_node;
    unsigned shunned_in_rack;
};

struct queue_use {
    struct amounts used;
    struct amounts by_user[USERS];
    unsigned running; /* bits, by workload */
};

struct room {
    const struct history *history;
    const struct instance *instance;
    struct node_use nodes[MOST_NODES];
    struct queue_use queues[QUEUES];
};

/* A room with no pod in it. */
struct room room_empty(const struct history *history, const struct instance *instance);
/* With every pod that is bound or is being bound. */
struct room room_measure(const struct history *history, const struct instance *instance);
void room_add(struct room *room, const struct record *pod, int node);
/* Takes only the pod's request, from the node and from its quotas. */
void room_hold(struct room *room, const struct record *pod, int node);

/* Each gives the obstacle in words, or NULL if there is none. */
const char *room_node_obstacle(const struct room *room, const struct record *pod, int node);
const char *room_quota_obstacle(const struct room *room, const struct record *pod);
/* Whether the queue exists, and neither it nor its parent is closed. */
bool room_queue_is_open(const struct room *room, int queue);

/* Where the pod takes room, as far as the instance knows; else NONE. */
int node_of(const struct instance *instance, const struct record *pod);
/* It takes room, and is not known to be on its way out. */
bool is_staying(const struct instance *instance, const struct record *pod);
/* NONE if the node is unknown, or is in no rack. */
int rack_of(const struct instance *instance, int node);

/* A gang's members. */
struct muster {
    int minimum; /* NONE while nothing defines it */
    int staying;
    int succeeded;
    unsigned racks; /* bits: where members stay */
};

struct muster muster_gang(const struct history *history, const struct instance *instance,
                          int workload);
