/* budget.h - PodDisruptionBudgets. */
#pragma once

#include "dialect/kinds.h"
#include "model/budget.h"

/* For the table in kinds.h. */
struct object *budget_decode(const struct value *value, const struct decode_options *options,
                             struct error *error);

/* These two take a budget from budget_decode. True of a manifest that no controller has seen. */
bool budget_lacks_status(const struct budget *budget);
/* Does that controller's sum, from how many pods the budget selects and how many of them run. */
void budget_settle(struct budget *budget, int64_t expected, int64_t healthy);
