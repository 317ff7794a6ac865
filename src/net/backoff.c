#include "net/backoff.h"

#include <sys/random.h>

#include "base/random.h"
#include "net/loop.h"

int64_t jitter_between(int64_t lowest, int64_t highest)
{
    static struct random random;

    if (!random.state && getrandom(&random.state, sizeof(random.state), GRND_NONBLOCK) < 0)
        random.state = (uint64_t)wall_clock();
    return random_between(&random, lowest, highest);
}

millis backoff_delay(int failures, millis first, millis longest)
{
    millis delay = first;

    for (int i = 1; i < failures && delay < longest; i++)
        delay *= 2;
    delay = MIN(delay, longest);
    return jitter_between(delay / 2, delay);
}
