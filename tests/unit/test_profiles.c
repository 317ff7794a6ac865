/* The choice of a profile, and the arguments that only configuration can give to plugins. */
#include "codec/document.h"
#include "codec/json_writer.h"
#include "codec/yaml_writer.h"
#include "support/sim.h"

#define POLICY "apiVersion: berth.dev/v1\nkind: Policy\n"

/* Each profile admits only the node that has its name. */
#define PROFILE(name, pods)                                                               \
    "- {name: " name ", pods: {" pods "}, addedNodeAffinity: {"                           \
    "requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: " \
    "[{key: metadata.name, operator: In, values: [" name "]}]}]}}}\n"

static void add_profiles_and_their_nodes(struct sim *sim)
{
    static const char *const names[] = {"first", "named", "pool", "both"};

    /* clang-format off */
    sim_configure(sim, POLICY "profiles:\n"
                  PROFILE("first", "")
                  PROFILE("named", "schedulerNames: [batch]")
                  PROFILE("pool", "nodeSelector: {pool: a}")
                  PROFILE("both", "schedulerNames: [batch], nodeSelector: {rack: a}"));
    /* clang-format on */
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        sim_node(sim, names[i], "cpu: 8", .labels = "pool: a, rack: a");
}

static void test_choice_of_profile(void **state)
{
    static const struct {
        const char *name, *spec, *annotations, *want;
    } cases[] = {
        {"no match", "schedulerName: berth", NULL, "first"},
        {"scheduler name", "schedulerName: batch", NULL, "named"},
        {"selector", "nodeSelector: {pool: a}", NULL, "pool"},
        {"selector over name", "schedulerName: batch, nodeSelector: {pool: a}", NULL, "pool"},
        {"half of both", "nodeSelector: {rack: a}", NULL, "first"},
        {"both", "schedulerName: batch, nodeSelector: {rack: a}", NULL, "both"},
        {"annotation over all", "nodeSelector: {pool: a}", "berth.dev/profile: both", "both"},
        {"foreign", "schedulerName: other", "berth.dev/profile: first", ""},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        sim_reset(sim);
        add_profiles_and_their_nodes(sim);
        sim_pod(sim, "p", "cpu: 1", .spec = cases[i].spec, .annotations = cases[i].annotations);
        sim_step(sim);
        if (strcmp(sim_node_of(sim, "p"), cases[i].want) != 0)
            fail_msg("%s: on \"%s\", want %s", cases[i].name, sim_node_of(sim, "p"), cases[i].want);
    }
}

static void test_unknown_profile_waits_until_it_is_put_right(void **state)
{
    struct sim *sim = *state;

    add_profiles_and_their_nodes(sim);
    sim_pod(sim, "typo", "cpu: 1", .annotations = "berth.dev/profile: frist");
    sim_pod(sim, "alike", "cpu: 1");
    assert_int_equal(sim_step(sim), 1);
    assert_string_equal(sim_reason(sim, "typo"), "UnknownProfile");
    assert_string_equal(sim_message(sim, "typo"),
                        "there is no profile \"frist\"; the profiles are first, named, pool, both");
    sim_patch(sim, "Pod", "typo", "metadata: {annotations: {berth.dev/profile: first}}");
    sim_step(sim);
    assert_string_equal(sim_node_of(sim, "typo"), "first");
}

static void test_only_extended_resources_can_be_ignored(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "profiles: [{name: p, ignoredResources: [cpu, a.io/x], "
                              "ignoredResourceGroups: [b.io]}]");
    sim_node(sim, "n1", "cpu: 2");
    sim_pod(sim, "ignored", "a.io/x: 1, b.io/y: 1");
    sim_pod(sim, "checked", "cpu: 3, a.io/x: 1, a.io/y: 1, b.io.org/y: 1");
    assert_int_equal(sim_step(sim), 1);
    assert_string_equal(sim_node_of(sim, "ignored"), "n1");
    assert_contains(sim_message(sim, "checked"),
                    "1 Insufficient a.io/y, 1 Insufficient b.io.org/y, 1 Insufficient cpu.");
}

static bool write_as_json(void *context, const struct value *document, struct error *error)
{
    (void)error;
    json_value(&(struct json_writer){.out = context}, NULL, document);
    return true;
}

static void test_yaml_reads_back_as_written(void **state)
{
    static const char *const strings[] = {
        "",     "yes",  "N",   "null", "~",          "1",        "0x1f",   "a: b",
        "a #b", "- a",  "<<",  "*",    " a ",        "a\nb\t",   "\"\\",   "\x7f",
        "é",    "a, b", "1e3", "[",    "2026-01-01", "\xc2\x85", "\u2028", "a.b/c-d",
    };
    struct arena *arena = &((struct sim *)*state)->arena;
    struct value *document = value_create(arena, VALUE_OBJECT, NULL);
    struct value *nested = value_add_array(arena, value_add_array(arena, document, "lists"), NULL);
    struct text yaml = {0};
    struct text before = {0};
    struct text after = {0};
    struct error error;

    for (size_t i = 0; i < ARRAY_LEN(strings); i++) {
        value_add_string(arena, document, strings[i], strings[i]);
        value_add_string(arena, value_add_object(arena, nested, NULL), strings[i], strings[i]);
    }
    value_add_array(arena, nested, NULL);
    value_add_integer(arena, nested, NULL, INT64_MIN);
    yaml_write(&yaml, document);
    write_as_json(&before, document, &error);

    const struct document_visitor visitor = {.visit = write_as_json, .context = &after};

    if (!document_read_bytes("written", yaml.bytes, yaml.length, &visitor, &error))
        fail_msg("%s", error.message);
    assert_string_equal(text_string(&after), text_string(&before));
    text_free(&yaml);
    text_free(&before);
    text_free(&after);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_choice_of_profile),
        SIM_TEST(test_unknown_profile_waits_until_it_is_put_right),
        SIM_TEST(test_only_extended_resources_can_be_ignored),
        SIM_TEST(test_yaml_reads_back_as_written),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
