#include "plugins/waste.h"

#include <math.h>

#include "plugins/remnants.h"

#define STARVED_WEIGHT 2.0

/* How the devices alone would serve pods with one need. */
struct supply {
    struct gpu_need need;
    double copies;
    double too_small; /* the remnants that it can't use, summed */
};

double vacancy_free_gpus(const struct vacancy *vacancy)
{
    double free = vacancy->idle_gpus * WHOLE_DEVICE;

    for (size_t i = 0; i < vacancy->remnant_count; i++)
        free += vacancy->remnants[i];
    return free;
}

static struct supply supply_for(const struct vacancy *vacancy, struct gpu_need need)
{
    struct supply supply = {.need = need};
    int parts_of_idle = WHOLE_DEVICE / need.share;
    double parts = vacancy->idle_gpus * parts_of_idle;
    double devices = vacancy->idle_gpus;

    for (size_t i = 0; i < vacancy->remnant_count; i++) {
        int parts_here = vacancy->remnants[i] / need.share;

        parts += parts_here;
        devices += parts_here > 0;
        supply.too_small += parts_here ? 0 : vacancy->remnants[i];
    }
    supply.copies = devices < need.count ? 0 : floor(parts / need.count);
    return supply;
}

static double copies_within(double copies, double room, double each)
{
    return copies * each <= room ? copies : floor(room / each);
}

/* All that is free, if not one such pod fits. Else the remnants that are too small for it, and the
 * GPUs of the copies for which the devices have room but CPU or memory has none. */
static double unusable_by(const struct usual_pod *pod, const struct vacancy *vacancy,
                          const struct supply *supply, double free)
{
    if (!(vacancy->reaches >> pod->reach & 1))
        return free;

    double copies = copies_within(supply->copies, vacancy->cpu, pod->cpu);

    copies = copies_within(copies, vacancy->memory, pod->memory);
    if (copies < 1)
        return free;
    return supply->too_small + (supply->copies - copies) * pod->need.count * pod->need.share;
}

/* The GPUs that a mix of usual pods would leave once CPU or memory ran out. It is squared so that
 * a shortage is spread over nodes, where frugal pods can make up for it. */
static double starved(const struct vacancy *vacancy, const struct lesson *lesson, double free)
{
    double fed = free;

    if (lesson->cpu_per_share > 0)
        fed = MIN(fed, vacancy->cpu / lesson->cpu_per_share);
    if (lesson->memory_per_share > 0)
        fed = MIN(fed, vacancy->memory / lesson->memory_per_share);
    return (free - fed) * (free - fed) / free;
}

double vacancy_waste(const struct vacancy *vacancy, const struct lesson *lesson)
{
    double free = vacancy_free_gpus(vacancy);
    struct supply supply = {.need = {.share = WHOLE_DEVICE}};

    if (free <= 0)
        return 0;

    double waste = STARVED_WEIGHT * starved(vacancy, lesson, free);

    for (size_t i = 0; i < vacancy->remnant_count; i++)
        waste += LASTING_WASTE_WEIGHT * lesson->lasting_waste[vacancy->remnants[i]];
    VECTOR_EACH (pod, &lesson->pods) {
        if (pod->need.share != supply.need.share || pod->need.count != supply.need.count)
            supply = supply_for(vacancy, pod->need);
        waste += pod->weight * unusable_by(pod, vacancy, &supply, free);
    }
    return waste;
}
