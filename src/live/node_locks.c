#include "live/node_locks.h"

#include "base/log.h"
#include "codec/json.h"
#include "codec/time.h"
#include "dialect/volcano/vgpu.h"
#include "live/outlet.h"

enum {
    /* After this many, conflicts are paced by back-offs, and a server's errors are believed. */
    MAX_SETBACKS = 3
};

/* A plugin that is well releases the lock sooner, and then the wait is not worth a write. */
#define QUIET_WAIT SECONDS(1)

struct waiter {
    struct link link;
    struct pod_write *bind; /* owned */
    millis tell_at;         /* NEVER once it has been told */
    bool shows_cause;
};

struct node_lock {
    struct link link;
    struct outlet *outlet;
    struct timer *timer;
    struct list waiters;
    bool busy;    /* a visit or a bind is under way */
    bool changed; /* since the last GET was sent */

    char stamp[TIME_TEXT_SIZE]; /* the value that berth last tried to write */
    char *version;              /* of the node that it tried to write it on */
    char *holder;               /* the UID of the pod that the stamp is for, if it may yet start */
    char *obstacle;             /* the value that was last in the way */
    millis expires;             /* that value's end, by loop_now */
    char node[];
};

/* Reads the node, and then takes or releases its lock if that is due. */
struct visit {
    struct write write;
    struct node_lock *lock;
    enum {
        READING,
        TAKING,
        RELEASING,
    } stage;
    int setbacks;
};

static millis now_of(const struct node_lock *lock)
{
    return loop_now(lock->outlet->locks.loop);
}

static void replace(char **string, const char *text)
{
    free(*string);
    *string = text ? xstrdup(text) : NULL;
}

/* Waiters */

static struct waiter *first_waiter(const struct node_lock *lock)
{
    return LIST_FIRST_ITEM(&lock->waiters, struct waiter, link);
}

/* Hands its bind to the caller. */
static struct pod_write *dismiss(struct node_lock *lock, struct waiter *waiter)
{
    struct pod_write *bind = waiter->bind;

    map_remove_string(&lock->outlet->locks.by_pod, bind->facts.pod.uid);
    list_remove(&lock->waiters, &waiter->link);
    free(waiter);
    return bind;
}

static void tell(const struct node_lock *lock, struct waiter *waiter)
{
    struct pod_facts facts = waiter->bind->facts;
    struct text message = {0};

    text_format(&message,
                "room is kept on %s, waiting for its vGPU device plugin to take up an earlier pod "
                "and release the node's lock (the annotation " VGPU_LOCK_KEY ")",
                lock->node);
    facts.detail = message.bytes;
    waiting_tell(lock->outlet, &facts, "WaitingForNodeLock", NULL, waiter->shows_cause);
    waiter->tell_at = NEVER;
    text_free(&message);
}

/* Locks */

static void set_holder(struct node_lock *lock, const char *uid)
{
    struct map *by_pod = &lock->outlet->locks.by_pod;

    if (lock->holder)
        map_remove_string(by_pod, lock->holder);
    replace(&lock->holder, uid);
    if (uid)
        map_put_string(by_pod, lock->holder, lock);
}

/* It has no waiters. */
static void destroy(struct node_lock *lock)
{
    struct node_locks *locks = &lock->outlet->locks;

    set_holder(lock, NULL);
    map_remove_string(&locks->by_node, lock->node);
    list_remove(&locks->all, &lock->link);
    timer_free(lock->timer);
    free(lock->version);
    free(lock->obstacle);
    free(lock);
}

/* Tells those that are due, and sets the timer for the next or for the lock's end. */
static void keep_time(struct node_lock *lock)
{
    millis now = now_of(lock);
    millis next = lock->busy ? NEVER : lock->expires;

    LIST_EACH (waiter, &lock->waiters, struct waiter, link) {
        if (waiter->tell_at <= now)
            tell(lock, waiter);
        next = MIN(next, waiter->tell_at);
    }
    if (next != NEVER)
        timer_start(lock->timer, MAX(next - now, 0));
}

