/* request.h - what a pod asks of a node, by Kubernetes' arithmetic. */
#pragma once

#include "dialect/kubernetes/decoder.h"
#include "model/shape.h"

/* Fills in the draft's request and both scored requests from a pod's spec and status. */
void read_request(struct decoder *decoder, const struct value *spec, const struct value *status,
                  struct shape *draft);
/* The same, for a pod whose one container requests these amounts. */
void read_plain_request(struct decoder *decoder, const struct value *amounts, struct shape *draft);
/* True for an init container that keeps running beside the others. */
bool init_container_is_sidecar(const struct value *container);
