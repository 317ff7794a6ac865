#include "kube/throttle.h"

#include "kube/client.h"
#include "net/backoff.h"

enum {
    SMALLEST_WINDOW = 2,
    /* One tenant's broken webhook gives 500s too, so it takes a run of them to blame the server. */
    INTERNAL_ERRORS_IN_AN_OUTAGE = 8,
};

#define GROWTH_INTERVAL 500
#define FIRST_PAUSE 250
#define LONGEST_PAUSE SECONDS(8)

void throttle_init(struct throttle *throttle, size_t cap)
{
    *throttle = (struct throttle){.cap = cap, .window = cap};
}

struct throttle_ticket throttle_ticket(const struct throttle *throttle)
{
    return (struct throttle_ticket){throttle->good_answers, throttle->slowdowns};
}

static void observe_health(struct throttle *throttle, millis now)
{
    throttle->good_answers++;
    throttle->outages = 0;
    throttle->failures = 0;
    if (throttle->window < throttle->cap && now >= throttle->next_growth) {
        throttle->window = MIN(2 * throttle->window, throttle->cap);
        throttle->next_growth = now + GROWTH_INTERVAL;
    }
}

static void slow_down(struct throttle *throttle, size_t window, millis pause, millis now)
{
    throttle->slowdowns++;
    throttle->window = MIN(MAX(window, SMALLEST_WINDOW), throttle->cap);
    throttle->paused_until = MAX(throttle->paused_until, now + pause);
    throttle->next_growth = throttle->paused_until + GROWTH_INTERVAL;
}

bool throttle_observe(struct throttle *throttle, struct throttle_ticket ticket,
                      const struct http_response *response, millis now)
{
    if (!kube_is_transient(response)) {
        observe_health(throttle, now);
        return false;
    }

    bool others_succeed = throttle->good_answers != ticket.good_answers;
    /* Requests that were out together fail together, and that counts once. */
    bool is_news = throttle->slowdowns == ticket.slowdowns;

    throttle->failures++;
    if (response->status == 500 && throttle->failures < INTERNAL_ERRORS_IN_AN_OUTAGE)
        return false;
    if (is_news && others_succeed) {
        slow_down(throttle, throttle->window / 2, 0, now);
    } else if (is_news) {
        slow_down(throttle, 0, backoff_delay(++throttle->outages, FIRST_PAUSE, LONGEST_PAUSE), now);
    }
    if (response->status == 429)
        throttle->paused_until = MAX(throttle->paused_until, now + response->retry_after);
    return !others_succeed || response->status == 429;
}