/* Visits */

static void build(struct write *write, struct write_request *request)
{
    const struct visit *visit = (struct visit *)write;
    struct node_lock *lock = visit->lock;

    text_append(&request->path, "/api/v1/nodes/");
    url_append_escaped(&request->path, lock->node);
    if (visit->stage == READING) {
        request->method = WRITE_GET;
        lock->changed = false;
        return;
    }
    /* This takes annotations too, and gives berth no power over a node's taints. */
    text_append(&request->path, "/status");
    request->method = WRITE_MERGE_PATCH;
    vgpu_write_lock(&request->body, lock->version, visit->stage == TAKING ? lock->stamp : NULL);
}

/* A time that can't be read, or lies ahead, counts from when berth first saw it. */
static bool has_expired(struct node_lock *lock, const char *value)
{
    millis taken;

    if (!string_equal(value, lock->obstacle)) {
        millis age = time_parse(value, &taken) ? MAX(wall_clock() - taken, 0) : 0;

        replace(&lock->obstacle, value);
        lock->expires = now_of(lock) + VGPU_LOCK_LIFE - age;
    }
    return now_of(lock) >= lock->expires;
}

static enum write_verdict wait_for_release(struct node_lock *lock)
{
    if (lock->changed)
        return WRITE_CONTINUE;
    lock->busy = false;
    keep_time(lock);
    return WRITE_DONE;
}

/* The value is NULL if the node is not locked. */
static enum write_verdict choose_stage(struct visit *visit, const char *version, const char *value)
{
    struct node_lock *lock = visit->lock;
    bool is_own = *lock->stamp && string_equal(value, lock->stamp);

    if (!is_own)
        set_holder(lock, NULL);
    if (!is_own && !lock->waiters.count) {
        destroy(lock);
        return WRITE_DONE;
    }
    if (value && (!is_own || lock->holder)) {
        if (!has_expired(lock, value))
            return wait_for_release(lock);
        log_warning("the lock of node %s has expired: is its vGPU device plugin running?",
                    lock->node);
    }
    set_holder(lock, NULL);
    visit->stage = lock->waiters.count ? TAKING : RELEASING;
    /* A patch of this same version may yet land, and must then be known for berth's own. */
    if (visit->stage == TAKING && !string_equal(version, lock->version))
        time_format_micro(wall_clock(), lock->stamp);
    replace(&lock->version, version);
    return WRITE_CONTINUE;
}

static enum write_verdict judge_node(struct visit *visit, const struct text *body)
{
    struct arena scratch = {0};
    struct error error;
    const struct value *node = json_parse(&scratch, text_string(body), body->length, &error);
    const char *version = value_text_at(node, "metadata.resourceVersion");
    const char *value = value_text_at(node, "metadata.annotations." VGPU_LOCK_KEY);
    enum write_verdict verdict = version ? choose_stage(visit, version, value) : WRITE_RETRY;

    arena_free(&scratch);
    return verdict;
}

/* Sends the first bind, which keeps the lock busy. With none left, the lock must be given back. */
static enum write_verdict use_lock(struct node_lock *lock)
{
    if (!lock->waiters.count)
        return WRITE_CONTINUE;

    struct pod_write *bind = dismiss(lock, first_waiter(lock));

    set_holder(lock, bind->facts.pod.uid);
    writer_submit(lock->outlet->writer, &bind->write);
    return WRITE_DONE;
}

static enum write_verdict give_up(struct node_lock *lock, const struct http_response *response)
{
    struct error cause;
    struct error message;

    kube_explain(response, &cause);
    error_set(&message, "can't lock node %s: %s", lock->node, cause.message);
    LIST_EACH (waiter, &lock->waiters, struct waiter, link)
        bind_give_up(dismiss(lock, waiter), message.message);
    destroy(lock);
    return response->status == 404 ? WRITE_MOOT : WRITE_FAILED;
}

static enum write_verdict judge(struct write *write, const struct http_response *response)
{
    struct visit *visit = (struct visit *)write;
    int stage = visit->stage;
    int status = response->status;

