/* sources.h - follows every kind that berth reads, and turns what it sees into the engine's events,
 * which go to the outlet's `apply`. */
#pragma once

#include "engine/engine.h"
#include "live/outlet.h"

struct sources;

/* All borrowed. */
struct sources_options {
    struct kube_client *client;
    const struct engine *engine;
    struct outlet *outlet;
    loop_callback on_caught_up; /* one kind has */
    void *context;
    bool shared; /* with other instances, so that pods' assignments are read */
};

/* Starts listing at once. */
struct sources *sources_start(const struct sources_options *options);
/* Accepts NULL. */
void sources_destroy(struct sources *sources);

/* True once every first list is in. */
bool sources_are_listed(const struct sources *sources);
/* Makes sure of all that another berth has written by now. They are behind until that is done. */
void sources_catch_up(struct sources *sources);
bool sources_are_behind(const struct sources *sources);
