/* answer.h - a JSON answer of any size and depth, written a step at a time.
 *
 * An answer is a stack of parts, and each step is one call of the top part's function. A slice is
 * as many steps as fit in a few milliseconds. It all lasts as long as the reply.
 */
#pragma once

#include "codec/json_writer.h"
#include "serve/routes.h"

struct answer;

/* Does a bounded piece of work. True if the part is complete. Either way, the parts that it has
 * added are written first, in the order in which it added them. */
typedef bool (*answer_step)(struct answer *answer, void *state);

struct answer_part {
    answer_step step;
    void *state; /* owned */
};

struct answer {
    const struct website *site;
    struct http_reply *reply;
    struct json_writer json;
    struct arena scratch; /* emptied after each step */
    VECTOR(struct answer_part) stack;
    VECTOR(struct answer_part) added;
};

struct answer *answer_begin(const struct website *site, struct http_reply *reply);
/* Adds a part, and gives its zeroed state. */
NEVER_NULL void *answer_add(struct answer *answer, answer_step step, size_t state_size);
#define ANSWER_ADD(answer, step, type) ((type *)answer_add(answer, step, sizeof(type)))

/* Each adds a part that calls the json_writer's function of that name. Keys are borrowed. */
void answer_begin_object(struct answer *answer, const char *key);
void answer_end_object(struct answer *answer);
void answer_begin_array(struct answer *answer, const char *key);
void answer_end_array(struct answer *answer);
