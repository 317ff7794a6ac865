#include "cli/reference.h"

#include <stdio.h>

const struct reference_format *reference_format_find(const char *name)
{
    static const struct reference_format *const formats[] = {&manual_format, &bash_format,
                                                             &zsh_format, &fish_format};

    for (size_t i = 0; i < ARRAY_LEN(formats); i++) {
        if (string_equal(name, formats[i]->name))
            return formats[i];
    }
    return NULL;
}

void reference_print(const struct reference_format *format, const struct verb *verbs, size_t count)
{
    struct text name = {0};
    struct text flag = {0};

    text_format(&flag, REFERENCE_FLAG "%s", format->name);
    format->begin(verbs, count);
    for (size_t i = 0; i < count; i++) {
        text_truncate(&name, 0);
        text_append(&name, verbs[i].name);
        verbs[i].run(2, (char *[]){name.bytes, flag.bytes, NULL});
    }
    if (format->end)
        format->end();
    text_free(&name);
    text_free(&flag);
}

bool flag_takes_path(const struct flag *flag)
{
    return string_equal(flag->value_name, "FILE") || string_equal(flag->value_name, "PATH");
}

void reference_print_words(const char *const *words)
{
    for (const char *const *word = words; word && *word; word++)
        printf("%s%s", word == words ? "" : " ", *word);
}

void reference_print_summary(const char *help, const char *special, const char *apostrophe)
{
    for (const char *next = help; *next; next++) {
        if (*next == '.' && (next[1] == ' ' || !next[1]))
            break;
        if (strchr(special, *next))
            putchar('\\');
        if (*next == '\'')
            fputs(apostrophe, stdout);
        else
            putchar(*next);
    }
}
