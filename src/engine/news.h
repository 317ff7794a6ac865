/* news.h - what has changed since the sleeping lanes were last looked at, and whom that wakes.
 * Only lasting changes are news: a placement that is tried and undone is not. A zeroed struct has
 * none. It holds references to the values that it lists. */
#pragma once

#include "engine/lane.h"
#include "engine/placer.h"

/* Past these, looking at each change would cost more than trying every lane again. */
enum {
    NEWS_MOST_NODES = 256,
    NEWS_MOST_PODS = 32
};

struct news {
    VECTOR(int) nodes; /* these gained room, or changed */
    bool many_nodes;
    struct pod_news {
        const struct identity *identity;
        const struct shape *shape;
    } pods[NEWS_MOST_PODS]; /* these came to a node, or left one */
    size_t pod_count;
    bool anything;       /* something else that a SCOPE_CLUSTER filter may read has changed */
    bool causes_changed; /* a node came, went or changed, which may change why a lane sleeps */
};

void news_of_room(struct news *news, int node);
/* The node is NO_NODE if it is gone. */
void news_of_node(struct news *news, int node);
void news_of_pod(struct news *news, const struct pod *pod);
void news_of_object(struct news *news);

bool news_is_empty(const struct news *news);
/* For a lane that an attempt has just put to sleep. Spares it the news of room that it can't use.
 */
void news_watch(struct engine *engine, struct lane *lane);
/* Settles whether a sleeping lane can use room that it has been offered. True if it has woken. */
bool news_confirm_offer(struct engine *engine, struct lane *lane);
/* Wakes the lanes that the news could help, or has them contend, and forgets it. Gangs must be
 * settled. */
void news_deliver(struct engine *engine);
void news_free(struct news *news);
