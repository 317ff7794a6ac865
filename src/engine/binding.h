/* binding.h - from assumed allocations to EFFECT_BIND, with the pods' volumes secured first.
 *
 * Tasks that are started together are all bound, or all released to back off. While any of them
 * has an unbound claim they keep their room, are in no lane, and hold up nobody else.
 *
 * Invariants:
 *  - a task has a `binding` exactly while it is a member of one, and no bind has been sent for it;
 *  - a claim is asked for once, however many members await it.
 */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "model/effect.h"
#include "model/event.h"

struct engine;
struct gang;
struct task;

/* It owns memory only while tasks are members. */
struct bindings {
    struct list pending;
    struct list grown;  /* those that have new members */
    struct map awaited; /* claims, by namespace and name */
    struct map by_gang; /* those of gangs that have yet to start */
    bool stale;         /* something has happened since all were last reviewed */
};

void bindings_init(struct engine *engine);
/* Each task must hold an assumed allocation on a node, and have left its lane. Appends the binds,
 * or else the writes for their claims. The array is borrowed for the call.
 * `starting` is the gang that they start, or NULL. Until they are bound, its later members wait
 * with them. */
void binding_start(struct engine *engine, const struct gang *starting, struct task *const *tasks,
                   size_t count, struct effects *out);
/* Binds the tasks whose claims are now all bound, and releases those whose claims won't be. */
void bindings_review(struct engine *engine, struct effects *out);

/* Names a claim that holds up the gang's start; "" if none does. */
const char *bindings_describe_gang(const struct engine *engine, const struct gang *gang,
                                   struct arena *arena);

/* Why a task that has a binding waits. */
const char *binding_describe_member(const struct task *task, struct arena *arena);

/* These two do nothing to a task that is no member. When one leaves, the rest are released. */
void binding_member_changed(struct engine *engine, const struct task *task);
void binding_leave(struct engine *engine, struct task *task);
void bindings_claim_failed(struct engine *engine, const struct event *event);
