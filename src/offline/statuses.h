/* statuses.h - plays the controllers that keep the statuses of budgets and quotas. */
#pragma once

#include "offline/manifests.h"

/* Fills in, from the roster's pods, each status that the input leaves out. */
void statuses_work_out(struct manifests *manifests);
