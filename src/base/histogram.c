#include "base/histogram.h"

const double histogram_bounds[HISTOGRAM_BOUNDS] = {
    0.0001, 0.00025, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1,  0.25,  0.5,   1,
    2.5,    5,       10,    30,     60,    120,  300,   900,  3600, 14400, 86400,
};

void histogram_add(struct histogram *histogram, nanos duration)
{
    double seconds = (double)MAX(duration, 0) / 1e9;
    size_t bucket = 0;

    while (bucket < HISTOGRAM_BOUNDS && seconds > histogram_bounds[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->seconds += seconds;
}
