#include "kube/lease.h"

#include "base/log.h"
#include "codec/json.h"
#include "net/backoff.h"

#define WARNING_INTERVAL SECONDS(10)

struct lease {
    struct kube_client *client;
    struct lease_options options;
    struct arena strings;
    const char *collection;
    const char *path;
    struct lease_annotations annotations;

    struct arena seen;
    const struct value *object; /* as last seen; NULL if there was none */
    millis taken_until;         /* by a rival */

    struct kube_call *call;
    millis asked_at;
    bool failing;
    bool refused;
    bool conflicted; /* its last write did, and no newer version has been seen */
    bool hurried;    /* a write has been asked for since the last one left */
    millis next_warning;
    struct timer *next_try;
    struct reflector *watch; /* while a rival leads, to hear of a release at once */

    bool announced;
    enum lease_role role;
    millis deadline; /* 0 unless it leads */
    struct timer *expiry;
    loop_callback on_released; /* set once it has been told to stop */
    void *released_context;
};

static void read_lease(struct lease *lease);

static millis now_of(const struct lease *lease)
{
    return loop_now(kube_client_loop(lease->client));
}

static bool names_me(const struct lease *lease)
{
    return string_equal(lease_record_of(lease->object).holder, lease->options.identity);
}

static void set_role(struct lease *lease, enum lease_role role, millis deadline)
{
    const struct lease_options *options = &lease->options;
    bool changed = !lease->announced || lease->role != role;

    lease->role = role;
    lease->deadline = deadline;
    lease->announced = true;
    if (deadline)
        timer_start(lease->expiry, deadline - now_of(lease));
    else
        timer_stop(lease->expiry);
    if (options->on_deadline)
        options->on_deadline(options->context);
    if (changed)
        options->on_change(options->context, role);
}

static void lose(struct lease *lease, enum lease_role role, const char *cause)
{
    log_warning("no longer leading: the Lease %s/%s %s", lease->options.namespace,
                lease->options.name, cause);
    set_role(lease, role, 0);
}

/* After a pause, anything may run before the timer does, so every way in checks. */
static void check_deadline(struct lease *lease)
{
    if (lease->deadline && now_of(lease) >= lease->deadline)
        lose(lease, LEASE_LAPSED, "was not renewed in time");
}

static void on_expiry(void *context)
{
    struct lease *lease = context;

    check_deadline(lease);
    if (lease->deadline)
        timer_start(lease->expiry, lease->deadline - now_of(lease));
}

/* Takes note of the Lease as it now is: NULL if there is none. */
static void observe(struct lease *lease, const struct value *object)
{
    const struct lease_options *options = &lease->options;
    struct lease_record old = lease_record_of(lease->object);
    struct lease_record new = lease_record_of(object);
    bool rival = new.holder && !string_equal(new.holder, options->identity);

    if (string_equal(old.version, new.version))
        return;
    lease->conflicted = false;
    lease->refused = false;
    if (rival && !string_equal(old.holder, new.holder))
        log_info("standing by: %s holds the Lease %s/%s", new.holder, options->namespace,
                 options->name);
    /* The holder of a deleted Lease doesn't know yet, so its term stands. */
    if (object)
        lease->taken_until = rival ? now_of(lease) + new.duration : 0;
    else if (old.holder && !names_me(lease))
        lease->taken_until = now_of(lease) + old.duration;
    arena_reset(&lease->seen);
    lease->object = value_copy(&lease->seen, object);
    if (lease->role != LEASE_STANDING_BY && !names_me(lease) && !lease->on_released)
        lose(lease, LEASE_STANDING_BY, object ? "was taken away" : "was deleted");
}

static bool observe_answer(struct lease *lease, const struct http_response *response)
{
    struct arena scratch = {0};
    struct error error;
    const struct value *object =
        kube_succeeded(response)
            ? json_parse(&scratch, text_string(response->body), response->body->length, &error)
            : NULL;
    bool whole = lease_record_of(object).version != NULL;

    if (whole)
        observe(lease, object);
    arena_free(&scratch);
    return whole;
}

