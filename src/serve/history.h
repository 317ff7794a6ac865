/* history.h - the latest happenings, numbered from 1, and a day of totals. It is lost at exit. */
#pragma once

#include "engine/engine.h"
#include "net/exchange.h"

enum {
    HISTORY_LENGTH = 10000,
    HISTORY_LONGEST_MESSAGE = 1000,
    HISTORY_SAMPLES = 24 * 60,
    HISTORY_MOST_FOLLOWERS = 32,
};

struct history;

struct history_sample {
    millis time;
    size_t running_jobs;
    size_t bound_pods;
};

struct history *history_create(struct loop *loop);
/* Every reply must have ended. Accepts NULL. */
void history_destroy(struct history *history);
/* Becomes the chronicler of the engine, which must not be used once the history is gone. */
void history_observe(struct history *history, struct engine *engine);
void history_add(struct history *history, const struct happening *happening);

/* A UUID, by which a client can tell that the numbers have started again. */
const char *history_identity(const struct history *history);
millis history_started(const struct history *history);
/* While it is empty they are 1 and 0. */
uint64_t history_first(const struct history *history);
uint64_t history_last(const struct history *history);
/* NULL if it is gone or yet to come. Valid until the next is added. */
const struct happening *history_get(const struct history *history, uint64_t id);

/* Resumes the reply at each happening, until it ends. False if too many follow already. */
bool history_follow(struct history *history, struct http_reply *reply);

/* One for each minute, the oldest first, and then the present. False past that. */
bool history_sample(const struct history *history, size_t index, struct history_sample *out);
