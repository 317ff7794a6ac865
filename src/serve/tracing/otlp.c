/* otlp.c - each field is named for both encodings at once. The numbers and names are those of
 * opentelemetry/proto/trace/v1/trace.proto. */
#include "serve/tracing/otlp.h"

#include <assert.h>
#include <endian.h>
#include <inttypes.h>
#include <stdio.h>

#include "codec/json_writer.h"
#include "codec/protobuf_writer.h"

enum {
    SPAN_KIND_INTERNAL = 1,
    STATUS_CODE_ERROR = 2,
    MAX_ID_WORDS = 2,
    DIGITS_IN_A_WORD = 16,
};

struct encoder {
    bool as_json;
    struct json_writer json;
    struct protobuf_writer protobuf;
};

static struct encoder encoder_for(struct text *out, enum otlp_encoding encoding)
{
    return (struct encoder){encoding == OTLP_JSON, {.out = out}, {.out = out}};
}

/* The name is NULL for an item of a list. */
static void begin(struct encoder *encoder, int field, const char *name)
{
    if (encoder->as_json)
        json_begin_object(&encoder->json, name);
    else
        protobuf_begin(&encoder->protobuf, field);
}

static void end(struct encoder *encoder)
{
    if (encoder->as_json)
        json_end_object(&encoder->json);
    else
        protobuf_end(&encoder->protobuf);
}

static void begin_list(struct encoder *encoder, const char *name)
{
    if (encoder->as_json)
        json_begin_array(&encoder->json, name);
}

static void end_list(struct encoder *encoder)
{
    if (encoder->as_json)
        json_end_array(&encoder->json);
}

/* A collector refuses a whole batch for one invalid byte. */
static void put_string(struct encoder *encoder, int field, const char *name, const char *string)
{
    struct text plain = {0};

    text_append_plain(&plain, string);
    if (encoder->as_json)
        json_string(&encoder->json, name, text_string(&plain));
    else
        protobuf_bytes(&encoder->protobuf, field, text_string(&plain), plain.length);
    text_free(&plain);
}

static void put_uint32(struct encoder *encoder, int field, const char *name, uint32_t number)
{
    if (encoder->as_json)
        json_integer(&encoder->json, name, number);
    else
        protobuf_varint(&encoder->protobuf, field, number);
}

/* JSON has 64-bit numbers as strings. */
static void put_digits(struct encoder *encoder, const char *name, int64_t number)
{
    char digits[sizeof("-9223372036854775808")];

    snprintf(digits, sizeof(digits), "%" PRId64, number);
    json_string(&encoder->json, name, digits);
}

static void put_int64(struct encoder *encoder, int field, const char *name, int64_t number)
{
    if (encoder->as_json)
        put_digits(encoder, name, number);
    else
        protobuf_varint(&encoder->protobuf, field, (uint64_t)number);
}

static void put_time(struct encoder *encoder, int field, const char *name, nanos time)
{
    if (encoder->as_json)
        put_digits(encoder, name, time);
    else
        protobuf_fixed64(&encoder->protobuf, field, (uint64_t)time);
}

/* OTLP's JSON has these in hexadecimal, where protobuf's own would have base64. */
static void put_id(struct encoder *encoder, int field, const char *name, const uint64_t *words,
                   size_t count)
{
    char digits[MAX_ID_WORDS * DIGITS_IN_A_WORD + 1];
    uint64_t bytes[MAX_ID_WORDS];

    assert(count <= MAX_ID_WORDS);
    if (encoder->as_json) {
        for (size_t i = 0; i < count; i++)
            snprintf(digits + i * DIGITS_IN_A_WORD, DIGITS_IN_A_WORD + 1, "%016" PRIx64, words[i]);
        json_string(&encoder->json, name, digits);
        return;
    }
    for (size_t i = 0; i < count; i++)
        bytes[i] = htobe64(words[i]);
    protobuf_bytes(&encoder->protobuf, field, bytes, count * sizeof(*bytes));
}

static void put_attributes(struct encoder *encoder, int field, const struct attribute *items,
                           size_t count)
{
    begin_list(encoder, "attributes");
    for (size_t i = 0; i < count; i++) {
        if (!items[i].key)
            continue;
        begin(encoder, field, NULL);
        put_string(encoder, 1, "key", items[i].key);
        begin(encoder, 2, "value");
        if (items[i].text)
            put_string(encoder, 1, "stringValue", items[i].text);
        else
            put_int64(encoder, 3, "intValue", items[i].number);
        end(encoder);
        end(encoder);
    }
    end_list(encoder);
}

static void put_events(struct encoder *encoder, const struct span *span)
{
    begin_list(encoder, "events");
    VECTOR_EACH (event, &span->events) {
        begin(encoder, 11, NULL);
        put_time(encoder, 1, "timeUnixNano", event->time);
        put_string(encoder, 2, "name", event->name);
        put_attributes(encoder, 3, event->attributes, ARRAY_LEN(event->attributes));
        end(encoder);
    }
    end_list(encoder);
    if (span->dropped_events)
        put_uint32(encoder, 12, "droppedEventsCount", span->dropped_events);
}

void otlp_append_span(struct text *spans, enum otlp_encoding encoding, const struct span *span)
{
    struct encoder encoder = encoder_for(spans, encoding);

    if (encoder.as_json && spans->length)
        text_append_char(spans, ',');
    begin(&encoder, 2, NULL);
    put_id(&encoder, 1, "traceId", span->trace_id, ARRAY_LEN(span->trace_id));
    put_id(&encoder, 2, "spanId", &span->id, 1);
    if (span->parent)
        put_id(&encoder, 4, "parentSpanId", &span->parent, 1);
    put_string(&encoder, 5, "name", span->name);
    put_uint32(&encoder, 6, "kind", SPAN_KIND_INTERNAL);
    put_time(&encoder, 7, "startTimeUnixNano", span->began);
    put_time(&encoder, 8, "endTimeUnixNano", span->ended);
    put_attributes(&encoder, 9, span->attributes.items, span->attributes.count);
    put_events(&encoder, span);
    if (span->failure) {
        begin(&encoder, 15, "status");
        put_string(&encoder, 2, "message", span->failure);
        put_uint32(&encoder, 3, "code", STATUS_CODE_ERROR);
        end(&encoder);
    }
    end(&encoder);
}

static void put_scope_spans(struct encoder *encoder, struct text *out, const struct text *spans)
{
    begin_list(encoder, "scopeSpans");
    begin(encoder, 2, NULL);
    begin(encoder, 1, "scope");
    put_string(encoder, 1, "name", "berth");
    put_string(encoder, 2, "version", BERTH_VERSION);
    end(encoder);
    begin_list(encoder, "spans");
    text_append_bytes(out, text_string(spans), spans->length);
    end_list(encoder);
    end(encoder);
    end_list(encoder);
}

void otlp_write_request(struct text *out, enum otlp_encoding encoding,
                        const struct attributes *resource, const struct text *spans)
{
    struct encoder encoder = encoder_for(out, encoding);

    if (encoder.as_json)
        json_begin_object(&encoder.json, NULL);
    begin_list(&encoder, "resourceSpans");
    begin(&encoder, 1, NULL);
    begin(&encoder, 1, "resource");
    put_attributes(&encoder, 1, resource->items, resource->count);
    end(&encoder);
    put_scope_spans(&encoder, out, spans);
    end(&encoder);
    end_list(&encoder);
    if (encoder.as_json)
        json_end_object(&encoder.json);
}
