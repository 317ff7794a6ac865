/* instance.h - one berth: an engine, a driver that keeps to engine.h and no more, and a record of
 * all that the engine has been told and has asked for. A standby applies events but never steps. */
#pragma once

#include "engine/engine.h"
#include "watch.h"

/* What has passed between the engine and its driver about one pod. */
struct dealings {
    int sent_to; /* the node of its bind, unless that was said to have failed; else NONE */
    bool evicting;
    bool explained; /* it has been told why it waits, since its last bind */
    enum reason reason;
    int nominated;
    unsigned reserved_nodes; /* bits */
};

struct instance {
    struct engine *engine;
    bool leads;
    struct watch watches[RECORD_KINDS];
    struct snapshot told;
    VECTOR(struct dealings) dealings; /* by pod */
    struct step_limits limits;        /* its binds are the most that may be in flight */
    millis last_unreserved;
    millis step_due;
    bool has_news; /* a step is due for some cause other than a timer */
    struct effects effects;
};

/* With the history's configuration. Its lists have begun. */
struct instance *instance_start(struct history *history, bool leads);
/* Accepts NULL. */
void instance_destroy(struct instance *instance);
void instance_promote(struct history *history, struct instance *instance);
/* It forgets everything, lists again, and stands by. */
void instance_demote(struct history *history, struct instance *instance);
/* Gives it the history's configuration. */
void instance_reload(struct history *history, struct instance *instance);

void instance_apply(struct history *history, struct instance *instance, struct event event);
/* Asks for a step soon. */
void instance_wake(struct history *history, struct instance *instance);
/* Steps, checks the step, and hands its effects to the writes. */
void instance_step(struct history *history, struct instance *instance);

/* Valid until another pod's are asked for. */
struct dealings *dealings_with(struct instance *instance, int pod);
bool instance_is_listing(const struct instance *instance);
