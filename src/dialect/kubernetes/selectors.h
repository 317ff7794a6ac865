/* selectors.h - label selectors and node selectors, read as decoder.h describes. */
#pragma once

#include "dialect/kubernetes/decoder.h"

struct selector read_selector(struct decoder *decoder, struct arena *arena,
                              const struct value *value);
/* A bare mapping of labels, as a Service has. */
struct selector read_plain_selector(struct decoder *decoder, struct arena *arena,
                                    const struct value *value);
/* Adds a requirement that tests for the label's value. */
void selector_require(struct selector *selector, struct arena *arena, struct label label,
                      enum selector_operator test);
struct node_term read_node_term(struct decoder *decoder, struct arena *arena,
                                const struct value *value);
struct node_selector read_node_selector(struct decoder *decoder, struct arena *arena,
                                        const struct value *value);
/* For matchLabelKeys and its kin: for each listed key that is among the labels, adds a requirement
 * that tests for the label's value. A selector that is not present stays so. */
void merge_label_keys(struct decoder *decoder, struct arena *arena, const struct value *keys,
                      enum selector_operator test, const struct labels *labels,
                      struct selector *selector);
