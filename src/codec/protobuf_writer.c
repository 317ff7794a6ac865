#include "codec/protobuf_writer.h"

#include <assert.h>
#include <endian.h>
#include <string.h>

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_SIZED = 2,
};

enum {
    LONGEST_VARINT = 10
};

static size_t encode_varint(uint64_t number, unsigned char bytes[static LONGEST_VARINT])
{
    size_t length = 0;

    for (; number >= 0x80; number >>= 7)
        bytes[length++] = (unsigned char)(number | 0x80);
    bytes[length] = (unsigned char)number;
    return length + 1;
}

static void append_varint(struct text *out, uint64_t number)
{
    unsigned char bytes[LONGEST_VARINT];

    text_append_bytes(out, bytes, encode_varint(number, bytes));
}

static void append_tag(struct text *out, int field, enum wire_type type)
{
    append_varint(out, (uint64_t)field << 3 | type);
}

void protobuf_begin(struct protobuf_writer *writer, int field)
{
    assert(writer->depth < PROTOBUF_MAX_DEPTH);
    append_tag(writer->out, field, WIRE_SIZED);
    writer->starts[writer->depth++] = writer->out->length;
}

/* The length goes before the message, which moves up to make room. */
void protobuf_end(struct protobuf_writer *writer)
{
    assert(writer->depth > 0);

    struct text *out = writer->out;
    size_t start = writer->starts[--writer->depth];
    size_t length = out->length - start;
    unsigned char prefix[LONGEST_VARINT];
    size_t prefix_length = encode_varint(length, prefix);

    text_append_bytes(out, prefix, prefix_length);
    memmove(out->bytes + start + prefix_length, out->bytes + start, length);
    memcpy(out->bytes + start, prefix, prefix_length);
}

void protobuf_varint(struct protobuf_writer *writer, int field, uint64_t number)
{
    append_tag(writer->out, field, WIRE_VARINT);
    append_varint(writer->out, number);
}

void protobuf_fixed64(struct protobuf_writer *writer, int field, uint64_t number)
{
    uint64_t little_endian = htole64(number);

    append_tag(writer->out, field, WIRE_FIXED64);
    text_append_bytes(writer->out, &little_endian, sizeof(little_endian));
}

void protobuf_bytes(struct protobuf_writer *writer, int field, const void *bytes, size_t length)
{
    append_tag(writer->out, field, WIRE_SIZED);
    append_varint(writer->out, length);
    text_append_bytes(writer->out, bytes, length);
}
