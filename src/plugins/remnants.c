#include "plugins/remnants.h"

#include <math.h>

/* A gap is offered about this many pods before the cluster is full. */
#define OFFERS 30.0
/* Placement steers pods to the gaps that they fill well: a pod that would waste this many more
 * thousandths than another is 1/e as likely to be the one that comes. */
#define STEERING 20.0

/* Each size rests on smaller ones: a gap either stays as it is, or takes a pod and is smaller. */
static void find_lasting_waste(double *waste, const double *arrivals)
{
    double appeal[WHOLE_DEVICE];
    double all = 0;
    double fitting = 0;

    for (int size = 1; size < WHOLE_DEVICE; size++)
        all += arrivals[size];
    for (int gap = 0; gap < WHOLE_DEVICE; gap++) {
        double likelihood = 0;
        double after = 0;

        for (int size = 1; size <= gap; size++) {
            if (arrivals[size] > 0) {
                likelihood += arrivals[size] * appeal[gap - size];
                after += arrivals[size] * appeal[gap - size] * waste[gap - size];
            }
        }
        fitting += gap ? arrivals[gap] : 0;
        waste[gap] = gap;
        if (likelihood > 0) {
            double stays = pow(1 - fitting / all, OFFERS);

            waste[gap] = stays * gap + (1 - stays) * after / likelihood;
        }
        appeal[gap] = exp(-waste[gap] / STEERING);
    }
    waste[WHOLE_DEVICE] = 0;
}

void remnants_learn(struct lesson *lesson, const double arrivals[WHOLE_DEVICE])
{
    double weight_by_share[WHOLE_DEVICE + 1] = {0};
    double too_large = 0;

    find_lasting_waste(lesson->lasting_waste, arrivals);
    VECTOR_EACH (pod, &lesson->pods)
        weight_by_share[pod->need.share] += pod->weight;
    for (int gap = WHOLE_DEVICE; gap >= 0; gap--) {
        lesson->remnant_costs.by_size[gap] =
            too_large * gap + LASTING_WASTE_WEIGHT * lesson->lasting_waste[gap];
        too_large += weight_by_share[gap];
    }
}
