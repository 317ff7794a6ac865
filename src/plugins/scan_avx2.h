/* scan_avx2.h - the AVX2 side of scan.h. Only scan.c calls it, after checking the processor. */
#pragma once

#include "plugins/scan.h"

#ifdef __x86_64__
#define HAVE_AVX2_SCANS

void avx2_room(const int64_t *room, int64_t request, struct bitmap *nodes);
void avx2_add(const struct bitmap *nodes, const double *scores, double weight, double *totals);
double avx2_highest(uint64_t word, const double *totals);
uint64_t avx2_equal(const double *totals, double value);
bool avx2_allocation(const struct axes *axes, enum allocation_strategy strategy,
                     const struct bitmap *nodes, double *scores);
bool avx2_balance(const struct axis *first, const struct axis *second, const struct bitmap *nodes,
                  double *scores);
#endif
