#include "cli/replay/markup.h"

#include <stdio.h>

void print_escaped(const char *string)
{
    struct text plain = {0};

    text_append_plain(&plain, string);
    for (const char *at = text_string(&plain); *at; at++) {
        if (strchr("&<>\"'", *at))
            printf("&#%d;", *at);
        else
            putchar(*at);
    }
    text_free(&plain);
}

void print_element(const char *tag, const char *text)
{
    printf("<%s>", tag);
    print_escaped(text);
    printf("</%s>\n", tag);
}

static const char *class_of(const struct sheet *sheet, size_t column)
{
    if (sheet->ends_in_prose && column + 1 == sheet->headings.count)
        return " class=\"prose\"";
    return column < sheet->labels ? " class=\"label\"" : "";
}

void print_sheet_markup(const struct sheet *sheet)
{
    size_t columns = sheet->headings.count;

    if (!sheet->cells.count)
        return;
    fputs("<div class=\"sheet\" role=\"region\" tabindex=\"0\" aria-label=\"", stdout);
    print_escaped(sheet->title);
    fputs("\"><table>\n<thead><tr>", stdout);
    for (size_t column = 0; column < columns; column++) {
        printf("<th scope=\"col\"%s>", class_of(sheet, column));
        print_escaped(sheet->headings.items[column]);
        fputs("</th>", stdout);
    }
    puts("</tr></thead>\n<tbody>");
    for (size_t row = 0; row < sheet->cells.count; row += columns) {
        fputs("<tr>", stdout);
        for (size_t column = 0; column < columns; column++) {
            bool is_label = column < sheet->labels;

            printf("<%s%s>", is_label ? "th scope=\"row\"" : "td", class_of(sheet, column));
            print_escaped(sheet->cells.items[row + column].text);
            fputs(is_label ? "</th>" : "</td>", stdout);
        }
        puts("</tr>");
    }
    puts("</tbody></table></div>");
}
