/* paging.h - what the paged views share. */
#pragma once

#include "engine/state.h"

/* A filtered page looks at no more items than this, or than its limit if that is more. */
enum {
    SCANNED_PER_PAGE = 10000
};

/* True if an item passes. NULL lets all pass. */
typedef bool page_filter(const void *item, const void *criteria);

struct picks {
    const void **items;
    size_t count;
};

/* The items of the page, in the arena. Moves the page on, but leaves its total. */
struct picks page_pick(struct page *page, const struct roll *roll, page_filter *passes,
                       const void *criteria, struct arena *arena);

/* From its lane's last diagnosis, which it does not refresh: that could delay a report. */
struct wait_view view_task_wait(const struct task *task, struct arena *arena);
