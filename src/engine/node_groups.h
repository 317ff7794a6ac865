/* node_groups.h - the nodes that a crew may use, divided level by level as its locality says.
 *
 * Level 0 is one group of them all, and each further level splits the one above. Nodes that lack a
 * level's key are in none of its groups. The tree is a picture of one moment, and owns its arena.
 */
#pragma once

#include "engine/search.h"

enum {
    MOST_ORDER_KEYS = 6
};

struct node_group {
    SLICE(int) nodes;
    struct node_group *parent;
    size_t capacity;  /* for members of the lead kind */
    size_t residents; /* members of the gang that already have room here */
    bool allowed;     /* within the domain that residents pin */
    bool chosen;      /* for the caller's use */
    /* The order of trying, least first, and where that puts it in its level. */
    double keys[MOST_ORDER_KEYS + 1];
    size_t position;
};

struct group_level {
    VECTOR(struct node_group *) groups; /* in the order of trying */
};

struct node_groups {
    struct arena arena;
    VECTOR(struct group_level) levels;
    size_t required_level;          /* the crew must fit within one group of this level */
    const struct member_kind *lead; /* the most numerous */
    size_t residents;
};

void node_groups_build(struct node_groups *groups, struct search *search);
void node_groups_free(struct node_groups *groups);
void node_group_mark(const struct node_group *group, struct bitmap *nodes);
/* Sets *out to the group in which the crew comes nearest to fitting, or to no nodes. */
void node_groups_find_nearest(struct search *search, struct bitmap *out);
