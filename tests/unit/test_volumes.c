/* Pods keep their room while their claims are bound, and hold up nobody else. */
#include "support/gangs.h"

#define USES(claim) "volumes: [{name: data, persistentVolumeClaim: {claimName: " claim "}}]"
#define SELECTED_NODE "volume.kubernetes.io/selected-node"
#define CLAIM "PersistentVolumeClaim"
#define TIME_OUT SECONDS(600)

static void add_class(struct sim *sim, const char *provisioner)
{
    sim_apply(sim,
              "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: late}, "
              "provisioner: %s, volumeBindingMode: WaitForFirstConsumer}",
              provisioner);
}

static void add_claim(struct sim *sim, const char *name)
{
    sim_apply(sim,
              "{apiVersion: v1, kind: " CLAIM ", metadata: {name: %s}, spec: {storageClassName: "
              "late, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}",
              name);
}

static void add_volume(struct sim *sim, const char *name, const char *size, const char *node)
{
    sim_apply(sim,
              "{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s}, spec: {"
              "storageClassName: late, accessModes: [ReadWriteOnce], capacity: {storage: %s}, "
              "local: {path: /data}, nodeAffinity: {required: {nodeSelectorTerms: [{"
              "matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%s]}]}]}}}}",
              name, size, node);
}

static void select_node(struct sim *sim, const char *claim, const char *node)
{
    sim_patch(sim, CLAIM, claim, "metadata: {annotations: {" SELECTED_NODE ": '%s'}}", node);
}

/* As a provisioner and the controller would. The volume is named as the claim is. */
static void provision(struct sim *sim, const char *claim, const char *node)
{
    add_volume(sim, claim, "2Gi", node);
    sim_patch(sim, "PersistentVolume", claim, "spec: {claimRef: {namespace: default, name: %s}}",
              claim);
    sim_patch(sim, CLAIM, claim, "spec: {volumeName: %s}", claim);
}

static const char *writes(const struct sim *sim)
{
    return text_string(&sim->claim_writes);
}

/* Leaves the pod "p" on n0, waiting for the claim "c". */
static void begin_provisioning(struct sim *sim)
{
    sim_node(sim, "n0", "cpu: 4");
    add_class(sim, "example.com/disk");
    add_claim(sim, "c");
    sim_pod(sim, "p", "cpu: 1", .spec = USES("c"));
    assert_int_equal(sim_step(sim), 0);
    assert_string_equal(writes(sim), "c@n0 ");
    select_node(sim, "c", "n0");
}

static void test_pod_is_bound_after_its_claim(void **state)
{
    struct sim *sim = *state;

    begin_provisioning(sim);
    assert_string_equal(sim_reason(sim, "p"), "WaitingForVolumes");
    assert_int_equal(sim_used(sim, "n0", "pods"), 1);
    sim_relist(sim);
    assert_int_equal(sim_step(sim), 0);
    provision(sim, "c", "n0");
    assert_int_equal(sim_step(sim), 1);
    assert_string_equal(writes(sim), "c@n0 ");
}

static void test_selected_node_outlasts_a_restart(void **state)
{
    struct sim *sim = *state;

    begin_provisioning(sim);
    sim_node(sim, "roomier", "cpu: 64");
    sim_restart(sim);
    assert_int_equal(sim_step(sim), 0);
    assert_contains(sim_message(sim, "p"), "room is kept on n0");
    provision(sim, "c", "n0");
    sim_step(sim);
    assert_string_equal(sim_node_of(sim, "p"), "n0");
    assert_string_equal(writes(sim), "c@n0 ");
}

static void drop_selection(struct sim *sim)
{
    select_node(sim, "c", "");
}

static void delete_claim(struct sim *sim)
{
    sim_delete(sim, CLAIM, "c");
}

static void provision_elsewhere(struct sim *sim)
{
    provision(sim, "c", "far");
}

static void refuse_write(struct sim *sim)
{
    sim_send(sim, (struct event){EVENT_CLAIM_FAILED, .claim_namespace = "default",
                                 .claim_name = "c", .message = "forbidden"});
}

