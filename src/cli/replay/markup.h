/* markup.h - pieces of an HTML page, printed to standard output: text, tables and SVG charts.
 * Every string is escaped. The charts take their colours from the page's style sheet. */
#pragma once

#include "cli/replay/sheets.h"

enum scale {
    SCALE_NUMBER,
    SCALE_PERCENT,
    SCALE_TIME, /* in milliseconds */
};

struct point {
    double x;
    double y;
};

struct line {
    const char *name;
    SLICE(struct point) points;
};

struct axis {
    const char *name;
    enum scale scale;
    double least;
    double most; /* of a y axis: 0 to fit the points */
};

struct line_chart {
    const char *title;
    struct axis x;
    struct axis y;
    SLICE(struct line) lines;
};

/* One bar for each series in each group. */
struct bar_chart {
    const char *title;
    enum scale scale;
    SLICE(const char *) series;
    SLICE(const char *) groups;
    SLICE(double) values; /* group by group; NAN where there is none */
};

void print_escaped(const char *string);
/* Prints <TAG>TEXT</TAG>. */
void print_element(const char *tag, const char *text);
void print_sheet_markup(const struct sheet *sheet);

void print_line_chart(const struct line_chart *chart);
/* Prints nothing if every bar would be empty. */
void print_bar_chart(const struct bar_chart *chart);
