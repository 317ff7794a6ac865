#include "kube/writer.h"

#include "base/log.h"
#include "base/map.h"
#include "kube/throttle.h"
#include "net/backoff.h"

enum {
    /* With this many requests of higher lanes in flight, a lower one gets only its share. */
    BUSY_IN_FLIGHT = 4,
    MAX_REPORT_RETRIES = 5,
    /* Of what is left of a term, one part in this many is for getting a connection. */
    CONNECTING_SHARE = 4,
};

#define SERVER_TIMEOUT SECONDS(20)
/* The server gives up first, so that a write doesn't land after berth has stopped waiting. */
#define ANSWER_MARGIN SECONDS(5)
#define FIRST_RETRY 500
#define LONGEST_RETRY SECONDS(30)
#define WARNING_INTERVAL SECONDS(10)

static const struct {
    size_t capacity; /* 0 if it drops nothing */
    size_t max_in_flight;
    millis share_interval; /* between its requests while higher lanes are busy */
} lane_rules[LANE_COUNT] = {
    [LANE_BIND] = {.max_in_flight = SIZE_MAX},
    [LANE_STATUS] = {.capacity = 10000, .max_in_flight = 8, .share_interval = 50},
    [LANE_EVENT] = {.capacity = 50000, .max_in_flight = 4, .share_interval = 100},
};

struct lane_state {
    struct list queue;
    size_t in_flight;
    size_t delayed;
    millis next_share;
    millis next_warning;
    struct lane_counts counts;
};

struct writer {
    struct kube_client *client;
    struct lane_state lanes[LANE_COUNT];
    struct map first_with_key;
    struct heap delayed;
    struct list flights;
    struct throttle throttle;
    /* Events often have their own store and rate limit, whose trouble must not slow binds. */
    struct throttle event_throttle;
    millis send_until;
    millis finish_by;
    struct timer *pump;
    struct write_request request;
    loop_callback on_progress;
    void *context;
};

struct flight {
    struct link link;
    struct writer *writer;
    struct write *write;
    struct kube_call *call;
    struct throttle_ticket ticket;
};

static struct lane_state *lane_of(struct writer *writer, const struct write *write)
{
    return &writer->lanes[write->type->lane];
}

static struct throttle *throttle_of(struct writer *writer, const struct write *write)
{
    return write->type->lane == LANE_EVENT ? &writer->event_throttle : &writer->throttle;
}

static bool is_expendable(const struct write *write)
{
    return lane_rules[write->type->lane].capacity > 0;
}

static millis now_of(const struct writer *writer)
{
    return loop_now(kube_client_loop(writer->client));
}

static void enqueue(struct writer *writer, struct write *write)
{
    write->state = WRITE_QUEUED;
    list_append(&lane_of(writer, write)->queue, &write->link);
    timer_defer(writer->pump);
}

static void dequeue(struct writer *writer, struct write *write)
{
    if (write->state == WRITE_QUEUED) {
        list_remove(&lane_of(writer, write)->queue, &write->link);
    } else if (write->state == WRITE_DELAYED) {
        heap_remove(&writer->delayed, &write->delay);
        lane_of(writer, write)->delayed--;
    }
}

/* Frees a write that has no request out, and lets the next with its key go. */
static void retire(struct writer *writer, struct write *write)
{
    dequeue(writer, write);
    if (write->state == WRITE_BLOCKED) {
        struct write *before = map_get_string(&writer->first_with_key, write->key);

        while (before->successor != write)
            before = before->successor;
        before->successor = write->successor;
    } else if (write->successor) {
        map_put_string(&writer->first_with_key, write->successor->key, write->successor);
        enqueue(writer, write->successor);
    } else if (write->key) {
        map_remove_string(&writer->first_with_key, write->key);
    }
    lane_of(writer, write)->counts.pending--;
    free(write);
}

void writer_withdraw(struct writer *writer, const char *key)
{
    struct write *write = map_get_string(&writer->first_with_key, key);

    while (write) {
        struct write *next = write->successor;

        write->withdrawn = is_expendable(write);
        if (write->withdrawn && write->state != WRITE_IN_FLIGHT)
            retire(writer, write);
        write = next;
    }
}

