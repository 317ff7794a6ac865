/* timers.h - things to do at a given time. Owners embed their timers, zeroed, and must cancel them
 * before they go. Timers that are due together fire in the order in which they were set. */
#pragma once

#include "base/heap.h"

struct engine;

struct timer {
    struct heap_entry entry;
    millis due;
    uint64_t sequence;
    void (*fire)(struct engine *engine, struct timer *timer);
};

struct timers {
    struct heap heap;
    uint64_t next_sequence;
};

void timers_init(struct timers *timers);
void timers_free(struct timers *timers);
/* Moves the timer if it is already set. */
void timer_set(struct timers *timers, struct timer *timer, millis due,
               void (*fire)(struct engine *engine, struct timer *timer));
/* Does nothing to a timer that is not set. */
void timer_cancel(struct timers *timers, struct timer *timer);
/* For a timer whose only purpose is to bring about a step. */
void timer_only_wakes(struct engine *engine, struct timer *timer);
void timers_fire_due(struct timers *timers, struct engine *engine, millis now);
millis timers_next_due(const struct timers *timers);

static inline bool timer_is_set(const struct timer *timer)
{
    return timer->entry.position != 0;
}