/* Ends an attempt that won nothing. */
static void try_later(struct lease *lease, millis at_least)
{
    millis period = lease->options.times.retry_period;
    millis rest_of_term = lease->taken_until - now_of(lease);
    millis wait = lease->deadline ? period / 2 : jitter_between(period, period + period / 5);

    if (lease->on_released) {
        lease->on_released(lease->released_context);
        return;
    }
    timer_start(lease->next_try, MAX(rest_of_term > 0 ? MIN(wait, rest_of_term) : wait, at_least));
    if (!lease->announced)
        set_role(lease, LEASE_STANDING_BY, 0);
}

static void fail(struct lease *lease, const char *verb, const struct http_response *response)
{
    struct error cause;
    bool warn = now_of(lease) >= lease->next_warning;

    kube_explain(response, &cause);
    if (warn)
        lease->next_warning = now_of(lease) + WARNING_INTERVAL;
    log_write(warn ? LOG_LEVEL_WARNING : LOG_LEVEL_DEBUG, "can't %s the Lease %s/%s%s: %s", verb,
              lease->options.namespace, lease->options.name,
              kube_is_transient(response)
                  ? ""
                  : ", which berth needs in order to schedule unless --leader-elect=false",
              cause.message);
    lease->failing = true;
    lease->refused = !kube_is_transient(response);
    try_later(lease, lease->deadline ? 0 : response->retry_after);
}

static void ask(struct lease *lease, struct http_request request)
{
    request.timeout = lease->options.times.renew_deadline / 2;
    request.new_connection = lease->failing;
    request.context = lease;
    lease->failing = false;
    lease->asked_at = now_of(lease);
    lease->call = kube_send(lease->client, &request);
}

static void on_written(void *context, const struct http_response *response)
{
    struct lease *lease = context;
    const struct lease_options *options = &lease->options;
    millis deadline = lease->asked_at + options->times.renew_deadline;
    bool outdated = response->status == 409 || (response->status == 404 && lease->object);

    lease->call = NULL;
    check_deadline(lease);
    if (outdated && !lease->conflicted) {
        lease->conflicted = true;
        read_lease(lease);
    } else if (!observe_answer(lease, response)) {
        lease->conflicted = false;
        fail(lease, "write", response);
    } else if (!names_me(lease) || now_of(lease) >= deadline) {
        try_later(lease, 0);
    } else {
        if (!lease->deadline)
            log_info("leading: %s holds the Lease %s/%s", options->identity, options->namespace,
                     options->name);
        reflector_destroy(lease->watch);
        lease->watch = NULL;
        timer_start(lease->next_try,
                    lease->hurried ? 0
                                   : lease->asked_at + options->times.retry_period - now_of(lease));
        set_role(lease, LEASE_LEADING, deadline);
    }
}

/* It names the version last seen, so it fails if anyone has written since. */
static void write_lease(struct lease *lease)
{
    static const char *const headers[] = {"Content-Type: application/json", NULL};
    const struct lease_update update = {
        .previous = lease->object,
        .name = lease->options.name,
        .identity = lease->options.identity,
        .duration = lease->options.times.duration,
        .annotations = &lease->annotations,
        .releasing = lease->on_released != NULL,
    };
    struct text body = {0};

    lease->hurried = false;
    lease_update_write(&body, &update);
    ask(lease, (struct http_request){
                   .method = lease->object ? "PUT" : "POST",
                   .path = lease->object ? lease->path : lease->collection,
                   .headers = headers,
                   .body = body.bytes,
                   .on_done = on_written,
               });
    text_free(&body);
}

static void ignore(void *context)
{
    (void)context;
}

/* A watch may lag behind a read, so it only prompts one. */
static void on_watched(void *context, const struct value *object, bool deleted)
{
    struct lease *lease = context;

    if (!deleted && !lease_record_of(object).holder && !lease->call)
        timer_start(lease->next_try, 0);
}

