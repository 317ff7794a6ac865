#include "kube/reflector.h"

#include <inttypes.h>

#include "base/log.h"
#include "codec/json.h"
#include "codec/json_outline.h"
#include "net/backoff.h"

enum {
    PAGE_SIZE = 500,
    SHORTEST_WATCH_SECONDS = 300,
    LONGEST_WATCH_SECONDS = 600,
    /* The server sends a bookmark some 2 s before a watch ends, and else only each minute. */
    BRIEF_WATCH_SECONDS = 3,
    MAX_BRIEF_WATCHES = 2,
    /* A broken conversion webhook answers 500 for ever. */
    MAX_OPTIONAL_FAILURES = 3,
    /* Refusals fill the server's audit log, so a kind that is withheld is probed less often. */
    WITHHELD_PROBE_STRETCH = 5,
};

#define LIST_TIMEOUT SECONDS(70) /* the server gives up after 60 */
#define FIRST_BACKOFF 500
#define LONGEST_BACKOFF SECONDS(8)
/* A healthy watch usually has a bookmark each minute, and opening one again costs little. */
#define DEFAULT_SILENCE_LIMIT SECONDS(75)
#define DEFAULT_PROBE_INTERVAL SECONDS(3)
/* A watch that brings nothing and ends sooner than this has failed, however politely. */
#define HEALTHY_WATCH SECONDS(5)

enum availability {
    AVAILABLE,
    ABSENT,
    WITHHELD,
};

/* A list's first page is read afresh, so its version covers every change made before. */
enum lag {
    LAG_NONE,
    LAG_UNKNOWN,       /* until such a page comes */
    LAG_UNTIL_VERSION, /* the page's, when the watch reaches it */
    LAG_UNTIL_LISTED,
};

struct reflector {
    struct kube_client *client;
    struct reflector_options options; /* of its strings, only `plural` is kept, for the log */
    struct text collection;           /* the path and the selectors, ready for more of a query */
    struct timer *timer;              /* the next request, or the end of a watch's silence */
    struct kube_call *call;
    struct watch_reader reader;
    struct text next_page;          /* empty before the first */
    bool listed;                    /* so the next request is a watch */
    enum availability availability; /* unless it is available, no list is open */
    bool warned;                    /* that it is withheld, since a watch last worked */
    int failures;                   /* in a row */
    int relists;                    /* since a watch last worked */
    millis watch_began;
    enum lag lag;
    int64_t wanted_version;
    int brief_watches;
};

static void send_next(struct reflector *reflector);

static void retry_later(struct reflector *reflector, millis retry_after)
{
    millis delay = backoff_delay(++reflector->failures, FIRST_BACKOFF, LONGEST_BACKOFF);

    timer_start(reflector->timer, MAX(delay, retry_after));
}

static void fail(struct reflector *reflector, const char *cause, millis retry_after)
{
    log_warning("can't %s %s: %s", reflector->listed ? "watch" : "list", reflector->options.plural,
                cause);
    retry_later(reflector, retry_after);
}

static void end_lag(struct reflector *reflector)
{
    if (reflector->lag == LAG_NONE)
        return;
    reflector->lag = LAG_NONE;
    reflector->options.on_caught_up(reflector->options.context);
}

static void check_version(struct reflector *reflector)
{
    int64_t version;

    if (reflector->lag == LAG_UNTIL_VERSION &&
        parse_whole_number(text_string(&reflector->reader.version), &version) &&
        version >= reflector->wanted_version)
        end_lag(reflector);
}

static void start_over(struct reflector *reflector)
{
    if (reflector->lag != LAG_NONE)
        reflector->lag = LAG_UNTIL_LISTED;
    reflector->listed = false;
    text_truncate(&reflector->next_page, 0);
    reflector->options.on_list_begin(reflector->options.context);
}