static void test_room_is_given_up_with_the_cause(void **state)
{
    static const struct {
        void (*mishap)(struct sim *sim);
        const char *want;
    } cases[] = {
        {drop_selection, "default/c: its provisioner gave up"},
        {delete_claim, "default/c: it was deleted"},
        {provision_elsewhere, "default/c: it was bound to a volume that the pod's node can't"},
        {refuse_write, "default/c: forbidden"},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        sim_reset(sim);
        begin_provisioning(sim);
        cases[i].mishap(sim);
        assert_int_equal(sim_step(sim), 0);
        assert_contains(sim_message(sim, "p"), cases[i].want);
        assert_int_equal(sim_used(sim, "n0", "pods"), 0);
    }
}

static void test_node_is_deleted_under_a_waiting_pod(void **state)
{
    struct sim *sim = *state;

    begin_provisioning(sim);
    sim_delete(sim, "Node", "n0");
    provision(sim, "c", "n0");
    assert_int_equal(sim_step(sim), 0);
    assert_contains(sim_message(sim, "p"), "node n0 was deleted");
}

static void test_chosen_volume_serves_one_claim(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 2, "cpu: 4");
    add_class(sim, "kubernetes.io/no-provisioner");
    add_volume(sim, "small", "1Gi", "n0");
    add_volume(sim, "right", "2Gi", "n1");
    add_claim(sim, "c");
    add_claim(sim, "d");
    sim_pod(sim, "p", "cpu: 1", .spec = USES("c"));
    sim_pod(sim, "q", "cpu: 1", .spec = USES("d"));
    sim_step(sim);
    assert_string_equal(writes(sim), "c=right ");
    assert_contains(sim_message(sim, "q"), "didn't find available persistent volumes");
    sim_delete(sim, "Pod", "p");
    sim_step(sim);
    assert_string_equal(writes(sim), "c=right d=right ");
}

static void test_like_pods_do_not_share_a_failure(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 4");
    add_claim(sim, "c");
    provision(sim, "c", "n0");
    sim_pod(sim, "lacking", "cpu: 1", .spec = USES("absent"));
    sim_pod(sim, "served", "cpu: 1", .spec = USES("c"));
    sim_pod(sim, "plain", "cpu: 1");
    assert_int_equal(sim_step(sim), 2);
    assert_contains(sim_message(sim, "lacking"), "persistentvolumeclaim \"absent\" not found");
    add_claim(sim, "absent");
    provision(sim, "absent", "n0");
    assert_int_equal(sim_step(sim), 1);
}

static void test_exclusive_claim_passes_to_the_next_pod(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 2, "cpu: 4");
    add_claim(sim, "c");
    sim_patch(sim, CLAIM, "c", "spec: {accessModes: [ReadWriteOncePod]}");
    provision(sim, "c", "n0");
    /* Its leaving makes no room that the next pod could use. */
    sim_pod(sim, "p", "cpu: 1", .spec = "nodeName: gone, " USES("c"));
    sim_node(sim, "gone", "cpu: 1", .spec = "unschedulable: true");
    sim_pod(sim, "q", "cpu: 1", .spec = USES("c"));
    assert_int_equal(sim_step(sim), 0);
    assert_contains(sim_message(sim, "q"), "ReadWriteOncePod");
    sim_delete(sim, "Pod", "p");
    assert_int_equal(sim_step(sim), 1);
}

/* Three members, of which two are the minimum, and the first has a claim. */
static void begin_gang(struct sim *sim)
{
    sim_node(sim, "n0", "cpu: 4");
    add_class(sim, "example.com/disk");
    add_claim(sim, "c");
    sim_member(sim, "a", 0, 2, "cpu: 1", .spec = USES("c"));
    sim_member(sim, "a", 1, 2, "cpu: 1");
    assert_int_equal(sim_step(sim), 0);
    sim_member(sim, "a", 2, 2, "cpu: 1");
    assert_int_equal(sim_step(sim), 0);
}

