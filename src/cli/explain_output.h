/* explain_output.h - one pod's explanation on standard output. */
#pragma once

#include "model/explanation.h"

/* Leaves out the ends of long lists unless `all` is set. */
void print_explanation_tables(const struct explanation *explanation, bool all);
