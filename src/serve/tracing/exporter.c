#include "serve/tracing/exporter.h"

#include <assert.h>

#include "base/list.h"
#include "base/log.h"
#include "net/backoff.h"

#define FIRST_RETRY SECONDS(1)
#define LONGEST_RETRY SECONDS(30)
#define WARNING_INTERVAL SECONDS(60)
#define FLUSH_GRACE SECONDS(2)

enum {
    MAX_TRIES = 5,
    MAX_ANSWER_BYTES = 64 << 10,
};

struct batch {
    struct link link;
    struct text spans;
    size_t count;
    millis opened;
    int tries; /* it takes no more spans after its first */
};

struct exporter {
    struct loop *loop;
    const struct trace_settings *settings;
    struct http_client *client;
    struct http_call *call; /* of the first batch; may be NULL */
    struct list batches;
    struct timer *next_send;
    millis paused_until;
    millis next_warning;
    struct span_counts counts;

    struct timer *flush_end; /* NULL until it flushes */
};

static struct batch *first_batch(const struct exporter *exporter)
{
    return LIST_FIRST_ITEM(&exporter->batches, struct batch, link);
}

static void retire(struct exporter *exporter, struct batch *batch, uint64_t *outcome)
{
    assert(!batch->link.previous); /* batches end in order */
    *outcome += batch->count;
    exporter->counts.queued -= batch->count;
    list_remove(&exporter->batches, &batch->link);
    text_free(&batch->spans);
    free(batch);
}

static void plan_next_send(struct exporter *exporter)
{
    const struct trace_settings *settings = exporter->settings;
    const struct batch *batch = first_batch(exporter);

    if (!batch && exporter->flush_end)
        timer_start(exporter->flush_end, 0);
    if (!batch || exporter->call)
        return;

    millis due = batch->count < settings->batch_spans ? batch->opened + settings->delay : 0;
    millis delay = MAX(due, exporter->paused_until) - loop_now(exporter->loop);

    timer_start(exporter->next_send, exporter->flush_end ? 0 : MAX(delay, 0));
}

static void warn(struct exporter *exporter, const struct http_response *response)
{
    millis now = loop_now(exporter->loop);

    if (now < exporter->next_warning)
        return;
    exporter->next_warning = now + WARNING_INTERVAL;
    if (response->status)
        log_warning("can't send traces: the collector answered %d", response->status);
    else
        log_warning("can't send traces: %s", response->failure);
}

/* As OTLP lists them; 0 is no answer. */
static bool may_retry(int status)
{
    return status == 0 || status == 429 || status == 502 || status == 503 || status == 504;
}

static void note_failure(struct exporter *exporter, struct batch *batch,
                         const struct http_response *response)
{
    millis backoff = backoff_delay(batch->tries, FIRST_RETRY, LONGEST_RETRY);
    bool transient = may_retry(response->status);

    warn(exporter, response);
    if (transient)
        exporter->paused_until = loop_now(exporter->loop) + MAX(backoff, response->retry_after);
    if (!transient || batch->tries == MAX_TRIES || exporter->flush_end)
        retire(exporter, batch, &exporter->counts.dropped);
}

static void on_answer(void *context, const struct http_response *response)
{
    struct exporter *exporter = context;

    exporter->call = NULL;
    if (response->status / 100 == 2)
        retire(exporter, first_batch(exporter), &exporter->counts.exported);
    else
        note_failure(exporter, first_batch(exporter), response);
    plan_next_send(exporter);
}

static void send_first(void *context)
{
    struct exporter *exporter = context;
    const struct trace_settings *settings = exporter->settings;
    struct batch *batch = first_batch(exporter);
    struct text body = {0};

    otlp_write_request(&body, settings->encoding, &settings->resource, &batch->spans);

    struct http_request request = {
        .method = "POST",
        .path = settings->path,
        .headers = settings->headers.items,
        .body = body.bytes,
        .body_length = body.length,
        .max_answer = MAX_ANSWER_BYTES,
        .timeout = settings->timeout,
        .on_done = on_answer,
        .context = exporter,
    };

    batch->tries++;
    exporter->call = http_send(exporter->client, &request);
    text_free(&body);
}

struct exporter *exporter_create(struct loop *loop, const struct trace_settings *settings)
{
    struct exporter *exporter = xmalloc(sizeof(*exporter));

    *exporter = (struct exporter){
        .loop = loop,
        .settings = settings,
        .client = http_client_create(loop, &settings->http),
        .next_send = timer_new(loop, send_first, exporter),
    };
    http_client_set_certificate(exporter->client, settings->certificate, settings->key);
    return exporter;
}

void exporter_destroy(struct exporter *exporter)
{
    if (!exporter)
        return;
    if (exporter->call)
        http_cancel(exporter->call);
    LIST_EACH (batch, &exporter->batches, struct batch, link)
        retire(exporter, batch, &exporter->counts.dropped);
    http_client_destroy(exporter->client);
    timer_free(exporter->next_send);
    timer_free(exporter->flush_end);
    free(exporter);
}

void exporter_add(struct exporter *exporter, const struct span *span)
{
    const struct trace_settings *settings = exporter->settings;
    struct batch *batch = link_owner(exporter->batches.last, offsetof(struct batch, link));

    if (exporter->counts.queued >= settings->queue_spans) {
        exporter->counts.dropped++;
        return;
    }
    if (!batch || batch->tries || batch->count == settings->batch_spans) {
        batch = xcalloc(1, sizeof(*batch));
        batch->opened = loop_now(exporter->loop);
        list_append(&exporter->batches, &batch->link);
    }
    otlp_append_span(&batch->spans, settings->encoding, span);
    batch->count++;
    exporter->counts.queued++;
    if (batch->count == 1 || batch->count == settings->batch_spans)
        plan_next_send(exporter);
}

void exporter_flush(struct exporter *exporter, loop_callback on_flushed, void *context)
{
    if (exporter->flush_end)
        return;
    exporter->flush_end = timer_new(exporter->loop, on_flushed, context);
    timer_start(exporter->flush_end, FLUSH_GRACE);
    plan_next_send(exporter);
}

struct span_counts exporter_counts(const struct exporter *exporter)
{
    return exporter->counts;
}
