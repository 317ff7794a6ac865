/* The input as a kubeconfig, and as configuration in any format. A policy must load back from what
 * `berth check` prints of it, and must serve for a plan. */
#include "codec/yaml_writer.h"
#include "dialect/berth/policy.h"
#include "dialect/config.h"
#include "engine/engine.h"
#include "kube/config.h"
#include "support/planning.h"
#include "support/tree_mutator.h"

static const char cluster[] =
    "apiVersion: v1\n"
    "kind: List\n"
    "items:\n"
    "- {apiVersion: v1, kind: Node, metadata: {name: a, labels: {pool: gpu}},\n"
    "   status: {allocatable: {cpu: 4, memory: 8Gi, nvidia.com/gpu: 2, pods: 9}}}\n"
    "- {apiVersion: v1, kind: Node, metadata: {name: b},\n"
    "   status: {allocatable: {cpu: 3, memory: 7Ei, pods: 9}}}\n"
    "- {apiVersion: v1, kind: Pod, metadata: {name: old, namespace: team}, spec: {nodeName: a,\n"
    "   containers: [{name: c, resources: {limits: {cpu: 2, nvidia.com/gpu: 2}}}]}}\n"
    "- {apiVersion: v1, kind: Pod, metadata: {name: small},\n"
    "   spec: {containers: [{name: c, resources: {limits: {cpu: 1, memory: 1Gi}}}]}}\n"
    "- {apiVersion: v1, kind: Pod, metadata: {name: urgent, labels: {queue: root.team.a},\n"
    "   annotations: {yunikorn.apache.org/user.info: '{\"user\": \"ann\"}'}}, spec: {priority: 9,\n"
    "   nodeSelector: {pool: gpu}, containers: [{name: c, resources: {limits: {cpu: 3}}}]}}\n";

static void print_policy(struct text *out, const struct policy *policy)
{
    struct arena arena = {0};

    yaml_write(out, policy_document(policy, &arena));
    arena_free(&arena);
}

static void check_round_trip(const struct policy *policy)
{
    struct config *again = config_create(engine_has_plugin);
    struct text first = {0};
    struct text second = {0};
    struct error error;

    print_policy(&first, policy);
    REQUIRE(config_read_bytes(again, "printed", first.bytes, first.length, &error), "%s\n%s",
            error.message, first.bytes);
    print_policy(&second, again->policy);
    require_same("the policy loaded back as", second.bytes, first.bytes);
    text_free(&first);
    text_free(&second);
    config_free(again);
}

void fuzz_one(const char *bytes, size_t length)
{
    const char *path = fuzz_save(bytes, length);
    struct config *config = config_create(engine_has_plugin);
    struct error error;

    kube_config_free(kube_config_from_files(&path, 1, NULL, &error));
    if (config_read_bytes(config, "input", bytes, length, &error)) {
        check_round_trip(config->policy);
        plan_and_check(fuzz_save(cluster, strlen(cluster)), config_take_policy(config),
                       "default/small");
    }
    config_free(config);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed)
{
    return tree_mutate(bytes, length, room, seed, TREE_YAML);
}
