/* plan_output.h - a plan, or one pod's part in it, on standard output.
 * Tables leave out the ends of long lists unless `all` is set. JSON is always whole. */
#pragma once

#include "cli/terminal.h"
#include "offline/summary.h"

void print_plan_tables(const struct plan *plan, bool all);
void print_plan_json(const struct plan *plan);
void print_explanation_json(const struct explanation *explanation);

/* A part of print_plan_tables. */
void print_queue_table(const struct plan *plan, const struct summary *summary,
                       const struct terminal *terminal, bool all);
