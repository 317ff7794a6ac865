#include "plugins/scan.h"

#include <math.h>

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

void scan_room(const int64_t *room, int64_t request, struct bitmap *nodes)
{
#ifdef HAVE_AVX2_SCANS
    if (scan_uses_vectors()) {
        avx2_room(room, request, nodes);
        return;
    }
#endif
    for (size_t index = 0; index < nodes->word_count; index++) {
        uint64_t fitting = 0;

        for (size_t bit = 0; nodes->words[index] && bit < BITMAP_WORD_BITS; bit++)
            fitting |= (uint64_t)(room[index * BITMAP_WORD_BITS + bit] >= request) << bit;
        nodes->words[index] &= fitting;
    }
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

double scan_highest(uint64_t word, const double *totals)
{
    double highest = -INFINITY;

#ifdef HAVE_AVX2_SCANS
    if (word && scan_uses_vectors())
        return avx2_highest(word, totals);
#endif
    for (; word; word &= word - 1)
        highest = MAX(highest, totals[__builtin_ctzll(word)]);
    return highest;
}

static uint64_t find_equal(const double *totals, double value)
{
    uint64_t equal = 0;

#ifdef HAVE_AVX2_SCANS
    if (scan_uses_vectors())
        return avx2_equal(totals, value);
#endif
    for (int bit = 0; bit < BITMAP_WORD_BITS; bit++)
        equal |= (uint64_t)(totals[bit] == value) << bit;
    return equal;
}

int scan_first_with(const struct bitmap *nodes, size_t word, const double *totals, double total)
{
    size_t first = word * BITMAP_WORD_BITS;

    return (int)first + __builtin_ctzll(nodes->words[word] & find_equal(totals + first, total));
}

int scan_best(const struct bitmap *nodes, const double *totals)
{
    double highest = -INFINITY;
    size_t best_word = 0;

    for (size_t index = 0; index < nodes->word_count; index++) {
        double here = scan_highest(nodes->words[index], totals + index * BITMAP_WORD_BITS);

        if (here > highest) {
            highest = here;
            best_word = index;
        }
    }
    return highest == -INFINITY ? NO_NODE : scan_first_with(nodes, best_word, totals, highest);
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
