/* live_engine.h - an engine that is given objects as `berth run` gives them, and whose every write
 * succeeds. It is audited after each step. */
#pragma once

#include "dialect/kinds.h"
#include "engine/engine.h"

struct live_engine {
    struct engine *engine;
    millis now;
};

/* With the default policy. End it with engine_destroy. */
struct live_engine live_engine_create(void);
/* Passes over a kind that berth doesn't read. A ConfigMap that holds a good configuration replaces
 * the policy. */
void live_engine_see(struct live_engine *live, const struct value *value, bool deleted);
/* Steps, after some time has passed. */
void live_engine_step(struct live_engine *live, millis passed);
