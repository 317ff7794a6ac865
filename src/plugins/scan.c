#include "plugins/scan.h"

#include "plugins/scan_avx2.h"

static bool vectors_forbidden;

void scan_allow_vectors(bool allowed)
{
    vectors_forbidden = !allowed;
}

bool scan_uses_vectors(void)
{
#ifdef HAVE_AVX2_SCANS
    return !vectors_forbidden && __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

uint64_t scan_room(const int64_t *room, int64_t request)
{
    uint64_t fitting = 0;

#ifdef HAVE_AVX2_SCANS
    if (scan_uses_vectors())
        return avx2_room(room, request);
#endif
    for (int bit = 0; bit < BITMAP_WORD_BITS; bit++)
        fitting |= (uint64_t)(room[bit] >= request) << bit;
    return fitting;
}

void scan_add(const struct bitmap *nodes, const double *scores, double weight, double *totals)
{
#ifdef HAVE_AVX2_SCANS
    if (scan_uses_vectors()) {
        avx2_add(nodes, scores, weight, totals);
        return;
    }
#endif
    BITMAP_EACH (node, nodes)
        totals[node] += weight * scores[node];
}

int scan_best(const struct bitmap *nodes, const double *totals)
{
    int best = NO_NODE;

#ifdef HAVE_AVX2_SCANS
    if (scan_uses_vectors())
        return avx2_best(nodes, totals);
#endif
    BITMAP_EACH (node, nodes) {
        if (best == NO_NODE || totals[node] > totals[best])
            best = node;
    }
    return best;
}

bool scan_allocation(const struct axes *axes, enum allocation_strategy strategy,
                     const struct bitmap *nodes, double *scores)
{
#ifdef HAVE_AVX2_SCANS
    bool linear = strategy == LEAST_ALLOCATED || strategy == MOST_ALLOCATED;

    return linear && scan_uses_vectors() && avx2_allocation(axes, strategy, nodes, scores);
#else
    (void)axes, (void)strategy, (void)nodes, (void)scores;
    return false;
#endif
}

bool scan_balance(const struct axis *first, const struct axis *second, const struct bitmap *nodes,
                  double *scores)
{
#ifdef HAVE_AVX2_SCANS
    return scan_uses_vectors() && avx2_balance(first, second, nodes, scores);
#else
    (void)first, (void)second, (void)nodes, (void)scores;
    return false;
#endif
}