static void relist(struct reflector *reflector, const char *cause)
{
    log_info("listing %s again: %s", reflector->options.plural, cause);
    start_over(reflector);
    /* The server is answering, so the failures of an outage that is over don't lengthen the wait.
     */
    reflector->failures = reflector->relists++;
    retry_later(reflector, 0);
}

static void empty_out(struct reflector *reflector)
{
    start_over(reflector);
    reflector->options.on_list_end(reflector->options.context);
}

static void note_absent(struct reflector *reflector)
{
    if (reflector->availability != ABSENT) {
        log_write(reflector->listed ? LOG_LEVEL_INFO : LOG_LEVEL_DEBUG, "the cluster has no %s",
                  reflector->options.plural);
        empty_out(reflector);
    }
    reflector->availability = ABSENT;
    reflector->failures = 0;
    timer_start(reflector->timer, reflector->options.probe_interval);
    end_lag(reflector);
}

/* A refusal is no sign that the objects are gone, so those of a whole list are kept. With leave to
 * list but not to watch, the probes keep them roughly up to date. */
static void note_withheld(struct reflector *reflector, const char *cause)
{
    if (!reflector->warned)
        log_warning("can't %s %s, and going on regardless: %s",
                    reflector->listed ? "watch" : "list", reflector->options.plural, cause);
    if (!reflector->listed && reflector->availability == AVAILABLE)
        empty_out(reflector);
    reflector->listed = false;
    reflector->warned = true;
    reflector->availability = WITHHELD;
    /* A server that is starting refuses everything until it has read its roles. */
    timer_start(reflector->timer,
                backoff_delay(++reflector->failures, FIRST_BACKOFF,
                              WITHHELD_PROBE_STRETCH * reflector->options.probe_interval));
    end_lag(reflector);
}

static bool is_withheld(const struct reflector *reflector, int status)
{
    return status == 403 || (status == 500 && reflector->failures >= MAX_OPTIONAL_FAILURES);
}

static void on_refusal(struct reflector *reflector, const struct http_response *response)
{
    struct error cause;

    kube_explain(response, &cause);
    if (response->status == 404 && reflector->options.optional)
        note_absent(reflector);
    else if (reflector->options.optional && is_withheld(reflector, response->status))
        note_withheld(reflector, cause.message);
    else if (response->status == 410 || strstr(cause.message, "Too large resource version"))
        relist(reflector, cause.message);
    else
        fail(reflector, cause.message, response->retry_after);
}

/* A page's tree would take several times its text, so its items are parsed one at a time. */
struct page_reading {
    const char *text;
    struct json_outline outline; /* has no items if the tree has them */
    struct arena arena;
    const struct value *tree; /* NULL if the text is not JSON */
};

static void open_page(struct page_reading *page, const struct text *body)
{
    struct source source = {.bytes = text_string(body), .length = body->length};
    struct text envelope = {0};
    struct error error;

    *page = (struct page_reading){.text = source.bytes};
    if (*page->text == '{' && json_outline(&source, 0, 1, &page->outline) &&
        page->outline.items.count > 1) {
        page->outline.whole.end = body->length; /* so that text after its end is noticed */
        json_outline_envelope(&page->outline, page->text, &envelope);
        body = &envelope;
    } else {
        page->outline.items.count = 0;
    }
    page->tree = json_parse(&page->arena, text_string(body), body->length, &error);
    text_free(&envelope);
}

static void close_page(struct page_reading *page)
{
    vector_free(&page->outline.items);
    arena_free(&page->arena);
}

