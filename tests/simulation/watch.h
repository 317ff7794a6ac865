/* watch.h - an instance's list and watch of each kind.
 * Each keeps its own kind's order and has its own lag, so events cross between kinds. */
#pragma once

#include "facts.h"

struct history;
struct instance;

struct watch {
    size_t position; /* in the server's log of the kind */
    millis lag;
    millis stalled_until;
    bool listing;
    struct records listed; /* the list that is being read, as of `position` */
    size_t unread;         /* it is read from its end */
};

/* Drops whatever the watch had yet to deliver, or the list that it was reading. */
void watch_relist(struct history *history, struct instance *instance, enum record_kind kind);
/* NEVER if the instance has heard everything. */
millis watches_next_due(const struct history *history, const struct instance *instance);
void watches_deliver(struct history *history, struct instance *instance);
