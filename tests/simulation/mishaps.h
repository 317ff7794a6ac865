/* mishaps.h - what users, machines and the network do to a cluster and to berth. */
#pragma once

#include "history.h"

/* One at random, of those that the history's climate allows. */
void cause_a_mishap(struct history *history);
/* May plan one for the next second, when berth is in the middle of something. */
void invite_a_mishap(struct history *history);
/* Removes every pod and group at once. */
void delete_everything(struct history *history);
