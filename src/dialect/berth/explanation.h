/* explanation.h - an explanation as JSON, which `explain` prints and a running berth serves.
 * Its names are a promise: add, but never rename. */
#pragma once

#include "codec/json_writer.h"
#include "model/explanation.h"

void explanation_write(struct json_writer *json, const struct explanation *explanation);
/* The result borrows the tree's strings. A word that this version doesn't know is no error. */
bool explanation_read(const struct value *root, struct arena *arena, struct explanation *out,
                      struct error *error);

/* An item of the array that the writer is in. */
void eviction_write(struct json_writer *json, const struct eviction_view *eviction);
/* An object with each amount as a quantity: {"cpu": "1500m"}. */
void quantities_write(struct json_writer *json, const char *key, const struct resources *resources);
