#include "support/planning.h"

#include <stdio.h>

#include "cli/explain_output.h"
#include "cli/plan_output.h"
#include "codec/json.h"
#include "support/fuzz.h"

static void require_plain_lines(const char *output)
{
    char *lines = xstrdup(output);
    char *rest = lines;
    struct text plain = {0};

    for (const char *line; (line = strsep(&rest, "\n"));) {
        text_truncate(&plain, 0);
        text_append_plain(&plain, line);
        REQUIRE(string_equal(text_string(&plain), line), "not printed as plain text: %s",
                plain.bytes);
    }
    text_free(&plain);
    free(lines);
}

static void print(const struct plan *plan, bool explains, bool as_json)
{
    if (explains && as_json)
        print_explanation_json(&plan->explanation);
    else if (explains)
        print_explanation_tables(&plan->explanation, false);
    else if (as_json)
        print_plan_json(plan);
    else
        print_plan_tables(plan, false);
}

static void check_output(const struct plan *plan, bool explains, bool as_json)
{
    FILE *real = stdout;
    char *output;
    size_t length;
    struct arena arena = {0};
    struct error error;

    stdout = open_memstream(&output, &length);
    print(plan, explains, as_json);
    fclose(stdout);
    stdout = real;
    require_plain_lines(output);
    REQUIRE(!as_json || json_parse(&arena, output, length, &error), "%s:\n%s", error.message,
            output);
    arena_free(&arena);
    free(output);
}

void plan_and_check(const char *path, struct policy *policy, const char *explained)
{
    const struct plan_request request = {
        .paths = {&path, 1},
        .policy = policy,
        .explained = explained,
    };
    struct error error;
    struct plan *plan = plan_create(&request, &error);

    REQUIRE(plan, "good input gave no plan: %s", error.message);
    REQUIRE(engine_audit(plan->engine, &error), "audit: %s", error.message);
    for (int explains = 0; explains <= (explained != NULL); explains++) {
        check_output(plan, explains, false);
        check_output(plan, explains, true);
    }
    plan_free(plan);
}
