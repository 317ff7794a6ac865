/* amounts.h - resources as the tables show them. */
#pragma once

#include "cli/terminal.h"
#include "model/resources.h"

/* Appends "4 cpu, 16Gi memory, 1 nvidia.com/gpu", or "nothing". */
void append_request(const struct terminal *terminal, struct text *out,
                    const struct resources *request);
