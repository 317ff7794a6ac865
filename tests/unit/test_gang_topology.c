/* Where a gang sits. */
#include "support/gangs.h"

#define REQUIRE(keys) "berth.dev/required-topology: '" keys "', "
#define PREFER(keys) "berth.dev/preferred-topology: '" keys "', "

/* Racks a to d have 2, 4, 6 and 3 one-GPU nodes; a and b are in the east. */
static void add_racks(struct sim *sim)
{
    sim_nodes(sim, "a", 2, GPUS(1), .labels = "zone: east, rack: a");
    sim_nodes(sim, "b", 4, GPUS(1), .labels = "zone: east, rack: b");
    sim_nodes(sim, "c", 6, GPUS(1), .labels = "zone: west, rack: c");
    sim_nodes(sim, "d", 3, GPUS(1), .labels = "zone: west, rack: d");
}

/* The letters of the racks in which the gang g has members. */
static const char *racks_used(struct sim *sim)
{
    char letters[5] = {0};
    size_t count = 0;

    for (const char *rack = "abcd"; *rack; rack++) {
        bool used = false;

        LIST_EACH (record, &sim->store.records, struct record, link) {
            if (string_starts_with(record->name, "g-"))
                used = used || sim_node_of(sim, record->name)[0] == *rack;
        }
        if (used)
            letters[count++] = *rack;
    }
    return arena_copy(&sim->arena, letters);
}

static void test_tightest_domains_are_used(void **state)
{
    static const struct {
        const char *name, *annotations;
        int members;
        const char *want;
    } cases[] = {
        {"the smallest rack that fits", REQUIRE("rack"), 3, "d"},
        {"a preferred rack", PREFER("zone,rack"), 4, "b"},
        {"no rack is large enough", REQUIRE("rack"), 7, ""},
        {"spills within one zone", PREFER("zone,rack"), 8, "cd"},
        {"spills into two racks, the last the smallest", PREFER("rack"), 8, "ac"},
        {"spills across zones", PREFER("zone,rack"), 10, "bc"},
        {"a required zone bounds the spill", REQUIRE("zone") PREFER("rack"), 10, ""},
        {"a key that no node has", REQUIRE("row"), 1, ""},
        {"a preferred key that no node has", PREFER("row"), 15, "abcd"},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        sim_reset(sim);
        add_racks(sim);
        sim_gang(sim, "g", cases[i].members, GPUS(1), .annotations = cases[i].annotations);
        sim_step(sim);
        if (strcmp(racks_used(sim), cases[i].want) != 0)
            fail_msg("%s: racks \"%s\", want \"%s\"", cases[i].name, racks_used(sim),
                     cases[i].want);
    }
}

static void test_message_names_the_level(void **state)
{
    struct sim *sim = *state;

    add_racks(sim);
    sim_gang(sim, "g", 7, GPUS(1), .annotations = REQUIRE("rack"));
    sim_step(sim);
    assert_contains(sim_message(sim, "g-0"),
                    "needs 7 members together in one rack: 7 exist and 6 fit.");
}

static void test_running_members_pin_the_domain(void **state)
{
    struct sim *sim = *state;

    add_racks(sim);
    sim_gang(sim, "g", 2, GPUS(1), .annotations = REQUIRE("rack"));
    sim_step(sim);
    sim_restart(sim);
    sim_member(sim, "g", 2, 2, GPUS(1), .annotations = REQUIRE("rack"));
    assert_int_equal(sim_step(sim), 0);
    assert_contains(sim_message(sim, "g-2"), "13 node(s) were outside the gang's topology domain");
    sim_node(sim, "a2", GPUS(1), .labels = "zone: east, rack: a");
    assert_int_equal(sim_step(sim), 1);
}

static void test_domain_is_chosen_with_further_members_in_mind(void **state)
{
    struct sim *sim = *state;

    add_racks(sim);
    for (int index = 0; index < 5; index++)
        sim_member(sim, "g", index, 2, GPUS(1), .annotations = REQUIRE("rack"));
    assert_int_equal(sim_step(sim), 5);
    assert_string_equal(racks_used(sim), "c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_tightest_domains_are_used),
        SIM_TEST(test_message_names_the_level),
        SIM_TEST(test_running_members_pin_the_domain),
        SIM_TEST(test_domain_is_chosen_with_further_members_in_mind),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
