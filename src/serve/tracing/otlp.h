/* otlp.h - spans as OpenTelemetry's ExportTraceServiceRequest, in protobuf or JSON.
 * A span borrows all that it points to. Its strings need not be valid UTF-8. */
#pragma once

#include "base/text.h"
#include "base/vector.h"

enum otlp_encoding {
    OTLP_PROTOBUF,
    OTLP_JSON,
};

struct attribute {
    const char *key; /* NULL for one that is left out */
    const char *text;
    int64_t number; /* if there is no text */
};

struct attributes {
    struct attribute *items;
    size_t count;
};

struct span_event {
    nanos time;
    const char *name;
    struct attribute attributes[2];
};

struct span {
    uint64_t trace_id[2];
    uint64_t id;
    uint64_t parent; /* 0 for a root */
    const char *name;
    nanos began;
    nanos ended;
    struct attributes attributes;
    SLICE(const struct span_event) events;
    uint32_t dropped_events;
    const char *failure; /* NULL unless it failed */
};

/* `spans` starts empty, and means nothing but to otlp_write_request. */
void otlp_append_span(struct text *spans, enum otlp_encoding encoding, const struct span *span);
void otlp_write_request(struct text *out, enum otlp_encoding encoding,
                        const struct attributes *resource, const struct text *spans);