static void test_gang_is_bound_after_every_claim(void **state)
{
    struct sim *sim = *state;

    begin_gang(sim);
    provision(sim, "c", "n0");
    assert_int_equal(sim_step(sim), 3);
    assert_int_equal(sim_get_pod(sim, "a-1")->membership->mark.minimum, 2);
}

static void test_one_members_volume_never_provisions(void **state)
{
    struct sim *sim = *state;

    begin_gang(sim);
    sim_pod(sim, "plain", "cpu: 1");
    assert_int_equal(sim_step(sim), 1);
    assert_contains(sim_message(sim, "a-1"), "waiting for persistentvolumeclaim default/c");
    sim_pod(sim, "large", "cpu: 3");
    assert_int_equal(sim_advance(sim, TIME_OUT - 1), 0);
    assert_int_equal(sim_advance(sim, 1), 1);
    assert_string_equal(sim_node_of(sim, "large"), "n0");
    assert_contains(sim_message(sim, "a-1"), "default/c: it was not bound in time");
    assert_int_equal(sim_count_placed(sim, "a-"), 0);
    assert_int_equal(sim->evictions, 0);
}

/* Without the member that has the claim, the other two are a gang that needs no volume. */
static void test_gang_starts_afresh_when_a_waiting_member_goes(void **state)
{
    struct sim *sim = *state;

    begin_gang(sim);
    sim_delete(sim, "Pod", "a-0");
    assert_int_equal(sim_step(sim), 0);
    assert_int_equal(sim_used(sim, "n0", "pods"), 0);
    assert_int_equal(sim_advance(sim, SECONDS(1)), 2);
}

static void test_retried_gang_still_waits_for_its_claim(void **state)
{
    struct sim *sim = *state;

    begin_gang(sim);
    select_node(sim, "c", "n0");
    assert_int_equal(sim_advance(sim, 3 * TIME_OUT + SECONDS(60)), 0);
    provision(sim, "c", "n0");
    assert_int_equal(sim_step(sim), 3);
}

static void test_members_follow_their_own_volumes(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 2, "cpu: 1");
    add_class(sim, "kubernetes.io/no-provisioner");
    add_claim(sim, "c");
    provision(sim, "c", "n0");
    sim_member(sim, "a", 0, 2, "cpu: 1");
    sim_member(sim, "a", 1, 2, "cpu: 1", .spec = USES("c"));
    assert_int_equal(sim_step(sim), 2);
    assert_string_equal(sim_node_of(sim, "a-1"), "n0");
}

static void test_group_status_names_the_claim(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 4");
    add_class(sim, "example.com/disk");
    add_claim(sim, "c");
    sim_apply(sim, "{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, "
                   "metadata: {name: g}, spec: {minMember: 1}}");
    sim_pod(sim, "p", "cpu: 1", .annotations = "scheduling.k8s.io/group-name: g",
            .spec = USES("c"));
    sim_step(sim);
    assert_contains(sim->status.message, "waiting for persistentvolumeclaim default/c");
    provision(sim, "c", "n0");
    assert_int_equal(sim_step(sim), 1);
    assert_string_equal(sim->status.message, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_pod_is_bound_after_its_claim),
        SIM_TEST(test_selected_node_outlasts_a_restart),
        SIM_TEST(test_room_is_given_up_with_the_cause),
        SIM_TEST(test_node_is_deleted_under_a_waiting_pod),
        SIM_TEST(test_chosen_volume_serves_one_claim),
        SIM_TEST(test_like_pods_do_not_share_a_failure),
        SIM_TEST(test_exclusive_claim_passes_to_the_next_pod),
        SIM_TEST(test_gang_is_bound_after_every_claim),
        SIM_TEST(test_one_members_volume_never_provisions),
        SIM_TEST(test_gang_starts_afresh_when_a_waiting_member_goes),
        SIM_TEST(test_retried_gang_still_waits_for_its_claim),
        SIM_TEST(test_members_follow_their_own_volumes),
        SIM_TEST(test_group_status_names_the_claim),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
