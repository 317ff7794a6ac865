/* witness.h - an onlooker to whom a driver shows its dealings with the engine.
 * It changes nothing, and borrows what it is shown only for the call. */
#pragma once

#include "model/effect.h"
#include "model/event.h"

struct witness {
    /* Before the engine gets it. */
    void (*on_event)(void *context, const struct event *event);
    /* Before the effects are carried out. */
    void (*on_step)(void *context, const struct effects *effects, nanos began, nanos ended);
    /* The engine is about to forget everything, and no write will be answered. */
    void (*on_reset)(void *context);
    void *context;
};
