/* list.h - an intrusive, doubly linked list. It owns nothing.
 * A zeroed list is empty, and a link is in at most one list. */
#pragma once

#include "base/util.h"

struct link {
    struct link *previous;
    struct link *next;
};

struct list {
    struct link *first;
    struct link *last;
    size_t count;
};

static inline void list_append(struct list *list, struct link *link)
{
    *link = (struct link){.previous = list->last};
    if (list->last)
        list->last->next = link;
    else
        list->first = link;
    list->last = link;
    list->count++;
}

static inline void list_remove(struct list *list, struct link *link)
{
    if (link->previous)
        link->previous->next = link->next;
    else
        list->first = link->next;
    if (link->next)
        link->next->previous = link->previous;
    else
        list->last = link->previous;
    *link = (struct link){0};
    list->count--;
}

/* The link must be in this list or in none. */
static inline bool list_holds(const struct list *list, const struct link *link)
{
    return link->previous || list->first == link;
}

/* Removes the link if it is in the list; it must be in no other. */
static inline void list_discard(struct list *list, struct link *link)
{
    if (list_holds(list, link))
        list_remove(list, link);
}

static inline void *link_owner(const struct link *link, size_t offset)
{
    return link ? (char *)link - offset : NULL;
}

/* The first item, or NULL. */
#define LIST_FIRST_ITEM(list, type, member) \
    ((type *)link_owner((list)->first, offsetof(type, member)))

/* Declares `item` as each item in turn. The body may remove or free that item, but no other. */
#define LIST_EACH(item, list, type, member)                                                   \
    for (type *item = LIST_FIRST_ITEM(list, type, member), *item##_next = NULL;               \
         item && (item##_next = link_owner(item->member.next, offsetof(type, member)), true); \
         item = item##_next)