    visit->stage = READING; /* which also shows whether a patch with no answer has landed */
    if (kube_succeeded(response) && stage == READING)
        return judge_node(visit, response->body);
    if (kube_succeeded(response))
        return stage == TAKING ? use_lock(visit->lock) : WRITE_CONTINUE;
    visit->setbacks += status == 409 || status == 500;
    if (status == 409)
        return visit->setbacks <= MAX_SETBACKS ? WRITE_CONTINUE : WRITE_RETRY;
    if (kube_is_transient(response) && (status != 500 || visit->setbacks <= MAX_SETBACKS))
        return WRITE_RETRY;
    return give_up(visit->lock, response);
}

static void look(struct node_lock *lock)
{
    static const struct write_type type = {LANE_BIND, "lock a node", build, judge};

    lock->changed = true;
    if (lock->busy)
        return;

    struct visit *visit = xmalloc(sizeof(*visit));

    *visit = (struct visit){.write = {.type = &type}, .lock = lock};
    lock->busy = true;
    writer_submit(lock->outlet->writer, &visit->write);
}

static void on_timer(void *context)
{
    struct node_lock *lock = context;

    if (!lock->busy && now_of(lock) >= lock->expires)
        look(lock);
    keep_time(lock);
}

static struct node_lock *create(struct outlet *outlet, const char *node)
{
    size_t size = strlen(node) + 1;
    struct node_lock *lock = xcalloc(1, sizeof(*lock) + size);

    memcpy(lock->node, node, size);
    lock->outlet = outlet;
    lock->timer = timer_new(outlet->locks.loop, on_timer, lock);
    list_append(&outlet->locks.all, &lock->link);
    map_put_string(&outlet->locks.by_node, lock->node, lock);
    look(lock);
    return lock;
}

void node_locks_enqueue(struct outlet *outlet, struct pod_write *bind, bool shows_cause)
{
    struct node_lock *lock = map_get_string(&outlet->locks.by_node, bind->facts.detail);
    struct waiter *waiter = xmalloc(sizeof(*waiter));

    if (!lock)
        lock = create(outlet, bind->facts.detail);
    *waiter = (struct waiter){
        .bind = bind, .tell_at = now_of(lock) + QUIET_WAIT, .shows_cause = shows_cause};
    list_append(&lock->waiters, &waiter->link);
    map_put_string(&outlet->locks.by_pod, bind->facts.pod.uid, lock);
    keep_time(lock);
}

void node_locks_settle(struct outlet *outlet, const char *node, bool landed)
{
    struct node_lock *lock = map_get_string(&outlet->locks.by_node, node);

    if (!landed)
        set_holder(lock, NULL);
    lock->busy = false;
    look(lock);
}

void node_locks_see_node(struct outlet *outlet, const char *node)
{
    struct node_lock *lock = map_get_string(&outlet->locks.by_node, node);

    if (lock)
        look(lock);
}

void node_locks_see_pod(struct outlet *outlet, const char *uid, bool has_ended)
{
    struct node_lock *lock = map_get_string(&outlet->locks.by_pod, uid);

    if (!lock)
        return;
    if (has_ended && string_equal(uid, lock->holder)) {
        set_holder(lock, NULL);
        look(lock);
    }
    LIST_EACH (waiter, &lock->waiters, struct waiter, link) {
        if (string_equal(uid, waiter->bind->facts.pod.uid))
            bind_give_up(dismiss(lock, waiter), "it ended or was bound while it waited for a lock");
    }
}

void node_locks_drop_waiters(struct node_locks *locks)
{
    LIST_EACH (lock, &locks->all, struct node_lock, link) {
        LIST_EACH (waiter, &lock->waiters, struct waiter, link)
            free(dismiss(lock, waiter));
    }
}

void node_locks_clear(struct node_locks *locks)
{
    node_locks_drop_waiters(locks);
    LIST_EACH (lock, &locks->all, struct node_lock, link)
        destroy(lock);
    map_free(&locks->by_node);
    map_free(&locks->by_pod);
}
