/* The input as a user's manifests, through to a plan. Its documents that are configuration give the
 * policy. Each document must also read back from the YAML that berth writes for it. */
#include "codec/json_writer.h"
#include "codec/yaml_writer.h"
#include "dialect/config.h"
#include "offline/plan.h"
#include "support/planning.h"
#include "support/tree_mutator.h"

enum {
    /* More would only make each run slow. */
    MOST_REPLICAS = 150
};

static bool append_json(void *context, const struct value *document, struct error *error)
{
    (void)error;
    json_value(&(struct json_writer){.out = context}, NULL, document);
    return true;
}

static void check_yaml(const struct value *document)
{
    struct text yaml = {0};
    struct text before = {0};
    struct text after = {0};
    const struct document_visitor visitor = {.visit = append_json, .context = &after};
    struct error error;

    append_json(&before, document, &error);
    yaml_write(&yaml, document);
    REQUIRE(document_read_bytes("written", yaml.bytes, yaml.length, &visitor, &error), "%s\n%s",
            error.message, yaml.bytes);
    require_same("YAML read back as", text_string(&after), before.bytes);
    text_free(&yaml);
    text_free(&before);
    text_free(&after);
}

static bool read_document(void *context, const struct value *document, struct error *error)
{
    const char *kind = value_text_at(document, "kind");

    check_yaml(document);
    return (!string_equal(kind, "Policy") && !string_equal(kind, "ConfigMap")) ||
           config_read_document(context, "input", document, error);
}

void fuzz_one(const char *bytes, size_t length)
{
    const char *path = fuzz_save(bytes, length);
    struct config *config = config_create(engine_has_plugin);
    const struct document_visitor visitor = {.visit = read_document, .context = config};
    struct manifests manifests = {0};
    struct error error;

    if (manifests_read(&manifests, path, &error) && manifests.replicas <= MOST_REPLICAS &&
        document_read_bytes("input", bytes, length, &visitor, &error)) {
        const struct pod_records *pods = &manifests.roster.records;

        plan_and_check(path, config_take_policy(config),
                       pods->count ? pods->items[pods->count - 1]->id : NULL);
    }
    manifests_free(&manifests);
    config_free(config);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed)
{
    return tree_mutate(bytes, length, room, seed, TREE_YAML);
}
