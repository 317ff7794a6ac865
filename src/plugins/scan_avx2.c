/* AVX2 has no 64-bit division, so the scores are worked in doubles. That is exact: for amounts
 * below 2^46, 100 times one is below 2^53, and then the floor of a rounded quotient is the integer
 * quotient. */
#include "plugins/scan_avx2.h"

#ifdef HAVE_AVX2_SCANS
#include <immintrin.h>
#include <math.h>

#define AVX2 __attribute__((target("avx2")))

enum {
    LANES = SCAN_LANES,
    EXACT_BITS = 46
};

AVX2 static inline __m256i load_integers(const int64_t *from)
{
    return _mm256_loadu_si256((const __m256i *)from);
}

/* Plants integers below 2^52 in the mantissa of 2^52. Notes their bits in *seen for all_exact. */
AVX2 static inline __m256d load_amounts(const int64_t *from, __m256i *seen)
{
    __m256d two_to_52 = _mm256_set1_pd(0x1p52);
    __m256i integers = load_integers(from);

    *seen = _mm256_or_si256(*seen, integers);
    return _mm256_or_pd(_mm256_castsi256_pd(integers), two_to_52) - two_to_52;
}

AVX2 static inline bool all_exact(__m256i seen)
{
    __m256i excess = _mm256_srli_epi64(seen, EXACT_BITS);

    return _mm256_testz_si256(excess, excess);
}

/* All ones in each lane whose bit, counted from `offset`, is set in the word. */
AVX2 static inline __m256d lane_mask(uint64_t word, int offset)
{
    __m256i lane_bits = _mm256_setr_epi64x(1, 2, 4, 8);
    __m256i bits = _mm256_and_si256(_mm256_set1_epi64x((int64_t)(word >> offset)), lane_bits);

    return _mm256_castsi256_pd(_mm256_cmpeq_epi64(bits, lane_bits));
}

AVX2 static inline __m256d is_positive(__m256d amounts)
{
    return _mm256_cmp_pd(amounts, _mm256_setzero_pd(), _CMP_GT_OQ);
}

AVX2 static inline uint64_t lacking_in_word(const int64_t *room, __m256i wanted)
{
    uint64_t lacking = 0;

#pragma GCC unroll 16
    for (int bit = 0; bit < BITMAP_WORD_BITS; bit += LANES) {
        __m256i is_short = _mm256_cmpgt_epi64(wanted, load_integers(room + bit));

        lacking |= (uint64_t)_mm256_movemask_pd(_mm256_castsi256_pd(is_short)) << bit;
    }
    return lacking;
}

AVX2 void avx2_room(const int64_t *room, int64_t request, struct bitmap *nodes)
{
    __m256i wanted = _mm256_set1_epi64x(request);

    for (size_t index = 0; index < nodes->word_count; index++) {
        if (nodes->words[index])
            nodes->words[index] &= ~lacking_in_word(room + index * BITMAP_WORD_BITS, wanted);
    }
}

AVX2 void avx2_add(const struct bitmap *nodes, const double *scores, double weight, double *totals)
{
    __m256d weights = _mm256_set1_pd(weight);

    for (size_t index = 0; index < nodes->word_count; index++) {
        uint64_t word = nodes->words[index];

        if (!word)
            continue;
#pragma GCC unroll 16
        for (int bit = 0; bit < BITMAP_WORD_BITS; bit += LANES) {
            size_t node = index * BITMAP_WORD_BITS + (size_t)bit;
            __m256d added = weights * _mm256_loadu_pd(scores + node);

            if (word != UINT64_MAX)
                added = _mm256_and_pd(added, lane_mask(word, bit));
            _mm256_storeu_pd(totals + node, _mm256_loadu_pd(totals + node) + added);
        }
    }
}

AVX2 double avx2_highest(uint64_t word, const double *totals)
{
    __m256d lowest = _mm256_set1_pd(-INFINITY);
    __m256d chains[] = {lowest, lowest}; /* two, so that neither waits for the other */

#pragma GCC unroll 16
    for (int bit = 0; bit < BITMAP_WORD_BITS; bit += LANES) {
        __m256d lanes = _mm256_loadu_pd(totals + bit);

        if (word != UINT64_MAX)
            lanes = _mm256_blendv_pd(lowest, lanes, lane_mask(word, bit));
        chains[bit / LANES % 2] = _mm256_max_pd(chains[bit / LANES % 2], lanes);
    }

    __m256d highest = _mm256_max_pd(chains[0], chains[1]);
    __m128d pair = _mm_max_pd(_mm256_castpd256_pd128(highest), _mm256_extractf128_pd(highest, 1));

    return MAX(pair[0], pair[1]);
}

AVX2 uint64_t avx2_equal(const double *totals, double value)
{
    __m256d wanted = _mm256_set1_pd(value);
    uint64_t equal = 0;

#pragma GCC unroll 16
    for (int bit = 0; bit < BITMAP_WORD_BITS; bit += LANES) {
        __m256d same = _mm256_cmp_pd(_mm256_loadu_pd(totals + bit), wanted, _CMP_EQ_OQ);

        equal |= (uint64_t)_mm256_movemask_pd(same) << bit;
    }
    return equal;
}

