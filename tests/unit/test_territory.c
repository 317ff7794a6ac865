/* Node selectors as instances spell and compare them, and an engine that is kept to one. */
#include "support/gangs.h"

#include "dialect/berth/instances.h"
#include "dialect/kubernetes/selector_text.h"

static struct territory parsed(struct sim *sim, const char *text)
{
    struct territory territory;
    struct error error;

    if (!territory_parse(text, &sim->arena, &territory, &error))
        fail_msg("%s: %s", text, error.message);
    return territory;
}

static void test_alike_selectors_are_spelt_alike(void **state)
{
    static const char *const cases[][2] = {
        {" zone == a ", "zone=a"},
        {"zone in (a)", "zone=a"},
        {"zone in(b, a,b)", "zone in (a,b)"},
        {"zone notin (a)", "zone!=a"},
        {"z notin (b,a),! spot,example.com/gpu,z notin (a,b)",
         "!spot,example.com/gpu,z notin (a,b)"},
        {"rack>3,rack<9", "rack<9,rack>3"},
        {"role=", "role="},
        {"in in (in)", "in=in"},
        {" ", ""},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        assert_string_equal(parsed(*state, cases[i][0]).text, cases[i][1]);
        assert_string_equal(parsed(*state, cases[i][1]).text, cases[i][1]);
    }
}

static void test_bad_selectors_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"zone=a,", "expected a label's key at the end"},
        {"=a", "expected a label's key before \"=a\""},
        {"zone a", "expected =, !=, in, notin, <, > or a comma before \"a\""},
        {"zone in a", "expected \"(\" before \"a\""},
        {"zone in (a", "expected \",\" or \")\" at the end"},
        {"zone=a b=c", "expected a comma before \"b=c\""},
        {"!zone=a", "expected a comma before \"=a\""},
        {"zone:a", "the key \"zone:a\" must"},
        {"zone=a|b", "the value \"a|b\" must"},
        {"rack>x", "rack can be compared only with a whole number"},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct territory territory;
        struct error error;

        assert_false(territory_parse(cases[i][0], &sim->arena, &territory, &error));
        assert_contains(error.message, cases[i][1]);
    }
}

static bool some_node_matches_both(struct sim *sim, const struct selector *a,
                                   const struct selector *b)
{
    static const char *const values[] = {NULL, "a", "b", "c", "1", "2", "02", "3", "4", "5"};

    for (size_t i = 0; i < ARRAY_LEN(values) * ARRAY_LEN(values); i++) {
        const char *of_key[] = {values[i % ARRAY_LEN(values)], values[i / ARRAY_LEN(values)]};
        struct labels labels = {0};

        for (size_t key = 0; key < ARRAY_LEN(of_key); key++) {
            if (of_key[key])
                *arena_append(&sim->arena, &labels) = (struct label){
                    arena_atom(&sim->arena, key ? "y" : "x"), arena_atom(&sim->arena, of_key[key])};
        }
        if (selector_matches(a, &labels) && selector_matches(b, &labels))
            return true;
    }
    return false;
}

static void test_disjoint_means_that_no_node_can_match_both(void **state)
{
    static const char *const texts[] = {
        "",           "x",
        "!x",         "x=a",
        "x=b",        "x!=a",
        "x in (a,b)", "x notin (a,b)",
        "x=2",        "x>1",
        "x>2",        "x<3",
        "x<2",        "y=a",
        "x=a,y!=a",   "x,x!=a,y",
        "x>1,x!=2",   "x in (a,4),!y",
    };

    for (size_t i = 0; i < ARRAY_LEN(texts); i++) {
        for (size_t j = 0; j < ARRAY_LEN(texts); j++) {
            struct selector a = parsed(*state, texts[i]).selector;
            struct selector b = parsed(*state, texts[j]).selector;

            if (selectors_are_disjoint(&a, &b) == some_node_matches_both(*state, &a, &b))
                fail_msg("\"%s\" and \"%s\" are misjudged", texts[i], texts[j]);
        }
    }
}

static void test_no_profile_or_pod_escapes_the_territory(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "profiles: [{name: bare, filters: [NodeResourcesFit]}]");

    struct territory territory = parsed(sim, "zone=a");

    engine_set_territory(sim->engine, &territory, false);
    sim_node(sim, "inside", "cpu: 1", "zone: a");
    sim_node(sim, "outside", "cpu: 64", "zone: b");
    sim_pods(sim, "p", 2, "cpu: 1");
    sim_pod(sim, "amended", "cpu: 1",
            .annotations = "godel.bytedance.com/soft-constraints: NodeResourcesMostAllocated");
    assert_int_equal(sim_step(sim), 1);
    assert_non_null(sim_get_pod(sim, "amended")->shape->amendment);
    assert_contains(sim_message(sim, "amended"), "1 node(s) were outside this scheduler instance");

    sim_patch(sim, "Node", "outside", "metadata: {labels: {zone: a}}");
    assert_int_equal(sim_step(sim), 2);
}

static void test_unreadable_notes_say_nothing(void **state)
{
    static const char *const texts[] = {
        "", "{", "7", "[1]", "{\"term\": {}, \"hops\": -1, \"greeted\": [[]], \"batons\": [0]}"};
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(texts); i++) {
        struct bulletin bulletin = bulletin_read(&sim->arena, texts[i]);

        assert_int_equal(bulletin.greeted.count + bulletin.batons.count + bulletin.serving, 0);
        sim_pod(sim, "p", "cpu: 1",
                .annotations = sim_format(sim, ASSIGNMENT_KEY ": '%s'", texts[i]));

        const struct record *record = store_find(&sim->store, "Pod", "p");
        struct pod *pod = (struct pod *)record->object;

        assignment_read(pod, record->tree);
        assert_null(pod->assignment->term);
        assert_int_equal(pod->assignment->hops, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_alike_selectors_are_spelt_alike),
        SIM_TEST(test_bad_selectors_are_named),
        SIM_TEST(test_disjoint_means_that_no_node_can_match_both),
        SIM_TEST(test_no_profile_or_pod_escapes_the_territory),
        SIM_TEST(test_unreadable_notes_say_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
