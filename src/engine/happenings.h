/* happenings.h - tells the engine's chronicler, if it has one. No decision depends on it. */
#pragma once

#include "engine/state.h"

/* The message may be NULL. A job is told of just before its first pod. */
void tell_of_pod(struct engine *engine, enum happening_kind kind, const struct task *task,
                 const char *message);
/* Call it while the task still has its room and its job. */
void tell_of_leaving(struct engine *engine, const struct task *task);
void tell_of_job_end(struct engine *engine, const struct job *job);
/* Either version may be NULL. */
void tell_of_node(struct engine *engine, const struct node *before, const struct node *after);
/* Those from this index on. */
void tell_of_effects(struct engine *engine, const struct effects *effects, size_t first);
