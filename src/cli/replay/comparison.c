#include "cli/replay/comparison.h"

millis comparison_end(const struct comparison *comparison)
{
    millis end = 0;

    VECTOR_EACH (report, &comparison->reports)
        end = MAX(end, report->last.at);
    return end;
}

millis comparison_busy_end(const struct comparison *comparison)
{
    millis end = comparison_end(comparison);
    millis busy_end = 0;

    VECTOR_EACH (report, &comparison->reports)
        busy_end = MAX(busy_end, report->busy_end);
    return busy_end && busy_end < end / 3 ? busy_end : end;
}

struct names comparison_queues(const struct comparison *comparison)
{
    struct names names = {0};
    size_t kept = 0;

    VECTOR_EACH (report, &comparison->reports) {
        VECTOR_EACH (queue, &report->by_queue)
            vector_push(&names, queue->name);
    }
    vector_sort(&names, compare_strings);
    VECTOR_EACH (name, &names) {
        if (!kept || !string_equal(*name, names.items[kept - 1]))
            names.items[kept++] = *name;
    }
    names.count = kept;
    return names;
}

millis round_step(millis span, size_t most)
{
    static const int seconds[] = {1,   2,   5,    10,   15,   30,    60,    120,  300,
                                  600, 900, 1800, 3600, 7200, 10800, 21600, 43200};
    static const int multiples[] = {1, 2, 5};
    millis least = (span + (millis)most - 1) / (millis)most;

    for (size_t i = 0; i < ARRAY_LEN(seconds); i++) {
        if (SECONDS(seconds[i]) >= least)
            return SECONDS(seconds[i]);
    }
    for (millis days = SECONDS(86400);; days = saturating_multiply(days, 10)) {
        for (size_t i = 0; i < ARRAY_LEN(multiples); i++) {
            if (saturating_multiply(days, multiples[i]) >= least)
                return saturating_multiply(days, multiples[i]);
        }
    }
}

void bounds_extend(struct bounds *bounds, millis end, size_t most)
{
    if (!bounds->count)
        vector_push(bounds, 0);

    millis at = bounds->items[bounds->count - 1];
    millis step = round_step(end - at, most);

    while (at < end) {
        at = MIN(saturating_add(at, step), end);
        vector_push(bounds, at);
    }
}
