/* The parts of a replay that its command line can't pin down. tests/cli has the rest. */
#include "support/test.h"

#include <stdio.h>
#include <unistd.h>

#include "cli/replay/progress.h"
#include "cli/replay/sheets.h"
#include "offline/replay/thousandths.h"

static void test_amounts_of_gpus_are_told_whole(void **state)
{
    static const struct {
        const char *resource;
        int64_t amount;
        const char *told;
    } cases[] = {
        {GPU_RESOURCE, 0, "0"},    {GPU_RESOURCE, 250, "0.25"}, {GPU_RESOURCE, 1500, "1.5"},
        {GPU_RESOURCE, 8000, "8"}, {"cpu", 1500, "1500m"},      {"amd.com/gpu", 2000, "2000"},
    };
    struct policy *policy = policy_create_default();
    char buffer[QUANTITY_TEXT_SIZE];

    (void)state;
    policy_count_gpu_thousandths(policy);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        atom resource = arena_atom(&policy->arena, cases[i].resource);

        assert_string_equal(policy_format_amount(policy, resource, cases[i].amount, buffer),
                            cases[i].told);
    }
    policy_free(policy);
}

static void test_settings_that_queues_share_are_scaled_once(void **state)
{
    struct policy *policy = policy_create_default();
    struct queue_spec *root = policy->queues.queues.items;
    struct queue_settings template = {0};

    (void)state;
    resources_set(&template.maximum, &policy->arena, GPU_RESOURCE, 3);
    resources_set(&template.maximum, &policy->arena, "cpu", 5);
    template.guaranteed = template.deserved = template.maximum;
    arena_append(&policy->arena, &template.limits)->maximum = template.maximum;
    root->settings = template;
    root->child_template = &template;
    policy_count_gpu_thousandths(policy);

    const struct resources *lists[] = {
        &root->settings.maximum,        &root->settings.guaranteed,
        &root->settings.deserved,       &root->settings.limits.items->maximum,
        &root->child_template->maximum, &root->child_template->limits.items->maximum,
    };

    for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
        assert_int_equal(resources_get(lists[i], atom_find(GPU_RESOURCE)), 3000);
        assert_int_equal(resources_get(lists[i], RESOURCE_CPU), 5);
    }
    policy_free(policy);
}

static void test_times_show_their_two_largest_units(void **state)
{
    static const struct {
        millis time;
        const char *spelling;
    } cases[] = {
        {0, "0s"},
        {1500, "1.5s"},
        {SECONDS(250), "4m10s"},
        {SECONDS(3605), "1h"},
        {SECONDS(3 * 86400 + 4 * 3600 + 59), "3d4h"},
    };
    struct arena arena = {0};

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_string_equal(spell_time(&arena, cases[i].time), cases[i].spelling);
    arena_free(&arena);
}

/* What standard error gets of a run that has 1, 2 and 3 of 4 pods done at these moments. */
static void assert_progress(bool on_terminal, const millis moments[static 3], const char *expected)
{
    FILE *capture = tmpfile();
    int saved = dup(STDERR_FILENO);
    struct progress progress = progress_begin("a", on_terminal, 0);
    char shown[256] = "";

    assert_non_null(capture);
    dup2(fileno(capture), STDERR_FILENO);
    for (size_t i = 0; i < 3; i++)
        progress_show(&progress, i + 1, 4, moments[i]);
    progress_end(&progress);
    dup2(saved, STDERR_FILENO);
    close(saved);
    assert_true(pread(fileno(capture), shown, sizeof(shown) - 1, 0) >= 0);
    fclose(capture);
    assert_string_equal(shown, expected);
}

static void test_only_long_runs_show_progress(void **state)
{
    (void)state;
    assert_progress(true, (millis[]){1, 2, 200}, "");
    assert_progress(true, (millis[]){1, 300, 301},
                    "\r\033[Kberth: replaying a: 2 of 4 pods (50%)\r\033[K");
    assert_progress(false, (millis[]){300, 5000, 9000}, "berth: replaying a: 2 of 4 pods (50%)\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_amounts_of_gpus_are_told_whole),
        cmocka_unit_test(test_settings_that_queues_share_are_scaled_once),
        cmocka_unit_test(test_times_show_their_two_largest_units),
        cmocka_unit_test(test_only_long_runs_show_progress),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
