#include "net/loop.h"

#include <event2/event.h>
#include <signal.h>
#include <time.h>

#include "base/log.h"
#include "base/vector.h"

struct timer {
    struct event *event;
    loop_callback callback;
    void *context;
};

struct loop {
    struct event_base *base;
    millis epoch_offset;
    VECTOR(struct timer *) signals;
};

static millis read_clock(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return SECONDS(time.tv_sec) + time.tv_nsec / 1000000;
}

millis wall_clock(void)
{
    return read_clock(CLOCK_REALTIME);
}

millis loop_now(const struct loop *loop)
{
    return loop->epoch_offset + read_clock(CLOCK_BOOTTIME);
}

nanos steady_nanos(void)
{
    struct timespec now;

    clock_gettime(CLOCK_BOOTTIME, &now);
    return SECONDS(now.tv_sec) * NANOS_PER_MILLI + now.tv_nsec;
}

nanos loop_nanos(const struct loop *loop)
{
    return loop->epoch_offset * NANOS_PER_MILLI + steady_nanos();
}

static void *or_abort(void *created)
{
    if (!created) {
        log_error("the event loop is out of memory or file descriptors");
        abort();
    }
    return created;
}

struct loop *loop_create(void)
{
    struct loop *loop = xcalloc(1, sizeof(*loop));

    (void)signal(SIGPIPE, SIG_IGN);
    loop->base = or_abort(event_base_new());
    loop->epoch_offset = wall_clock() - read_clock(CLOCK_BOOTTIME);
    return loop;
}

void loop_destroy(struct loop *loop)
{
    if (!loop)
        return;
    VECTOR_EACH (handler, &loop->signals)
        timer_free(*handler);
    vector_free(&loop->signals);
    event_base_free(loop->base);
    free(loop);
}

void loop_run(struct loop *loop)
{
    event_base_loop(loop->base, EVLOOP_NO_EXIT_ON_EMPTY);
}

void loop_stop(struct loop *loop)
{
    event_base_loopbreak(loop->base);
}

struct event_base *loop_base(const struct loop *loop)
{
    return loop->base;
}

static void fire(evutil_socket_t source, short what, void *context)
{
    struct timer *timer = context;

    (void)source;
    (void)what;
    timer->callback(timer->context);
}

static struct timer *callback_new(struct loop *loop, int source, short what, loop_callback callback,
                                  void *context)
{
    struct timer *timer = xmalloc(sizeof(*timer));

    timer->event = or_abort(event_new(loop->base, source, what, fire, timer));
    timer->callback = callback;
    timer->context = context;
    return timer;
}

void loop_on_signal(struct loop *loop, int signal_number, loop_callback callback, void *context)
{
    struct timer *handler =
        callback_new(loop, signal_number, EV_SIGNAL | EV_PERSIST, callback, context);

    event_add(handler->event, NULL);
    vector_push(&loop->signals, handler);
}

struct timer *timer_new(struct loop *loop, loop_callback callback, void *context)
{
    return callback_new(loop, -1, 0, callback, context);
}

void timer_free(struct timer *timer)
{
    if (!timer)
        return;
    event_free(timer->event);
    free(timer);
}

void timer_start(struct timer *timer, millis delay)
{
    millis wait = MIN(MAX(delay, 0), SECONDS(INT32_MAX));
    struct timeval time = {.tv_sec = wait / 1000, .tv_usec = wait % 1000 * 1000};

    event_add(timer->event, &time);
}

void timer_defer(struct timer *timer)
{
    event_active(timer->event, EV_TIMEOUT, 0);
}

void timer_stop(struct timer *timer)
{
    event_del(timer->event);
}
