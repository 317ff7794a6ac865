#include "serve/tracing/settings.h"
#include "support/test.h"

#define ENDPOINT "OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:1"

enum {
    MAX_VARIABLES = 4
};

/* "off", or where and how traces would go. */
static const char *describe(const char *const *variables, struct arena *arena)
{
    struct trace_settings settings;

    clearenv();
    for (size_t i = 0; i < MAX_VARIABLES && variables[i]; i++)
        putenv(arena_copy(arena, variables[i]));

    bool on = trace_settings_read(&settings, arena);

    clearenv();
    if (!on)
        return "off";
    return arena_format(arena, "%s:%s%s share=%g timeout=%d batch=%zu service=%s %s",
                        settings.http.server.host, settings.http.server.port, settings.path,
                        settings.sampled_share, (int)settings.timeout, settings.batch_spans,
                        settings.resource.items[0].text, settings.headers.items[0]);
}

static void test_the_standard_variables(void **state)
{
    static const struct {
        const char *variables[MAX_VARIABLES];
        const char *wanted;
    } cases[] = {
        {{"OTEL_SERVICE_NAME=x"}, "off"},
        {{"OTEL_EXPORTER_OTLP_ENDPOINT= "}, "off"},
        {{ENDPOINT}, "127.0.0.1:1/v1/traces share=1 timeout=10000 batch=512 service=berth"},
        {{ENDPOINT "/base/\r\n"}, ":1/base/v1/traces "},
        {{ENDPOINT, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=http://127.0.0.1:2"}, ":2 "},
        {{"OTEL_EXPORTER_OTLP_ENDPOINT=127.0.0.1:1"}, "off"},
        {{"OTEL_EXPORTER_OTLP_ENDPOINT=grpc://127.0.0.1:1"}, "off"},
        {{"OTEL_EXPORTER_OTLP_ENDPOINT=http://me:secret@127.0.0.1:1"}, "off"},
        {{ENDPOINT, "OTEL_SDK_DISABLED=TRUE"}, "off"},
        {{ENDPOINT, "OTEL_SDK_DISABLED=false", "OTEL_TRACES_EXPORTER=otlp"}, "share=1"},
        {{ENDPOINT, "OTEL_TRACES_EXPORTER=none"}, "off"},
        {{ENDPOINT, "OTEL_TRACES_EXPORTER=zipkin"}, "off"},
        {{ENDPOINT, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc"}, "off"},
        {{ENDPOINT, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc",
          "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/json"},
         "application/json"},
        {{ENDPOINT, "OTEL_EXPORTER_OTLP_HEADERS=a=1,,", "OTEL_EXPORTER_OTLP_TIMEOUT=7"},
         "timeout=7 batch=512 service=berth a: 1"},
        {{ENDPOINT, "OTEL_EXPORTER_OTLP_HEADERS=a=1%0D%0Ab: 2"}, "off"},
        {{ENDPOINT, "OTEL_EXPORTER_OTLP_HEADERS=a=1%002"}, "off"},
        {{ENDPOINT, "OTEL_EXPORTER_OTLP_HEADERS=a b=1"}, "off"},
        {{ENDPOINT, "OTEL_EXPORTER_OTLP_TIMEOUT=10s"}, "timeout=10000"},
        {{ENDPOINT, "OTEL_EXPORTER_OTLP_CERTIFICATE=no-such-file"}, "off"},
        {{ENDPOINT, "OTEL_EXPORTER_OTLP_CERTIFICATE=LICENSE"}, "off"},
        {{ENDPOINT, "OTEL_RESOURCE_ATTRIBUTES=service.name=x"}, "service=x"},
        {{ENDPOINT, "OTEL_RESOURCE_ATTRIBUTES=service.name=x,oops"}, "service=berth"},
        {{ENDPOINT, "OTEL_TRACES_SAMPLER=parentbased_always_off"}, "off"},
        {{ENDPOINT, "OTEL_TRACES_SAMPLER=jaeger_remote"}, "share=1"},
        {{ENDPOINT, "OTEL_TRACES_SAMPLER=traceidratio", "OTEL_TRACES_SAMPLER_ARG=.25"}, "=0.25"},
        {{ENDPOINT, "OTEL_TRACES_SAMPLER=traceidratio", "OTEL_TRACES_SAMPLER_ARG=nan"}, "share=1"},
        {{ENDPOINT, "OTEL_BSP_MAX_QUEUE_SIZE=9"}, "batch=9"},
        {{ENDPOINT, "OTEL_BSP_MAX_EXPORT_BATCH_SIZE=0"}, "batch=512"},
    };
    struct arena arena = {0};

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const char *found = describe(cases[i].variables, &arena);

        if (!strstr(found, cases[i].wanted))
            fail_msg("row %zu: \"%s\" lacks \"%s\"", i, found, cases[i].wanted);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_standard_variables),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
