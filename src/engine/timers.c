#include "engine/timers.h"

static bool due_before(const struct heap_entry *a, const struct heap_entry *b)
{
    const struct timer *first = CONTAINER_OF(a, struct timer, entry);
    const struct timer *second = CONTAINER_OF(b, struct timer, entry);

    if (first->due != second->due)
        return first->due < second->due;
    return first->sequence < second->sequence;
}

void timers_init(struct timers *timers)
{
    *timers = (struct timers){.heap.before = due_before};
}

void timers_free(struct timers *timers)
{
    heap_free(&timers->heap);
}

void timer_set(struct timers *timers, struct timer *timer, millis due,
               void (*fire)(struct engine *engine, struct timer *timer))
{
    timer_cancel(timers, timer);
    timer->due = due;
    timer->sequence = timers->next_sequence++;
    timer->fire = fire;
    heap_push(&timers->heap, &timer->entry);
}

void timer_cancel(struct timers *timers, struct timer *timer)
{
    heap_remove(&timers->heap, &timer->entry);
}

void timer_only_wakes(struct engine *engine, struct timer *timer)
{
    (void)engine;
    (void)timer;
}

void timers_fire_due(struct timers *timers, struct engine *engine, millis now)
{
    while (heap_top(&timers->heap) && timers_next_due(timers) <= now) {
        struct timer *timer = CONTAINER_OF(heap_top(&timers->heap), struct timer, entry);

        timer_cancel(timers, timer);
        timer->fire(engine, timer);
    }
}

millis timers_next_due(const struct timers *timers)
{
    const struct heap_entry *top = heap_top(&timers->heap);

    return top ? CONTAINER_OF(top, struct timer, entry)->due : NEVER;
}
