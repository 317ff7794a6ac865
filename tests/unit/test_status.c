#include "codec/json.h"
#include "dialect/kubernetes/status.h"
#include "support/test.h"

static void test_an_event_keeps_within_the_servers_limits(void **state)
{
    struct text name = {0};
    struct text note = {0};
    struct text body = {0};
    struct arena arena = {0};
    struct error error;

    (void)state;
    text_format(&name, "%0235d-%017d", 0, 0);
    for (int i = 0; i < 600; i++)
        text_append(&note, "é");
    status_write_notice(&body, &(struct notice){
                                   .type = &NOTICE_FAILED_SCHEDULING,
                                   .pod = {"team", name.bytes, "uid"},
                                   .note = note.bytes,
                                   .controller = "berth",
                                   .host = "host",
                                   .time = 1500,
                                   .serial = UINT64_MAX,
                               });

    const struct value *event = json_parse(&arena, body.bytes, body.length, &error);

    assert_string_equal(value_text_at(event, "metadata.name") + 234, "0.ffffffffffffffff");
    assert_string_equal(value_text_at(event, "note") + 1018, "é...");
    assert_string_equal(value_text_at(event, "eventTime"), "1970-01-01T00:00:01.500000Z");
    assert_string_equal(value_text_at(event, "regarding.name"), name.bytes);
    arena_free(&arena);
    text_free(&name);
    text_free(&note);
    text_free(&body);
}

static void test_a_new_cause_keeps_the_transition_time(void **state)
{
    struct text body = {0};

    (void)state;
    status_write_unscheduled(&body, &(struct pod_reference){"team", "a", "u"}, "Why", "because", 0,
                             NULL);
    assert_string_equal(body.bytes, "{\"metadata\":{\"uid\":\"u\"},\"status\":{\"conditions\":[{"
                                    "\"type\":\"PodScheduled\",\"status\":\"False\","
                                    "\"reason\":\"Why\",\"message\":\"because\"}],"
                                    "\"nominatedNodeName\":null}}");
    text_free(&body);
}

static void test_an_eviction_and_a_failure_name_the_uid(void **state)
{
    const struct pod_reference pod = {"team", "a", "u"};
    struct text body = {0};

    (void)state;
    status_write_deletion(&body, &pod);
    assert_string_equal(body.bytes, "{\"preconditions\":{\"uid\":\"u\"}}");
    text_truncate(&body, 0);
    status_write_failed(&body, &pod, NOTICE_GANG_TIMED_OUT.reason, "late");
    assert_string_equal(body.bytes,
                        "{\"metadata\":{\"uid\":\"u\"},\"status\":{\"phase\":\"Failed\","
                        "\"reason\":\"ResourceReservationTimeout\",\"message\":\"late\"}}");
    text_free(&body);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_event_keeps_within_the_servers_limits),
        cmocka_unit_test(test_a_new_cause_keeps_the_transition_time),
        cmocka_unit_test(test_an_eviction_and_a_failure_name_the_uid),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
