#include "cli/configure.h"

#include "cli/commands.h"
#include "engine/engine.h"

struct flag config_flag(struct words *paths)
{
    return (struct flag){
        .name = "config",
        .value_name = "FILE",
        .help = "berth's own configuration, another scheduler's, or a ConfigMap that holds one. "
                "May be repeated; later files win.",
        .list = paths,
    };
}

struct config *configure(const struct words *paths)
{
    struct config *config = config_create(engine_has_plugin);
    struct error error;

    VECTOR_EACH (path, paths) {
        if (!config_read_file(config, *path, &error)) {
            command_say("%s", error.message);
            config_free(config);
            return NULL;
        }
    }
    return config;
}

void print_settings(const struct config *config, enum setting_fate mildest)
{
    struct text line = {0};

    VECTOR_EACH (setting, &config->report) {
        if (setting->fate < mildest)
            continue;
        text_truncate(&line, 0);
        setting_describe(setting, &line);
        command_say("%s%s", setting->fate == SETTING_UNSUPPORTED ? "warning: " : "",
                    text_string(&line));
    }
    text_free(&line);
}

struct policy *configure_policy(const struct words *paths)
{
    struct config *config = configure(paths);

    if (!config)
        return NULL;
    print_settings(config, SETTING_UNSUPPORTED);

    struct policy *policy = config_take_policy(config);

    config_free(config);
    return policy;
}
