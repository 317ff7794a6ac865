#include "engine/paging.h"

struct picks page_pick(struct page *page, const struct roll *roll, page_filter *passes,
                       const void *criteria, struct arena *arena)
{
    size_t budget = MAX(page->limit, (size_t)SCANNED_PER_PAGE);
    struct picks picks = {.items =
                              arena_alloc(arena, MIN(page->limit, roll->count), sizeof(void *))};

    page->done = false;
    ROLL_EACH_FROM (entry, roll, page->cursor) {
        if (!budget--)
            return picks;
        if (!passes || passes(entry->item, criteria)) {
            if (picks.count == page->limit)
                return picks;
            picks.items[picks.count++] = entry->item;
        }
        page->cursor = entry->number + 1;
    }
    page->done = true;
    return picks;
}

/* The lane may be NULL. */
static struct wait_view view_wait(const struct lane *lane, millis since, struct arena *arena)
{
    struct wait_view view = {.since = since};

    if (lane && lane->diagnosis.cause) {
        view.reason = lane->diagnosis.reason;
        view.message = arena_copy(arena, text_string(&lane->diagnosis.message));
    }
    return view;
}

struct wait_view view_task_wait(const struct task *task, struct arena *arena)
{
    const struct lane *lane = task->unit.lane;

    if (task->binding)
        return (struct wait_view){"room is kept, and volumes are being bound", REASON_VOLUMES,
                                  task->unit.waiting_since};
    if (!task_waits(task))
        return (struct wait_view){0};
    if (!lane && task->gang)
        lane = task->gang->unit.lane;
    return view_wait(lane, task->unit.waiting_since, arena);
}
