/* protobuf_writer.h - protobuf's wire format, written field by field onto the end of a text.
 * The writer owns nothing. The text must not be cut while a message is open. */
#pragma once

#include "base/text.h"

enum {
    PROTOBUF_MAX_DEPTH = 8
};

struct protobuf_writer {
    struct text *out;
    /* The writer's own state; start with zeros. */
    size_t starts[PROTOBUF_MAX_DEPTH];
    size_t depth;
};

/* These two go around the fields of a nested message. */
void protobuf_begin(struct protobuf_writer *writer, int field);
void protobuf_end(struct protobuf_writer *writer);

void protobuf_varint(struct protobuf_writer *writer, int field, uint64_t number);
void protobuf_fixed64(struct protobuf_writer *writer, int field, uint64_t number);
void protobuf_bytes(struct protobuf_writer *writer, int field, const void *bytes, size_t length);