/* One past the last of the nodes in that word. */
static inline size_t end_of_word(const struct bitmap *nodes, size_t index)
{
    uint64_t word = nodes->words[index];

    return word ? (index + 1) * BITMAP_WORD_BITS - (size_t)__builtin_clzll(word) : 0;
}

AVX2 static inline __m256d percent_lanes(const struct axis *axis, bool prefer_free, size_t node,
                                         __m256d *has_some, __m256i *seen)
{
    __m256d allocatable = load_amounts(axis->allocatable + node, seen);
    __m256d wanted = load_amounts(axis->used + node, seen) + (double)axis->request;
    __m256d part = _mm256_min_pd(wanted, allocatable);

    if (prefer_free)
        part = allocatable - part;
    *has_some = is_positive(allocatable);
    return _mm256_floor_pd(part * 100.0 / _mm256_max_pd(allocatable, _mm256_set1_pd(1)));
}

AVX2 static inline __m256d mean_lanes(const struct axes *axes, bool prefer_free, size_t node,
                                      __m256i *seen)
{
    __m256d sum = _mm256_setzero_pd();
    __m256d weights = _mm256_setzero_pd();

    for (size_t i = 0; i < axes->count; i++) {
        __m256d weight = _mm256_set1_pd((double)axes->items[i].weight);
        __m256d has_some;

        sum += percent_lanes(&axes->items[i], prefer_free, node, &has_some, seen) * weight;
        weights += _mm256_and_pd(weight, has_some);
    }
    return _mm256_floor_pd(sum / _mm256_max_pd(weights, _mm256_set1_pd(1)));
}

/* The usual case, of two resources with one weight, needs no division for its mean. */
AVX2 static inline __m256d mean_of_two_lanes(const struct axis *pair, bool prefer_free, size_t node,
                                             __m256i *seen)
{
    __m256d has_first;
    __m256d has_second;
    __m256d sum = percent_lanes(&pair[0], prefer_free, node, &has_first, seen) +
                  percent_lanes(&pair[1], prefer_free, node, &has_second, seen);

    return _mm256_floor_pd(sum * _mm256_blendv_pd(_mm256_set1_pd(1), _mm256_set1_pd(0.5),
                                                  _mm256_and_pd(has_first, has_second)));
}

AVX2 bool avx2_allocation(const struct axes *axes, enum allocation_strategy strategy,
                          const struct bitmap *nodes, double *scores)
{
    bool prefer_free = strategy == LEAST_ALLOCATED;
    struct axis pair[2] = {0};
    __m256i seen = _mm256_setzero_si256();

    for (size_t i = 0; i < axes->count; i++)
        seen = _mm256_or_si256(seen, _mm256_set1_epi64x(axes->items[i].request));
    if (axes->count == ARRAY_LEN(pair))
        memcpy(pair, axes->items, sizeof(pair));

    bool even_pair = pair[0].weight && pair[0].weight == pair[1].weight;

    for (size_t index = 0; index < nodes->word_count; index++) {
        size_t node = index * BITMAP_WORD_BITS;
        size_t end = end_of_word(nodes, index);

        for (; even_pair && node < end; node += LANES)
            _mm256_storeu_pd(scores + node, mean_of_two_lanes(pair, prefer_free, node, &seen));
        for (; node < end; node += LANES)
            _mm256_storeu_pd(scores + node, mean_lanes(axes, prefer_free, node, &seen));
    }
    return all_exact(seen);
}

/* Also clears the lanes of *counted where the node has none of the resource. */
AVX2 static inline __m256d fraction_lanes(const struct axis *axis, size_t node, __m256d *counted,
                                          __m256i *seen)
{
    __m256d one = _mm256_set1_pd(1);
    __m256d allocatable = load_amounts(axis->allocatable + node, seen);
    __m256d wanted = load_amounts(axis->used + node, seen) + (double)axis->request;

    *counted = _mm256_and_pd(*counted, is_positive(allocatable));
    return _mm256_min_pd(wanted / _mm256_max_pd(allocatable, one), one);
}

AVX2 bool avx2_balance(const struct axis *first, const struct axis *second,
                       const struct bitmap *nodes, double *scores)
{
    __m256i seen = _mm256_set1_epi64x(first->request | second->request);
    __m256d sign = _mm256_set1_pd(-0.0);
    __m256d every_lane = _mm256_castsi256_pd(_mm256_set1_epi64x(-1));
    struct axis axes[] = {*first, *second};

    for (size_t index = 0; index < nodes->word_count; index++) {
        size_t end = end_of_word(nodes, index);

        for (size_t node = index * BITMAP_WORD_BITS; node < end; node += LANES) {
            __m256d counted = every_lane;
            __m256d a = fraction_lanes(&axes[0], node, &counted, &seen);
            __m256d b = fraction_lanes(&axes[1], node, &counted, &seen);
            __m256d deviation = _mm256_and_pd(_mm256_andnot_pd(sign, (a - b) * 0.5), counted);

            _mm256_storeu_pd(scores + node, _mm256_floor_pd((1.0 - deviation) * 100.0));
        }
    }
    return all_exact(seen);
}
#endif
