/* Pods on parts of GPUs: which device they get, and how holds and evictions treat devices. */
#include "support/gangs.h"

#define PART(memory) "volcano.sh/vgpu-number: 1, volcano.sh/vgpu-memory: " #memory

static void add_node(struct sim *sim, int devices)
{
    const char *list = "";

    for (int device = 0; device < devices; device++)
        list = sim_format(sim, "%sGPU-%d,10,1000,NVIDIA-T4,true,hami-core:", list, device);
    sim_apply(sim,
              "apiVersion: v1\nkind: Node\n"
              "metadata: {name: n0, annotations: {volcano.sh/node-vgpu-register: '%s'}}\n"
              "status: {allocatable: {pods: 110, volcano.sh/vgpu-number: 99}}\n",
              list);
}

static void add_resident(struct sim *sim, const char *name, int device, int memory, int priority)
{
    sim_pod(sim, name,
            sim_format(sim, "volcano.sh/vgpu-number: 1, volcano.sh/vgpu-memory: %d", memory),
            .annotations =
                sim_format(sim, "volcano.sh/vgpu-ids-new: 'GPU-%d,NVIDIA,%d,0:'", device, memory),
            .spec = sim_format(sim, "nodeName: n0, priority: %d", priority));
}

/* Best fit would choose the gap of 500, and leave 200 that no usual pod can use. */
static void test_a_pod_leaves_gaps_that_the_usual_pods_can_fill(void **state)
{
    struct sim *sim = *state;

    add_node(sim, 2);
    add_resident(sim, "first", 0, 500, 0);
    add_resident(sim, "second", 1, 200, 0);
    sim_pods(sim, "usual", 20, PART(500), .spec = "nodeName: unknown");
    sim_pod(sim, "odd", PART(300));
    sim_step(sim);
    assert_string_equal(sim_grants(sim, "odd"), "GPU-1,NVIDIA,300,0:");
}

static void test_a_reservation_keeps_small_pods_out_of_the_gaps(void **state)
{
    struct sim *sim = *state;

    add_node(sim, 4);
    for (int device = 0; device < 4; device++)
        add_resident(sim, sim_format(sim, "old%d", device), device, 300, 0);
    sim_pod(sim, "whole", PART(1000));
    sim_advance(sim, SECONDS(5));
    sim_pod(sim, "small", PART(100));
    assert_int_equal(sim_step(sim), 0);
    assert_contains(sim_message(sim, "small"), "Room on n0 is held for default/whole.");

    sim_delete(sim, "Pod", "old2");
    assert_int_equal(sim_step(sim), 2);
    assert_string_equal(sim_grants(sim, "whole"), "GPU-2,NVIDIA,1000,0:");
}

static void test_victims_come_from_one_device_which_is_then_kept(void **state)
{
    struct sim *sim = *state;

    add_node(sim, 2);
    add_resident(sim, "low", 0, 300, 0);
    add_resident(sim, "high", 0, 300, 9);
    add_resident(sim, "middle", 1, 400, 1);
    sim_pod(sim, "claimant", PART(900), .spec = "priority: 5");
    sim_step(sim);
    assert_int_equal(sim->evictions, 1);
    assert_string_equal(sim_claimant(sim, "middle"), "claimant");

    sim_pod(sim, "intruder", PART(100));
    assert_int_equal(sim_step(sim), 0);
    sim_delete(sim, "Pod", "middle");
    assert_int_equal(sim_step(sim), 2);
    assert_string_equal(sim_grants(sim, "claimant"), "GPU-1,NVIDIA,900,0:");
}

static void test_nothing_is_evicted_if_no_device_can_be_cleared(void **state)
{
    struct sim *sim = *state;

    add_node(sim, 2);
    for (int device = 0; device < 2; device++) {
        add_resident(sim, sim_format(sim, "low%d", device), device, 700, 0);
        add_resident(sim, sim_format(sim, "high%d", device), device, 300, 9);
    }
    sim_pod(sim, "claimant", PART(800), .spec = "priority: 5");
    sim_step(sim);
    assert_int_equal(sim->evictions, 0);
}

/* The first container's best fit is the only device that the second could have. */
static void test_containers_are_fitted_together(void **state)
{
    struct sim *sim = *state;

    add_node(sim, 2);
    add_resident(sim, "first", 0, 400, 0);
    add_resident(sim, "second", 1, 300, 0);
    sim_apply(sim,
              "apiVersion: v1\nkind: Pod\nmetadata: {name: three, namespace: default}\n"
              "spec: {containers: [{name: a, resources: {limits: {%s}}}, "
              "{name: b, resources: {limits: {%s}}}, {name: c, resources: {limits: {%s}}}]}\n",
              PART(300), PART(600), PART(400));
    sim_step(sim);
    assert_string_equal(sim_grants(sim, "three"),
                        "GPU-1,NVIDIA,300,0:;GPU-0,NVIDIA,600,0:;GPU-1,NVIDIA,400,0:");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_a_pod_leaves_gaps_that_the_usual_pods_can_fill),
        SIM_TEST(test_a_reservation_keeps_small_pods_out_of_the_gaps),
        SIM_TEST(test_victims_come_from_one_device_which_is_then_kept),
        SIM_TEST(test_nothing_is_evicted_if_no_device_can_be_cleared),
        SIM_TEST(test_containers_are_fitted_together),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
