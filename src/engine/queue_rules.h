/* queue_rules.h - which queue takes a job: the policy's placement rules, and access lists. */
#pragma once

#include "engine/state.h"

struct queue_choice {
    struct queue *queue; /* NULL if none takes it */
    enum reason reason;
    struct text refusal; /* the caller's to free; empty unless the queue is NULL */
};

/* May create the queue. It may be closed: that is for the caller to judge. */
struct queue_choice queue_rules_choose(struct engine *engine, const struct job *job);
/* Frees the patterns that were compiled for the present policy. */
void queue_rules_forget(struct engine *engine);
