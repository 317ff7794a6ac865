/* throttle.h - how many writes the API server should have at once, judged from its answers.
 *
 * The window starts at the cap. Overload halves it; an outage shrinks it to almost nothing and
 * pauses all writes, for longer each time. It then doubles at most twice a second, so that a server
 * that has just restarted can find its feet. It does no I/O and reads no clock.
 */
#pragma once

#include "net/http.h"

struct throttle {
    size_t cap;
    size_t window;
    millis paused_until;
    millis next_growth;
    int outages;  /* since the last good answer */
    int failures; /* likewise */
    uint64_t good_answers;
    uint64_t slowdowns;
};

/* How things stood when a request was sent. */
struct throttle_ticket {
    uint64_t good_answers;
    uint64_t slowdowns;
};

void throttle_init(struct throttle *throttle, size_t cap);
struct throttle_ticket throttle_ticket(const struct throttle *throttle);
/* True if the answer was a failure of the server as a whole, rather than of this one request. */
bool throttle_observe(struct throttle *throttle, struct throttle_ticket ticket,
                      const struct http_response *response, millis now);
