/* oracle.h - finds, by trying every assignment, a pod or gang that waits although it could run.
 *
 * It is for a cluster at rest, where the leader knows all, nothing is leaving, and every hold but
 * reservations has run out. Of the engine it believes only the events that announce those.
 */
#pragma once

#include "history.h"

bool pod_is_waiting(const struct history *history, const struct record *pod);
/* Ends the program through history_fail if it finds one. */
void oracle_judge_waiting_pods(struct history *history);
