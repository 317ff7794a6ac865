/* check.c - `berth check`: what berth makes of configuration files. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/configure.h"
#include "codec/json_writer.h"
#include "codec/yaml_writer.h"
#include "dialect/berth/policy.h"

static void write_json(const struct config *config, const struct value *policy, struct text *out)
{
    struct json_writer json = {.out = out, .indented = true};

    json_begin_object(&json, NULL);
    json_begin_array(&json, "settings");
    VECTOR_EACH (setting, &config->report) {
        json_begin_object(&json, NULL);
        json_string(&json, "file", setting->file);
        json_integer(&json, "line", setting->line);
        json_string(&json, "path", setting->path);
        json_string(&json, "value", setting->value);
        json_string(&json, "status", setting_fate_name(setting->fate));
        json_string(&json, "note", setting->note);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_value(&json, "policy", policy);
    json_end_object(&json);
    text_append_char(out, '\n');
}

static int check(const struct words *paths, bool as_json)
{
    struct config *config = configure(paths);

    if (!config)
        return EXIT_BAD_INPUT;

    struct arena arena = {0};
    struct text out = {0};
    const struct value *policy = policy_document(config->policy, &arena);

    if (as_json)
        write_json(config, policy, &out);
    else
        yaml_write(&out, policy);
    fputs(text_string(&out), stdout);
    /* The report comes last, so that on a terminal the policy doesn't scroll it away. */
    fflush(stdout);
    print_settings(config, as_json ? SETTING_UNSUPPORTED : SETTING_KEPT);
    text_free(&out);
    arena_free(&arena);
    config_free(config);
    return EXIT_DONE;
}

int check_command(int argc, char **argv)
{
    static const char *const formats[] = {"yaml", "json", NULL};
    struct words paths = {0};
    const char *output = "yaml";
    struct flag flags[] = {
        config_flag(&paths),
        {"output", 'o', "FORMAT", "yaml (the default), or json, which holds the report too.",
         .text = &output, .choices = formats},
    };
    const struct usage usage = {
        .verb = "check",
        .synopsis = "[--config FILE...] [flags]",
        .description =
            "Merge configuration files into one policy, and print it in berth's own format.\n"
            "Standard error lists each setting as kept, changed or unsupported. With no\n"
            "files, print the defaults.",
        .examples = "  berth check > berth.yaml\n"
                    "  berth check --config kube-scheduler.yaml > berth.yaml\n"
                    "  kubectl get configmap scheduler -o yaml | berth check --config -",
        .flags = flags,
        .flag_count = ARRAY_LEN(flags),
    };
    int status = EXIT_DONE;

    flags[0].greedy = true;
    if (flags_parse(&usage, argc, argv, &status))
        status = check(&paths, string_equal(output, "json"));
    vector_free(&paths);
    return status;
}
