/* writes.h - effects on their way to the server, and the answers on their way back.
 *
 * Writes to one object land in order. Any may be refused or slow, or land although the driver is
 * told that it failed. Those of a leader that is gone may still land. A zeroed list is empty.
 */
#pragma once

#include "facts.h"
#include "model/effect.h"

struct history;

struct write {
    enum effect_type type;
    int subject; /* a pod, or for EFFECT_GANG_STATUS a group */
    int node;    /* once a bind has landed: where the pod is, or NONE */
    struct start_mark mark;
    struct group_state group;

    millis due; /* to land, and then to be answered */
    bool landed;
    bool refused;
    bool said_to_fail;
    bool abandoned;
};

struct writes {
    struct write *items;
    size_t count;
    size_t capacity;
};

void writes_submit(struct history *history, const struct effect *effect);
/* Lands and answers those that are due. */
void writes_advance(struct history *history);
/* For a leader that is about to go. */
void writes_abandon(struct history *history);
/* The leader's binds and evictions. */
size_t writes_in_flight(const struct writes *writes);
millis writes_next_due(const struct writes *writes);