/* False at an item that is not JSON. Those before it are delivered again with the next try. */
static bool deliver_items(const struct reflector_options *options, const struct page_reading *page)
{
    struct arena scratch = {0};
    struct error error;
    bool whole = true;

    value_detach_children(value_get(page->tree, "items"));
    VALUE_EACH (item, value_get(page->tree, "items"))
        options->on_object(options->context, item, false);
    for (size_t i = 0; whole && i < page->outline.items.count; i++) {
        const struct json_span *span = &page->outline.items.items[i];
        const struct value *item =
            json_parse(&scratch, page->text + span->start, span->end - span->start, &error);

        whole = item != NULL;
        if (whole)
            options->on_object(options->context, item, false);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return whole;
}

static bool read_page(struct reflector *reflector, const struct page_reading *page)
{
    const struct reflector_options *options = &reflector->options;
    const char *version = value_text_at(page->tree, "metadata.resourceVersion");
    const char *next_page = value_text_at(page->tree, "metadata.continue");

    if (!version)
        return false;
    /* A collection that fills more than a page is cheaper to watch than to list. */
    if (reflector->lag == LAG_UNKNOWN && next_page && *next_page &&
        parse_whole_number(version, &reflector->wanted_version)) {
        reflector->lag = LAG_UNTIL_VERSION;
        reflector->brief_watches = 0;
        check_version(reflector);
        return true;
    }
    if (reflector->availability == ABSENT)
        log_info("the cluster now has %s", options->plural);
    if (reflector->availability != AVAILABLE || reflector->lag == LAG_UNKNOWN)
        start_over(reflector);
    reflector->availability = AVAILABLE;
    if (!deliver_items(options, page))
        return false;
    text_truncate(&reflector->next_page, 0);
    if (next_page && *next_page) {
        text_append(&reflector->next_page, next_page);
        return true;
    }
    text_truncate(&reflector->reader.version, 0);
    text_append(&reflector->reader.version, version);
    reflector->listed = true;
    options->on_list_end(options->context);
    end_lag(reflector);
    return true;
}

static void on_page(void *context, const struct http_response *response)
{
    struct reflector *reflector = context;
    struct page_reading page;

    reflector->call = NULL;
    if (response->status != 200) {
        on_refusal(reflector, response);
        return;
    }
    open_page(&page, response->body);
    if (read_page(reflector, &page))
        send_next(reflector);
    else
        fail(reflector, "the answer is not a whole list", 0);
    close_page(&page);
}

/* Returns whether the watch had been working. */
static bool close_watch(struct reflector *reflector)
{
    millis lasted = loop_now(kube_client_loop(reflector->client)) - reflector->watch_began;
    bool healthy = reflector->reader.events || lasted >= HEALTHY_WATCH;

    kube_cancel(reflector->call);
    reflector->call = NULL;
    if (healthy) {
        reflector->failures = 0;
        reflector->relists = 0;
        reflector->warned = false;
    }
    return healthy;
}

static void on_watch_data(void *context, struct text *body)
{
    struct reflector *reflector = context;
    struct error cause;
    enum watch_state state = watch_read(&reflector->reader, body, &cause);

    if (state == WATCH_OPEN) {
        timer_start(reflector->timer, reflector->options.silence_limit);
        check_version(reflector);
        return;
    }
    close_watch(reflector);
    if (state == WATCH_LOST)
        relist(reflector, cause.message);
    else
        fail(reflector, cause.message, 0);
}

static void on_watch_end(void *context, const struct http_response *response)
{
    struct reflector *reflector = context;

    reflector->call = NULL;
    if (response->status != 200) {
        if (response->sent && !response->status)
            close_watch(reflector);
        on_refusal(reflector, response);
    } else if (close_watch(reflector)) {
        send_next(reflector);
    } else {
        retry_later(reflector, 0);
    }
}

static void add_parameter(struct text *path, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    text_format(path, "%s=", name);
    url_append_escaped(path, value);
    text_append_char(path, '&');
}

static void send_next(struct reflector *reflector)
{
    struct http_request request = {.method = "GET", .context = reflector};
    struct text path = {0};

    text_append(&path, reflector->collection.bytes);
    /* Not every server sends bookmarks. */
    if (reflector->lag == LAG_UNTIL_VERSION && ++reflector->brief_watches > MAX_BRIEF_WATCHES)
        start_over(reflector);
    if (reflector->listed && reflector->lag != LAG_UNKNOWN) {
        int64_t seconds = reflector->lag == LAG_UNTIL_VERSION
                              ? BRIEF_WATCH_SECONDS
                              : jitter_between(SHORTEST_WATCH_SECONDS, LONGEST_WATCH_SECONDS);

        add_parameter(&path, "resourceVersion", reflector->reader.version.bytes);
        text_format(&path, "watch=true&allowWatchBookmarks=true&timeoutSeconds=%" PRId64, seconds);
        request.on_data = on_watch_data;
        request.on_done = on_watch_end;
        watch_reader_restart(&reflector->reader);
        reflector->watch_began = loop_now(kube_client_loop(reflector->client));
        timer_start(reflector->timer, reflector->options.silence_limit);
    } else {
        add_parameter(&path, "continue", reflector->next_page.bytes);
        text_format(&path, "limit=%d", PAGE_SIZE);
        request.timeout = LIST_TIMEOUT;
        request.on_done = on_page;
    }
    log_debug("GET %s", path.bytes);
    request.path = path.bytes;
    reflector->call = kube_send(reflector->client, &request);
    text_free(&path);
}

static void on_timer(void *context)
{
    struct reflector *reflector = context;

    if (reflector->call)
        close_watch(reflector);
    send_next(reflector);
}

static void write_collection(struct text *path, const struct reflector_options *options)
{
    text_format(path, "/%s/%s/", strchr(options->api_version, '/') ? "apis" : "api",
                options->api_version);
    if (options->namespace) {
        text_append(path, "namespaces/");
        url_append_escaped(path, options->namespace);
        text_append_char(path, '/');
    }
    text_format(path, "%s?", options->plural);
    add_parameter(path, "labelSelector", options->label_selector);
    add_parameter(path, "fieldSelector", options->field_selector);
}

/* Several groups may use one plural. */
static atom name_for_log(const struct reflector_options *options)
{
    const char *slash = strchr(options->api_version, '/');
    struct text name = {0};

    text_append(&name, options->plural);
    if (slash)
        text_format(&name, ".%.*s", (int)(slash - options->api_version), options->api_version);

    atom interned = atom_intern(text_string(&name));

    text_free(&name);
    return interned;
}

struct reflector *reflector_start(struct kube_client *client,
                                  const struct reflector_options *options)
{
    struct reflector *reflector = xmalloc(sizeof(*reflector));

    *reflector = (struct reflector){
        .client = client,
        .options = *options,
        .timer = timer_new(kube_client_loop(client), on_timer, reflector),
        .reader = {.on_object = options->on_object, .context = options->context},
    };
    reflector->options.plural = name_for_log(options);
    if (!options->silence_limit)
        reflector->options.silence_limit = DEFAULT_SILENCE_LIMIT;
    if (!options->probe_interval)
        reflector->options.probe_interval = DEFAULT_PROBE_INTERVAL;
    write_collection(&reflector->collection, options);
    start_over(reflector);
    send_next(reflector);
    return reflector;
}

void reflector_catch_up(struct reflector *reflector)
{
    if (reflector->availability != AVAILABLE)
        return;
    kube_cancel(reflector->call);
    timer_stop(reflector->timer);
    reflector->lag = LAG_UNKNOWN;
    if (!reflector->listed)
        start_over(reflector);
    send_next(reflector);
}

bool reflector_is_behind(const struct reflector *reflector)
{
    return reflector->lag != LAG_NONE;
}

bool reflector_is_served(const struct reflector *reflector)
{
    return reflector->listed;
}

void reflector_destroy(struct reflector *reflector)
{
    if (!reflector)
        return;
    kube_cancel(reflector->call);
    timer_free(reflector->timer);
    watch_reader_free(&reflector->reader);
    atom_release(reflector->options.plural);
    text_free(&reflector->collection);
    text_free(&reflector->next_page);
    free(reflector);
}
