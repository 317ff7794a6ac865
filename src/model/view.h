/* view.h - read-only pictures of the engine's state, for tables, JSON and metrics.
 * A view is a copy that lives in the arena it was asked for with, except for the objects that it
 * points to, which are valid until the next event is applied. */
#pragma once

#include "model/pod.h"
#include "model/reason.h"

struct node_view {
    const struct node *node;
    struct resources used; /* one amount for each allocatable resource, in the same order */
};

struct node_views {
    struct node_view *items;
    size_t count;
};

struct plugin_score {
    const char *plugin;
    double score; /* weighted */
};

struct node_verdict {
    const char *name;
    bool feasible;
    double total;
    SLICE(struct plugin_score) scores; /* if feasible; a plugin with nothing to say is left out */
    SLICE(const char *) reasons;       /* if not: those of the first filter that failed */
};

struct explanation {
    const char *node;                 /* where the pod is or would go; NULL if it waits */
    enum reason reason;               /* if it waits */
    const char *message;              /* "" unless it waits */
    SLICE(struct node_verdict) nodes; /* empty if the cause has nothing to do with nodes */
};
