/* The loop never runs, so nothing is sent, and spans are counted as they are queued. */
#include "serve/tracing/tracer.h"
#include "support/sim.h"

struct rig {
    struct sim *sim;
    struct loop *loop;
    struct tracer *tracer;
    const struct witness *witness;
};

static struct rig rig_start(struct sim *sim)
{
    struct rig rig = {sim, .loop = loop_create()};

    clearenv();
    assert_null(tracer_create(rig.loop, sim->engine));
    setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:1", 1);
    rig.tracer = tracer_create(rig.loop, sim->engine);
    rig.witness = tracer_witness(rig.tracer);
    sim_node(sim, "n1", "cpu: 2");
    return rig;
}

static void rig_end(const struct rig *rig)
{
    tracer_destroy(rig->tracer);
    loop_destroy(rig->loop);
}

static void step(const struct rig *rig)
{
    struct effects effects = {0};
    nanos began = loop_nanos(rig->loop);

    engine_step(rig->sim->engine, rig->sim->now, STEP_UNLIMITED, &effects);
    rig->witness->on_step(rig->witness->context, &effects, began, loop_nanos(rig->loop));
    effects_free(&effects);
}

static void confirm_bind(const struct rig *rig, const char *pod)
{
    struct event event = {EVENT_BIND_DONE, .pod_uid = sim_get_pod(rig->sim, pod)->object.uid};

    rig->witness->on_event(rig->witness->context, &event);
    sim_send(rig->sim, event);
}

static void test_a_pod_that_a_relist_leaves_out_ends_its_trace(void **state)
{
    struct rig rig = rig_start(*state);

    sim_pod(rig.sim, "gone", "cpu: 9");
    sim_pod(rig.sim, "stays", "cpu: 9");
    step(&rig);
    sim_delete(rig.sim, "Pod", "gone");
    step(&rig);
    assert_int_equal(tracer_counts(rig.tracer).queued, 0);

    rig.witness->on_event(rig.witness->context, &(struct event){.type = EVENT_LIST_END});
    step(&rig);
    assert_int_equal(tracer_counts(rig.tracer).queued, 2); /* its wait, and the root */
    rig_end(&rig);
}

static void test_a_gangs_root_ends_with_its_last_bind_or_the_term(void **state)
{
    static const char *const members[] = {"a", "b"};
    struct rig rig = rig_start(*state);

    for (size_t i = 0; i < ARRAY_LEN(members); i++)
        sim_pod(rig.sim, members[i], "cpu: 1", .labels = "berth.dev/gang: g",
                .annotations = "berth.dev/min-members: '2'");
    sim_pod(rig.sim, "waits", "cpu: 9");
    step(&rig);
    confirm_bind(&rig, "a");
    step(&rig);
    assert_int_equal(tracer_counts(rig.tracer).queued, 3); /* wait, place and bind */

    rig.witness->on_reset(rig.witness->context);
    assert_int_equal(tracer_counts(rig.tracer).queued, 3 + 3 + 1);
    rig_end(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_a_pod_that_a_relist_leaves_out_ends_its_trace),
        SIM_TEST(test_a_gangs_root_ends_with_its_last_bind_or_the_term),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
