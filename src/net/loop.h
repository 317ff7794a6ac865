/* loop.h - the event loop, with its clock, timers and signals. One thread only.
 *
 * libevent stays inside net/, because its `struct event` is not the model's. Everything created on
 * a loop must be destroyed before it.
 */
#pragma once

#include "base/util.h"

struct loop;
struct timer;
struct event_base;

typedef void (*loop_callback)(void *context);

/* Also makes the process ignore SIGPIPE. */
struct loop *loop_create(void);
/* Accepts NULL. */
void loop_destroy(struct loop *loop);
/* Runs callbacks until one calls loop_stop. */
void loop_run(struct loop *loop);
void loop_stop(struct loop *loop);
/* Calls back, from the loop, each time that the signal arrives. */
void loop_on_signal(struct loop *loop, int signal_number, loop_callback callback, void *context);
/* For the other files of net/. */
struct event_base *loop_base(const struct loop *loop);

/* Time since the epoch that never steps: the wall clock at the loop's creation, plus time passed,
 * even while the machine was suspended. */
millis loop_now(const struct loop *loop);
/* The same, for measurements. */
nanos loop_nanos(const struct loop *loop);
/* Its origin is unknown, so only differences mean anything. */
nanos steady_nanos(void);
/* The system's clock, for times that others write or read. */
millis wall_clock(void);

struct timer *timer_new(struct loop *loop, loop_callback callback, void *context);
/* Accepts NULL. */
void timer_free(struct timer *timer);
/* Fires once, in place of any time set before. With no delay, it fires after the loop has next
 * polled, so a timer that keeps restarting itself doesn't starve the sockets. */
void timer_start(struct timer *timer, millis delay);
/* Fires once the callbacks that are ready now have run, however often it is asked. */
void timer_defer(struct timer *timer);
void timer_stop(struct timer *timer);