static bool may_warn(struct lane_state *lane, millis now)
{
    if (now < lane->next_warning)
        return false;
    lane->next_warning = now + WARNING_INTERVAL;
    return true;
}

static void make_room(struct writer *writer, enum lane index)
{
    struct lane_state *lane = &writer->lanes[index];
    struct write *oldest = LIST_FIRST_ITEM(&lane->queue, struct write, link);
    size_t capacity = lane_rules[index].capacity;

    if (!capacity || lane->counts.pending <= capacity || !oldest)
        return;
    if (may_warn(lane, now_of(writer)))
        log_warning("can't %s: %zu are waiting, so the oldest are dropped", oldest->type->action,
                    capacity);
    lane->counts.dropped++;
    retire(writer, oldest);
}

void writer_submit(struct writer *writer, struct write *write)
{
    struct write *last = NULL;

    if (write->key) {
        writer_withdraw(writer, write->key);
        last = map_get_string(&writer->first_with_key, write->key);
        if (!last)
            map_put_string(&writer->first_with_key, write->key, write);
    }
    while (last && last->successor)
        last = last->successor;
    if (last)
        last->successor = write;
    else
        enqueue(writer, write);
    lane_of(writer, write)->counts.pending++;
    make_room(writer, write->type->lane);
}

static void delay(struct writer *writer, struct write *write, millis retry_after, millis now)
{
    if (write->retries < UINT16_MAX)
        write->retries++;

    millis backoff = backoff_delay(write->retries, FIRST_RETRY, LONGEST_RETRY);

    write->state = WRITE_DELAYED;
    write->due = now + MAX(backoff, retry_after);
    heap_push(&writer->delayed, &write->delay);
    lane_of(writer, write)->delayed++;
}

static void note_failure(struct lane_state *lane, const struct write *write,
                         const struct http_response *response, millis now)
{
    struct error cause;

    lane->counts.failed++;
    kube_explain(response, &cause);
    log_write(may_warn(lane, now) ? LOG_LEVEL_WARNING : LOG_LEVEL_DEBUG, "can't %s: %s",
              write->type->action, cause.message);
}

static void on_answer(void *context, const struct http_response *response)
{
    struct flight *flight = context;
    struct writer *writer = flight->writer;
    struct write *write = flight->write;
    struct lane_state *lane = lane_of(writer, write);
    millis now = now_of(writer);
    bool server_wide = throttle_observe(throttle_of(writer, write), flight->ticket, response, now);
    enum write_verdict verdict = write->type->judge(write, response);

    list_remove(&writer->flights, &flight->link);
    free(flight);
    lane->in_flight--;
    if (!kube_succeeded(response) && (verdict == WRITE_FAILED || verdict == WRITE_RETRY))
        note_failure(lane, write, response, now);
    lane->counts.done += verdict == WRITE_DONE;
    lane->counts.dropped += verdict == WRITE_FAILED;

    /* The throttle's pause is back-off enough for an outage. */
    if (write->withdrawn || (verdict != WRITE_RETRY && verdict != WRITE_CONTINUE))
        retire(writer, write);
    else if (verdict == WRITE_CONTINUE || (server_wide && !response->retry_after))
        enqueue(writer, write);
    else
        delay(writer, write, response->retry_after, now);
    timer_defer(writer->pump);
    writer->on_progress(writer->context);
}

/* The server's time-out runs from the request's arrival, so its departure is bounded too. */
static void limit_time(const struct writer *writer, struct text *path, struct http_request *request,
                       millis now)
{
    millis at_server = SERVER_TIMEOUT;

    if (writer->finish_by != NEVER) {
        request->send_by =
            MIN(writer->send_until, now + (writer->finish_by - now) / CONNECTING_SHARE);
        at_server = MIN(at_server, writer->finish_by - request->send_by);
    }
    text_format(path, "?timeout=%dms", (int)at_server);
    request->path = path->bytes;
    request->timeout = at_server + ANSWER_MARGIN;
}

