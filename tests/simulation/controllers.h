/* controllers.h - the rest of the cluster: kubelets, workloads' controllers, the collector of pods
 * on lost nodes, and another scheduler. They follow the server with no lag, and act after a delay.
 */
#pragma once

#include "history.h"

/* Plans the pods, and the group, of a workload that has just been made. */
void controllers_start(struct history *history, int number);
void controllers_create_group(struct history *history, int workload);
/* Plans what follows from a change. A new object's `before` is zeroed. */
void controllers_notice(struct history *history, const struct record *before,
                        const struct record *after);
/* Does nothing unless the pod is on a node and has yet to end. */
void kubelet_end_pod(struct history *history, int pod, enum pod_phase phase);
