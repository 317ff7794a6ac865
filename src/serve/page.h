/* page.h - the page at /, and its files under /page/. They hold no data, so they need no token. */
#pragma once

#include "serve/routes.h"

extern const struct route page_routes[];