static void watch_for_release(struct lease *lease)
{
    struct reflector_options options = {
        .namespace = lease->options.namespace,
        .optional = true,
        .on_list_begin = ignore,
        .on_object = on_watched,
        .on_list_end = ignore,
        .context = lease,
    };

    if (!lease->watch)
        lease->watch = lease_watch_all(lease->client, options);
}

static void on_read(void *context, const struct http_response *response)
{
    struct lease *lease = context;

    lease->call = NULL;
    check_deadline(lease);
    if (response->status == 404) {
        observe(lease, NULL);
    } else if (!observe_answer(lease, response)) {
        fail(lease, "read", response);
        return;
    }
    if (lease->on_released ? names_me(lease) : lease->asked_at >= lease->taken_until) {
        write_lease(lease);
        return;
    }
    if (!lease->on_released)
        watch_for_release(lease);
    try_later(lease, 0);
}

static void read_lease(struct lease *lease)
{
    ask(lease, (struct http_request){.method = "GET", .path = lease->path, .on_done = on_read});
}

static void try_now(void *context)
{
    struct lease *lease = context;

    check_deadline(lease);
    if (lease->deadline)
        write_lease(lease);
    else
        read_lease(lease);
}

struct lease *lease_start(struct kube_client *client, const struct lease_options *options)
{
    struct lease *lease = xmalloc(sizeof(*lease));
    struct text path = {0};

    *lease = (struct lease){
        .client = client,
        .options = *options,
        .next_try = timer_new(kube_client_loop(client), try_now, lease),
        .expiry = timer_new(kube_client_loop(client), on_expiry, lease),
    };
    lease->options.namespace = arena_copy(&lease->strings, options->namespace);
    lease->options.name = arena_copy(&lease->strings, options->name);
    lease->options.identity = arena_copy(&lease->strings, options->identity);
    text_append(&path, "/apis/" LEASE_API_VERSION "/namespaces/");
    url_append_escaped(&path, options->namespace);
    text_append(&path, "/leases");
    lease->collection = arena_copy(&lease->strings, path.bytes);
    text_append_char(&path, '/');
    url_append_escaped(&path, options->name);
    lease->path = arena_copy(&lease->strings, path.bytes);
    text_free(&path);
    timer_start(lease->next_try, 0);
    return lease;
}

void lease_annotate(struct lease *lease, const char *key, const char *value)
{
    lease_annotations_set(&lease->annotations, key, value);
}

void lease_renew_soon(struct lease *lease)
{
    lease->hurried = true;
    if (lease->deadline && !lease->call && !lease->failing)
        timer_start(lease->next_try, 0);
}

millis lease_deadline(const struct lease *lease)
{
    return lease->deadline;
}

bool lease_is_refused(const struct lease *lease)
{
    return lease->refused;
}

static void stop_competing(struct lease *lease)
{
    kube_cancel(lease->call);
    lease->call = NULL;
    reflector_destroy(lease->watch);
    lease->watch = NULL;
    lease->deadline = 0;
    timer_stop(lease->expiry);
    timer_free(lease->next_try);
}

void lease_release(struct lease *lease, loop_callback on_released, void *context)
{
    /* A request that is cancelled here may have won it. */
    bool may_hold = names_me(lease) || (lease->call && lease->asked_at >= lease->taken_until);

    stop_competing(lease);
    lease->on_released = on_released;
    lease->released_context = context;
    lease->next_try = timer_new(kube_client_loop(lease->client), on_released, context);
    if (may_hold)
        read_lease(lease);
    else
        timer_start(lease->next_try, 0);
}

void lease_destroy(struct lease *lease)
{
    if (!lease)
        return;
    stop_competing(lease);
    timer_free(lease->expiry);
    lease_annotations_free(&lease->annotations);
    arena_free(&lease->seen);
    arena_free(&lease->strings);
    free(lease);
}
