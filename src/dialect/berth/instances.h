/* instances.h - what instances that share a cluster write on pods and on their Leases.
 * docs/sharding.md gives the formats. */
#pragma once

#include "codec/value.h"
#include "model/instance.h"
#include "model/pod.h"

#define ASSIGNMENT_KEY "berth.dev/instance"

#define GROUP_KEY "berth.dev/group"
#define NODE_SELECTOR_KEY "berth.dev/node-selector"
#define TERM_KEY "berth.dev/term"
#define BULLETIN_KEY "berth.dev/bulletin"
#define BEAT_KEY "berth.dev/beat"

/* Sets the pod's assignment from the object that it was decoded from. An annotation that can't be
 * read assigns it to nobody. */
void assignment_read(struct pod *pod, const struct value *object);
/* A merge patch of pods/NAME/status. */
void assignment_write(struct text *out, const struct assignment *assignment);

/* Zeroed for NULL, and for a text that can't be read. */
struct bulletin bulletin_read(struct arena *arena, const char *text);
void bulletin_write(struct text *out, const struct bulletin *bulletin);
