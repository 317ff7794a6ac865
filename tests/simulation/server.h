/* server.h - a model of the API server: the objects as they truly are, and a log of each kind's
 * changes for watches to follow. A zeroed server is empty. */
#pragma once

#include "facts.h"

struct history;

struct change {
    millis time;
    struct record record;
};

struct server {
    struct snapshot objects;
    VECTOR(struct change) logs[RECORD_KINDS];
};

/* NULL if it doesn't exist. Valid until the server next changes. */
const struct record *server_find(const struct history *history, enum record_kind kind, int number);
/* Gives it a time of creation and an incarnation; a pod gets its number too. */
void server_create(struct history *history, struct record record);
/* Stores the next version, or with `exists` unset, removes the object. */
void server_update(struct history *history, struct record record);
/* Tells watches of an object again, as after a write to a field that the model leaves out. */
void server_touch(struct history *history, const struct record *record);
/* Does nothing to an object that is gone. */
void server_remove(struct history *history, enum record_kind kind, int number);

/* These two act as the API's verbs do, on a pod that need not exist. A bind gives the node that
 * the pod then has, or NONE. */
int server_bind(struct history *history, int pod, int node, struct start_mark mark);
void server_delete_pod(struct history *history, int pod);

void server_free(struct server *server);
