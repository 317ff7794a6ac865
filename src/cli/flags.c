#include "cli/flags.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/layout.h"
#include "cli/reference.h"
#include "codec/time.h"

enum {
    HELP_WIDTH = 80
};

struct parser {
    const struct usage *usage;
    char **next;
    char **end;
    struct error error;
};

static const struct flag help_flag = {.name = "help", .letter = 'h', .help = "Show this help."};

static void append_spelling(struct text *out, const struct flag *flag)
{
    if (flag->letter)
        text_format(out, "  -%c, --%s", flag->letter, flag->name);
    else
        text_format(out, "      --%s", flag->name);
    if (flag->value_name)
        text_format(out, " %s%s", flag->value_name, flag->greedy ? "..." : "");
}

static void print_flags(const struct usage *usage)
{
    struct text line = {0};
    size_t indent = 0;

    for (size_t i = 0; i < usage->flag_count; i++) {
        text_truncate(&line, 0);
        append_spelling(&line, &usage->flags[i]);
        indent = MAX(indent, line.length + 2);
    }
    for (size_t i = 0; i <= usage->flag_count; i++) {
        const struct flag *flag = i < usage->flag_count ? &usage->flags[i] : &help_flag;

        text_truncate(&line, 0);
        append_spelling(&line, flag);
        layout_pad(&line, indent > line.length ? indent - line.length : 1);
        layout_wrap(&line, flag->help, indent, HELP_WIDTH);
        puts(text_string(&line));
    }
    text_free(&line);
}

static void print_help(const struct usage *usage)
{
    printf("Usage: berth %s %s\n\n%s\n\nFlags:\n", usage->verb, usage->synopsis,
           usage->description);
    print_flags(usage);
    if (usage->examples)
        printf("\nExamples:\n%s\n", usage->examples);
}

int usage_complain(const struct usage *usage, const char *format, ...)
{
    struct text message = {0};
    va_list arguments;

    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    command_say("%s", text_string(&message));
    fprintf(stderr, "Run 'berth %s --help' for usage.\n", usage->verb);
    text_free(&message);
    return EXIT_BAD_INPUT;
}

/* A lone dash stands for standard input. */
static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1];
}

/* Sets *value to what is attached to the flag, or NULL. */
static const struct flag *find_flag(const struct usage *usage, const char *word, const char **value)
{
    for (size_t i = 0; i < usage->flag_count; i++) {
        const struct flag *flag = &usage->flags[i];
        const char *rest;

        if (word[1] == '-') {
            if (!string_starts_with(word + 2, flag->name))
                continue;
            rest = word + 2 + strlen(flag->name);
            if (*rest && *rest != '=')
                continue;
        } else if (word[1] == flag->letter) {
            rest = word + 2;
        } else {
            continue;
        }
        *value = *rest ? rest + (*rest == '=') : NULL;
        return flag;
    }
    return NULL;
}

static bool set_switch(const struct flag *flag, const char *value, struct error *error)
{
    if (value && !string_equal(value, "true") && !string_equal(value, "false"))
        return error_set(error, "--%s takes true or false, not \"%s\"", flag->name, value);
    *flag->on = !string_equal(value, "false");
    return true;
}

static bool set_number(const struct flag *flag, const char *value, struct error *error)
{
    char *end;

    errno = 0;

    int64_t number = strtoll(value, &end, 10);

    if (errno || *end || number < flag->least || number > flag->most)
        return error_set(error,
                         "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"",
                         flag->name, flag->least, flag->most, value);
    *flag->number = number;
    return true;
}

static bool set_duration(const struct flag *flag, const char *value, struct error *error)
{
    if (!duration_parse(value, flag->duration) || *flag->duration <= 0)
        return error_set(error, "--%s takes a duration such as 15s or 500ms, not \"%s\"",
                         flag->name, value);
    return true;
}

static bool set_text(const struct flag *flag, const char *value, struct error *error)
{
    struct text choices = {0};
    bool allowed = !flag->choices;

    for (const char *const *choice = flag->choices; choice && *choice; choice++) {
        allowed = allowed || string_equal(*choice, value);
        if (choices.length)
            text_append(&choices, choice[1] ? ", " : " or ");
        text_append(&choices, *choice);
    }
    if (allowed)
        *flag->text = value;
    else
        error_set(error, "--%s takes %s, not \"%s\"", flag->name, text_string(&choices), value);
    text_free(&choices);
    return allowed;
}

static const char *take_plain_word(struct parser *parser)
{
    return parser->next < parser->end && !is_flag(*parser->next) ? *parser->next++ : NULL;
}

static bool take_flag(struct parser *parser, const char *word)
{
    const char *value = NULL;
    const struct flag *flag = find_flag(parser->usage, word, &value);

    if (!flag)
        return error_set(&parser->error, "unknown flag %.*s", (int)strcspn(word, "="), word);
    if (flag->on) {
        /* `--name false` must not turn the switch on. */
        if (!value && parser->next < parser->end &&
            (string_equal(*parser->next, "true") || string_equal(*parser->next, "false")))
            value = *parser->next++;
        return set_switch(flag, value, &parser->error);
    }
    if (!value)
        value = take_plain_word(parser);
    if (!value || !*value)
        return error_set(&parser->error, "--%s needs a value: %s", flag->name, flag->value_name);
    if (flag->number)
        return set_number(flag, value, &parser->error);
    if (flag->duration)
        return set_duration(flag, value, &parser->error);
    if (flag->text)
        return set_text(flag, value, &parser->error);
    for (; value; value = flag->greedy ? take_plain_word(parser) : NULL)
        vector_push(flag->list, value);
    return true;
}

static bool take_operand(struct parser *parser, const char *word)
{
    if (!parser->usage->operands)
        return error_set(&parser->error, "unexpected argument \"%s\"", word);
    vector_push(parser->usage->operands, word);
    return true;
}

static bool asks_for_help(int argc, char **argv)
{
    for (int i = 1; i < argc && !string_equal(argv[i], "--"); i++) {
        if (string_equal(argv[i], "--help") || string_equal(argv[i], "-h"))
            return true;
    }
    return false;
}

static const struct reference_format *format_asked_for(int argc, char **argv)
{
    if (argc != 2 || !string_starts_with(argv[1], REFERENCE_FLAG))
        return NULL;
    return reference_format_find(argv[1] + strlen(REFERENCE_FLAG));
}

bool flags_parse(const struct usage *usage, int argc, char **argv, int *status)
{
    struct parser parser = {.usage = usage, .next = argv + 1, .end = argv + argc};
    const struct reference_format *format = format_asked_for(argc, argv);
    bool flags_ended = false;

    if (format) {
        format->describe(usage);
        *status = EXIT_DONE;
        return false;
    }
    if (asks_for_help(argc, argv)) {
        print_help(usage);
        *status = EXIT_DONE;
        return false;
    }
    while (parser.next < parser.end) {
        const char *word = *parser.next++;
        bool taken = true;

        if (flags_ended || !is_flag(word))
            taken = take_operand(&parser, word);
        else if (string_equal(word, "--"))
            flags_ended = true;
        else
            taken = take_flag(&parser, word);
        if (!taken) {
            *status = usage_complain(usage, "%s", parser.error.message);
            return false;
        }
    }
    return true;
}
