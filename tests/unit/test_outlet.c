#include "live/outlet.h"
#include "support/fake_api.h"
#include "support/test.h"

#define POD_PATH "/api/v1/namespaces/team/pods/p"
#define NAMESAKE "{\"message\":\"metadata.uid: field is immutable\"}"

static const struct pod pod = {
    .object = {.namespace = "team", .name = "p", .uid = "u"},
    .scheduler_name = "berth",
};

static void ignore(void *context)
{
    (void)context;
}

static void count_failure(void *failures, const struct event *event)
{
    assert_int_equal(event->type, EVENT_EVICT_FAILED);
    assert_string_equal(event->pod_uid, "u");
    ++*(int *)failures;
}

static struct outlet open_outlet(struct fake_api *api, int *failures)
{
    return (struct outlet){
        .writer = writer_create(api->client, 8, ignore, NULL),
        .apply = count_failure,
        .context = failures,
    };
}

static void run_until_idle(struct fake_api *api, const struct outlet *outlet)
{
    for (int turn = 0; turn < 10000 && !writer_is_idle(outlet->writer); turn++)
        fake_api_run_for(api, 1);
    assert_true(writer_is_idle(outlet->writer));
}

static void test_an_eviction_fails_only_if_the_pod_stays(void **state)
{
    static const struct {
        const char *name;
        int mark, deletion, failures;
    } cases[] = {
        {"gone", 404, 0, 0},
        {"a namesake", 422, 0, 0},
        {"a namesake, after the mark", 200, 409, 0},
        {"the mark is forbidden", 403, 0, 1},
        {"the deletion is forbidden", 409, 403, 1},
        {"evicted", 200, 200, 0},
    };
    size_t next = 0;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        int failures = 0;
        struct outlet outlet = open_outlet(*state, &failures);

        outlet_send(&outlet, &(struct effect){.type = EFFECT_EVICT, .pod = &pod, .message = "why"});
        assert_contains(fake_api_await(*state, next), POD_PATH "/status?");
        fake_api_reply(*state, next++, cases[i].mark, cases[i].mark == 422 ? NAMESAKE : "{}");
        if (cases[i].deletion) {
            assert_contains(fake_api_await(*state, next), POD_PATH "?");
            fake_api_reply(*state, next++, cases[i].deletion, "{}");
        }
        if (cases[i].deletion == 200) {
            assert_contains(fake_api_await(*state, next), "/namespaces/team/events?");
            fake_api_reply(*state, next++, 201, "{}");
        }
        run_until_idle(*state, &outlet);
        writer_destroy(outlet.writer);
        if (failures != cases[i].failures)
            fail_msg("%s: %d failures", cases[i].name, failures);
    }
}

static void test_one_refused_event_does_not_stop_the_other(void **state)
{
    struct outlet outlet = open_outlet(*state, NULL);
    struct incident incident = {INCIDENT_RESERVED, "team", "p", "u", "berth", NULL, "n1", "v", "m"};
    struct text targets = {0};

    outlet_send(&outlet, &(struct effect){.type = EFFECT_INCIDENT, .incident = &incident});
    for (size_t i = 0; i < 2; i++) {
        text_append(&targets, fake_api_await(*state, i));
        fake_api_reply(*state, i, i ? 201 : 403, "{}");
    }
    run_until_idle(*state, &outlet);
    assert_contains(targets.bytes, "/namespaces/team/events?");
    assert_contains(targets.bytes, "/namespaces/default/events?");
    assert_int_equal(writer_counts(outlet.writer, LANE_EVENT).done, 1);
    writer_destroy(outlet.writer);
    text_free(&targets);
}

static void test_admission_does_not_queue_behind_statuses(void **state)
{
    const struct kind *kind = kind_find("scheduling.volcano.sh/v1beta1", "PodGroup");
    struct outlet outlet = open_outlet(*state, NULL);
    struct gang_part part = {.rules = &(struct gang_rules){.needs_admission = true}};
    struct gang_object group = {
        .object = {.family = kind->family, .namespace = "team", .name = "g", .uid = "u"},
        .parts = {&part, 1},
    };
    struct gang_status status = {.minimum = 2, .admitted = true, .message = ""};

    map_put_string(&outlet.kind_of_family, kind->family, (void *)kind);
    outlet_send(&outlet,
                &(struct effect){.type = EFFECT_GANG_STATUS, .gang = &group, .status = &status});
    assert_int_equal(writer_counts(outlet.writer, LANE_BIND).pending, 1);
    assert_contains(fake_api_await(*state, 0), "/v1beta1/namespaces/team/podgroups/g?");
    writer_destroy(outlet.writer);
    map_free(&outlet.kind_of_family);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_API(test_an_eviction_fails_only_if_the_pod_stays),
        WITH_API(test_one_refused_event_does_not_stop_the_other),
        WITH_API(test_admission_does_not_queue_behind_statuses),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