static void send_first(struct writer *writer, struct lane_state *lane, millis now)
{
    static const struct {
        const char *name;
        const char *headers[2];
    } methods[] = {
        [WRITE_GET] = {"GET", {NULL}},
        [WRITE_POST] = {"POST", {"Content-Type: application/json"}},
        [WRITE_PUT] = {"PUT", {"Content-Type: application/json"}},
        [WRITE_DELETE] = {"DELETE", {"Content-Type: application/json"}},
        [WRITE_MERGE_PATCH] = {"PATCH", {"Content-Type: application/merge-patch+json"}},
        [WRITE_STRATEGIC_PATCH] = {"PATCH",
                                   {"Content-Type: application/strategic-merge-patch+json"}},
    };
    struct write *write = LIST_FIRST_ITEM(&lane->queue, struct write, link);
    struct write_request *built = &writer->request;
    struct flight *flight = xmalloc(sizeof(*flight));

    dequeue(writer, write);
    write->state = WRITE_IN_FLIGHT;
    text_truncate(&built->path, 0);
    text_truncate(&built->body, 0);
    write->type->build(write, built);

    struct http_request request = {
        .method = methods[built->method].name,
        .headers = methods[built->method].headers,
        .body = built->body.length ? built->body.bytes : NULL,
        .on_done = on_answer,
        .context = flight,
    };

    limit_time(writer, &built->path, &request, now);
    *flight = (struct flight){
        .writer = writer,
        .write = write,
        .call = kube_send(writer->client, &request),
        .ticket = throttle_ticket(throttle_of(writer, write)),
    };
    list_append(&writer->flights, &flight->link);
    lane->in_flight++;
    lane->counts.sent++;
}

static bool may_send(const struct writer *writer, enum lane index, millis now)
{
    const struct lane_state *lane = &writer->lanes[index];
    size_t most = lane_rules[index].max_in_flight;

    if (index == LANE_EVENT)
        most = now < writer->event_throttle.paused_until ? 0 : writer->event_throttle.window;
    return lane->queue.count && writer->flights.count < writer->throttle.window &&
           lane->in_flight < most;
}

static bool is_busy_above(const struct writer *writer, enum lane index)
{
    size_t in_flight = 0;

    for (enum lane above = LANE_BIND; above < index; above++) {
        if (writer->lanes[above].queue.count)
            return true;
        in_flight += writer->lanes[above].in_flight;
    }
    return in_flight >= BUSY_IN_FLIGHT;
}

/* Returns when a lane that is held back next has its share. */
static millis fill_window(struct writer *writer, millis now)
{
    millis events_resume = writer->event_throttle.paused_until;
    millis wake = events_resume > now ? events_resume : NEVER;

    for (enum lane index = LANE_STATUS; index < LANE_COUNT; index++) {
        struct lane_state *lane = &writer->lanes[index];
        /* A small window sends few requests, and the share must stay a small part of them. */
        millis stretch = (millis)(writer->throttle.cap / writer->throttle.window);

        if (now >= lane->next_share && may_send(writer, index, now)) {
            send_first(writer, lane, now);
            lane->next_share = now + lane_rules[index].share_interval * stretch;
        }
        if (now < lane->next_share && lane->queue.count)
            wake = MIN(wake, lane->next_share);
    }
    for (enum lane index = LANE_BIND; index < LANE_COUNT; index++) {
        while (may_send(writer, index, now) && !is_busy_above(writer, index))
            send_first(writer, &writer->lanes[index], now);
    }
    return wake;
}

static struct write *soonest_delayed(const struct writer *writer)
{
    struct heap_entry *top = heap_top(&writer->delayed);

    return top ? CONTAINER_OF(top, struct write, delay) : NULL;
}

static void pump(void *context)
{
    struct writer *writer = context;
    millis now = now_of(writer);
    millis wake = writer->throttle.paused_until;
    struct write *soonest;

    if (now >= writer->send_until)
        return;
    while ((soonest = soonest_delayed(writer)) && soonest->due <= now) {
        dequeue(writer, soonest);
        enqueue(writer, soonest);
    }
    if (wake <= now)
        wake = fill_window(writer, now);
    if (soonest)
        wake = MIN(wake, soonest->due);
    if (wake != NEVER)
        timer_start(writer->pump, wake - now);
}

