/* settings.h - what the standard OTEL_* variables ask of tracing. */
#pragma once

#include "net/http.h"
#include "serve/tracing/otlp.h"

/* All of it lives in the arena that it was read into. */
struct trace_settings {
    struct http_settings http;
    const char *path;
    const char *certificate; /* PEM, as is the key; both or neither are NULL */
    const char *key;
    SLICE(const char *) headers; /* "Name: value", ended by NULL */
    enum otlp_encoding encoding;
    millis timeout;
    struct attributes resource;
    double sampled_share;
    millis delay; /* before a batch that is not full leaves */
    size_t batch_spans;
    size_t queue_spans;
};

/* False if tracing is off. As the standard asks, a bad value only draws a warning: then its default
 * applies or, if it bears on where traces go, tracing is off. */
bool trace_settings_read(struct trace_settings *settings, struct arena *arena);
