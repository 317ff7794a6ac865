/* statuses.h - plays the controller that keeps the status of disruption budgets. */
#pragma once

#include "offline/manifests.h"

/* Fills in, from the roster's pods, each status that the input leaves out. */
void statuses_work_out(struct manifests *manifests);
