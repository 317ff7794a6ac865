/* routes.h - YuniKorn's REST service, with its paths and field names. */
#pragma once

#include "serve/routes.h"

extern const struct route ws_routes[];

/* Replaces the reply with an error in YuniKorn's form. */
void ws_error(struct http_reply *reply, int status, const char *message);
