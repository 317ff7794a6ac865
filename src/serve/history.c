#include "serve/history.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/list.h"
#include "net/backoff.h"

#define SAMPLE_INTERVAL SECONDS(60)

/* One block: its strings follow its amounts, whose names it holds. */
struct record {
    struct happening happening;
    struct amount amounts[];
};

struct follower {
    struct link link;
    struct history *history;
    struct http_reply *reply;
};

struct history {
    struct loop *loop;
    const struct engine *engine;
    char identity[sizeof("01234567-0123-0123-0123-0123456789ab")];
    millis started;
    struct record *records[HISTORY_LENGTH]; /* a ring, by id */
    uint64_t last;
    struct list followers;
    struct history_sample samples[HISTORY_SAMPLES]; /* a ring */
    size_t samples_taken;
    struct timer *sampler;
};

static struct record *record_create(const struct happening *source)
{
    struct happening copy = *source;
    const char **strings[] = {&copy.namespace, &copy.pod_name, &copy.pod_uid, &copy.node,
                              &copy.message,   &copy.job_name, &copy.queue,   &copy.user};
    size_t lengths[ARRAY_LEN(strings)];
    size_t size = sizeof(struct record) + source->resources.count * sizeof(struct amount);

    for (size_t i = 0; i < ARRAY_LEN(strings); i++) {
        lengths[i] = *strings[i] ? strnlen(*strings[i], HISTORY_LONGEST_MESSAGE) : 0;
        size += lengths[i] + 1;
    }

    struct record *record = xcalloc(1, size);
    char *room = (char *)&record->amounts[source->resources.count];

    for (size_t i = 0; i < source->resources.count; i++) {
        record->amounts[i] = source->resources.items[i];
        atom_retain(record->amounts[i].name);
    }
    for (size_t i = 0; i < ARRAY_LEN(strings); i++) {
        if (*strings[i])
            *strings[i] = memcpy(room, *strings[i], lengths[i]);
        room += lengths[i] + 1;
    }
    copy.resources.items = record->amounts;
    record->happening = copy;
    return record;
}

static void record_free(struct record *record)
{
    if (!record)
        return;
    VECTOR_EACH (amount, &record->happening.resources)
        atom_release(amount->name);
    free(record);
}

void history_add(struct history *history, const struct happening *happening)
{
    struct record **slot = &history->records[++history->last % HISTORY_LENGTH];

    record_free(*slot);
    *slot = record_create(happening);
    LIST_EACH (follower, &history->followers, struct follower, link)
        reply_resume(follower->reply);
}

const char *history_identity(const struct history *history)
{
    return history->identity;
}

millis history_started(const struct history *history)
{
    return history->started;
}

uint64_t history_first(const struct history *history)
{
    return history->last > HISTORY_LENGTH ? history->last - HISTORY_LENGTH + 1 : 1;
}

uint64_t history_last(const struct history *history)
{
    return history->last;
}

const struct happening *history_get(const struct history *history, uint64_t id)
{
    if (id < history_first(history) || id > history->last)
        return NULL;
    return &history->records[id % HISTORY_LENGTH]->happening;
}

static void stop_following(void *state)
{
    struct follower *follower = state;

    list_remove(&follower->history->followers, &follower->link);
}

bool history_follow(struct history *history, struct http_reply *reply)
{
    if (history->followers.count == HISTORY_MOST_FOLLOWERS)
        return false;

    struct follower *follower = arena_new(&reply->arena, struct follower);

    *follower = (struct follower){.history = history, .reply = reply};
    list_append(&history->followers, &follower->link);
    reply_on_end(reply, stop_following, follower);
    return true;
}

/* Samples */

static struct history_sample present_sample(const struct history *history)
{
    struct arena scratch = {0};
    struct cluster_view cluster;
    struct queue_views queues;

    engine_view_cluster(history->engine, &scratch, &cluster);
    engine_view_queues(history->engine, &scratch, &queues);

    struct history_sample sample = {loop_now(history->loop), queues.items[0].running_jobs,
                                    cluster.bound_pods};

    arena_free(&scratch);
    return sample;
}

static void take_sample(void *context)
{
    struct history *history = context;

    history->samples[history->samples_taken++ % HISTORY_SAMPLES] = present_sample(history);
    timer_start(history->sampler, SAMPLE_INTERVAL);
}

bool history_sample(const struct history *history, size_t index, struct history_sample *out)
{
    size_t kept = MIN(history->samples_taken, (size_t)HISTORY_SAMPLES);

    if (index < kept)
        *out = history->samples[(history->samples_taken - kept + index) % HISTORY_SAMPLES];
    else if (index == kept)
        *out = present_sample(history);
    return index <= kept;
}

/* Life */

static void on_happening(void *context, const struct happening *happening)
{
    history_add(context, happening);
}

void history_observe(struct history *history, struct engine *engine)
{
    history->engine = engine;
    engine_set_chronicler(engine, (struct chronicler){on_happening, history});
    timer_start(history->sampler, SAMPLE_INTERVAL);
}

static uint64_t random_bits(int count)
{
    return (uint64_t)jitter_between(0, (INT64_C(1) << count) - 1);
}

struct history *history_create(struct loop *loop)
{
    struct history *history = xcalloc(1, sizeof(*history));

    history->loop = loop;
    history->started = loop_now(loop);
    history->sampler = timer_new(loop, take_sample, history);
    snprintf(history->identity, sizeof(history->identity),
             "%08" PRIx64 "-%04" PRIx64 "-4%03" PRIx64 "-8%03" PRIx64 "-%012" PRIx64,
             random_bits(32), random_bits(16), random_bits(12), random_bits(12), random_bits(48));
    return history;
}

void history_destroy(struct history *history)
{
    if (!history)
        return;
    for (size_t i = 0; i < HISTORY_LENGTH; i++)
        record_free(history->records[i]);
    timer_free(history->sampler);
    free(history);
}
