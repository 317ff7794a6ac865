/* quantity.h - Kubernetes quantities such as "1500m", "12Gi" and "1e3", read exactly. */
#pragma once

#include "base/text.h"
#include "model/resources.h"

/* Thousandths of a unit, rounded away from zero as the API server rounds them. The size is capped
 * at INT64_MAX units, so any sum of the quantities in one object fits: add first, convert last. */
typedef __int128 quantity;

enum {
    QUANTITY_TEXT_SIZE = 32
};

bool quantity_parse(const char *text, quantity *out);
/* In the model's unit for the resource (resources.h), rounded up and held within 0 to INT64_MAX. */
int64_t quantity_to_amount(quantity value, atom resource);

/* Both write an amount in the model's unit, and return the buffer. Exactly: "1500m", "12Gi". */
const char *amount_format(atom resource, int64_t amount, char buffer[static QUANTITY_TEXT_SIZE]);
/* Short, for tables, with at most one decimal above one unit: "250m", "1.5", "11.7Gi". */
const char *amount_format_rounded(atom resource, int64_t amount,
                                  char buffer[static QUANTITY_TEXT_SIZE]);
/* Appends "cpu 1500m, memory 12Gi", leaving out the count of pods. */
void resources_describe(struct text *out, const struct resources *resources);
