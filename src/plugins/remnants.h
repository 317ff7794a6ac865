/* remnants.h - what becomes of the part of a device that its pods leave free. */
#pragma once

#include "plugins/demand.h"

#define LASTING_WASTE_WEIGHT 2.0

/* Fills in the lesson's lasting waste and remnant costs. `arrivals` counts the pods that took a
 * part of a device, by its size, and the lesson's pods must be filled in. */
void remnants_learn(struct lesson *lesson, const double arrivals[WHOLE_DEVICE]);