static bool due_before(const struct heap_entry *a, const struct heap_entry *b)
{
    return CONTAINER_OF(a, struct write, delay)->due < CONTAINER_OF(b, struct write, delay)->due;
}

struct writer *writer_create(struct kube_client *client, size_t max_in_flight,
                             loop_callback on_progress, void *context)
{
    struct writer *writer = xmalloc(sizeof(*writer));

    *writer = (struct writer){
        .client = client,
        .delayed = {.before = due_before},
        .send_until = NEVER,
        .finish_by = NEVER,
        .pump = timer_new(kube_client_loop(client), pump, writer),
        .on_progress = on_progress,
        .context = context,
    };
    throttle_init(&writer->throttle, max_in_flight);
    throttle_init(&writer->event_throttle, lane_rules[LANE_EVENT].max_in_flight);
    return writer;
}

void writer_set_term(struct writer *writer, millis send_until, millis finish_by)
{
    writer->send_until = send_until;
    writer->finish_by = finish_by;
    if (!writer_is_idle(writer))
        timer_defer(writer->pump);
}

static void free_with_successors(struct write *write)
{
    while (write) {
        struct write *next = write->successor;

        free(write);
        write = next;
    }
}

void writer_abandon(struct writer *writer)
{
    LIST_EACH (flight, &writer->flights, struct flight, link) {
        kube_cancel(flight->call);
        free_with_successors(flight->write);
        free(flight);
    }
    for (enum lane index = 0; index < LANE_COUNT; index++) {
        struct lane_state *lane = &writer->lanes[index];

        LIST_EACH (write, &lane->queue, struct write, link)
            free_with_successors(write);
        *lane = (struct lane_state){.counts = lane->counts};
        lane->counts.dropped += lane->counts.pending;
        lane->counts.pending = 0;
    }
    VECTOR_EACH (entry, &writer->delayed.entries)
        free_with_successors(CONTAINER_OF(*entry, struct write, delay));
    heap_free(&writer->delayed);
    map_free(&writer->first_with_key);
    writer->flights = (struct list){0};
    writer->delayed = (struct heap){.before = due_before};
    writer->first_with_key = (struct map){0};
}

void writer_destroy(struct writer *writer)
{
    if (!writer)
        return;
    writer_abandon(writer);
    timer_free(writer->pump);
    text_free(&writer->request.path);
    text_free(&writer->request.body);
    free(writer);
}

bool writer_has(const struct writer *writer, const char *key)
{
    return map_get_string(&writer->first_with_key, key) != NULL;
}

size_t writer_room(const struct writer *writer, enum lane index)
{
    const struct lane_state *lane = &writer->lanes[index];
    size_t capacity = lane_rules[index].capacity;
    /* A write that backs off alone must not hold up the others. */
    size_t active = lane->counts.pending - lane->delayed;
    size_t wanted = 2 * writer->throttle.window;

    if (active >= wanted || (capacity && lane->counts.pending >= capacity))
        return 0;
    return capacity ? MIN(wanted - active, capacity - lane->counts.pending) : wanted - active;
}

bool writer_is_idle(const struct writer *writer)
{
    for (enum lane index = 0; index < LANE_COUNT; index++) {
        if (writer->lanes[index].counts.pending)
            return false;
    }
    return true;
}

struct lane_counts writer_counts(const struct writer *writer, enum lane lane)
{
    return writer->lanes[lane].counts;
}

enum write_verdict write_judge_report(struct write *write, const struct http_response *response)
{
    if (kube_succeeded(response))
        return WRITE_DONE;
    if (response->status == 404 || response->status == 409)
        return WRITE_MOOT;
    if (response->status == 429 ||
        (kube_is_transient(response) && write->retries < MAX_REPORT_RETRIES))
        return WRITE_RETRY;
    return WRITE_FAILED;
}
