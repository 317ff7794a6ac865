/* verdicts.h - what every filter and score says of every node for one pod, for `explain`.
 * It asks the plugins afresh, node by node, and uses no cache. */
#pragma once

#include "engine/placer.h"
#include "model/view.h"

/* Fills in out->nodes from the arena. */
void verdicts_collect(struct placer *placer, const struct request *request, struct arena *arena,
                      struct explanation *out);
