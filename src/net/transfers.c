#include "net/transfers.h"

#include <event2/event.h>

#include "base/alloc.h"

enum {
    /* libcurl's default follows the number of transfers, which would close a burst's connections
     * in every lull. */
    MAX_KEPT_CONNECTIONS = 1024
};

struct transfers {
    struct loop *loop;
    CURLM *multi;
    struct timer *timer;
    loop_callback progressed;
    void *context;
};

static void act(struct transfers *transfers, curl_socket_t socket, int readiness)
{
    int running;

    curl_multi_socket_action(transfers->multi, socket, readiness, &running);
    transfers->progressed(transfers->context);
}

static void on_timeout(void *context)
{
    act(context, CURL_SOCKET_TIMEOUT, 0);
}

static void on_ready(evutil_socket_t socket, short what, void *context)
{
    act(context, socket,
        (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static int watch_socket(CURL *easy, curl_socket_t socket, int what, void *context, void *previous)
{
    struct transfers *transfers = context;

    (void)easy;
    if (previous)
        event_free(previous);
    if (what == CURL_POLL_REMOVE)
        return 0;

    int wanted = (what & CURL_POLL_IN ? EV_READ : 0) | (what & CURL_POLL_OUT ? EV_WRITE : 0);
    struct event *event = event_new(loop_base(transfers->loop), socket,
                                    (short)(wanted | EV_PERSIST), on_ready, transfers);

    event_add(event, NULL);
    curl_multi_assign(transfers->multi, socket, event);
    return 0;
}

static int set_timeout(CURLM *multi, long delay, void *context)
{
    struct transfers *transfers = context;

    (void)multi;
    if (delay < 0)
        timer_stop(transfers->timer);
    else
        timer_start(transfers->timer, delay);
    return 0;
}

struct transfers *transfers_create(struct loop *loop, loop_callback progressed, void *context)
{
    struct transfers *transfers = xmalloc(sizeof(*transfers));

    curl_global_init(CURL_GLOBAL_DEFAULT);
    *transfers = (struct transfers){
        .loop = loop,
        .multi = curl_multi_init(),
        .timer = timer_new(loop, on_timeout, transfers),
        .progressed = progressed,
        .context = context,
    };
    curl_multi_setopt(transfers->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(transfers->multi, CURLMOPT_SOCKETDATA, transfers);
    curl_multi_setopt(transfers->multi, CURLMOPT_TIMERFUNCTION, set_timeout);
    curl_multi_setopt(transfers->multi, CURLMOPT_TIMERDATA, transfers);
    curl_multi_setopt(transfers->multi, CURLMOPT_MAXCONNECTS, (long)MAX_KEPT_CONNECTIONS);
    return transfers;
}

void transfers_destroy(struct transfers *transfers)
{
    curl_multi_cleanup(transfers->multi);
    timer_free(transfers->timer);
    free(transfers);
    curl_global_cleanup();
}

CURLM *transfers_multi(const struct transfers *transfers)
{
    return transfers->multi;
}
