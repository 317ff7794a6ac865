/* config_report.c - what became of each setting. */
#include "dialect/config.h"

const char *setting_fate_name(enum setting_fate fate)
{
    static const char *const names[SETTING_FATE_COUNT] = {
        [SETTING_KEPT] = "kept",
        [SETTING_CHANGED] = "changed",
        [SETTING_UNSUPPORTED] = "unsupported",
    };

    return names[fate];
}

void setting_describe(const struct setting *setting, struct text *out)
{
    text_format(out, "%s:%u: %s", setting->file, setting->line, setting->path);
    if (setting->value)
        text_format(out, " (%s)", setting->value);
    text_format(out, ": %s", setting_fate_name(setting->fate));
    if (setting->note)
        text_format(out, ": %s", setting->note);
}

static struct setting *add_setting(struct config *config, const struct value *value,
                                   enum setting_fate fate)
{
    const char *shown = value->text ? value->text : value_text_at(value, "name");
    struct text path = {0};

    value_append_path(&path, value);

    struct setting setting = {
        .fate = fate,
        .file = config->file,
        .line = config->string_line ? config->string_line : value->line,
        .path = arena_copy(&config->arena, path.length ? text_string(&path) : "the document"),
        .value = shown && !strchr(shown, '\n') ? arena_copy(&config->arena, shown) : NULL,
    };

    text_free(&path);
    vector_push(&config->report, setting);
    return &config->report.items[config->report.count - 1];
}

static void add_noted(struct config *config, const struct value *value, enum setting_fate fate,
                      const char *format, va_list arguments)
{
    struct text note = {0};

    if (!value)
        return;
    text_vformat(&note, format, arguments);
    add_setting(config, value, fate)->note = arena_copy(&config->arena, text_string(&note));
    text_free(&note);
}

void config_kept(struct config *config, const struct value *value)
{
    if (value)
        add_setting(config, value, SETTING_KEPT);
}

void config_changed(struct config *config, const struct value *value, const char *note, ...)
{
    va_list arguments;

    va_start(arguments, note);
    add_noted(config, value, SETTING_CHANGED, note, arguments);
    va_end(arguments);
}

void config_unsupported(struct config *config, const struct value *value, const char *note, ...)
{
    va_list arguments;

    va_start(arguments, note);
    add_noted(config, value, SETTING_UNSUPPORTED, note, arguments);
    va_end(arguments);
}
