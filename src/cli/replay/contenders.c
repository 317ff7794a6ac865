#include "cli/replay/contenders.h"

#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/configure.h"
#include "offline/replay/thousandths.h"

static struct contender *add_contender(struct contenders *contenders, const char *name,
                                       const struct words *configs)
{
    struct contender contender = {.name = name};

    VECTOR_EACH (path, configs)
        vector_push(&contender.configs, *path);
    vector_push(&contenders->list, contender);
    return &contenders->list.items[contenders->list.count - 1];
}

static struct contender *find_contender(const struct contenders *contenders, const char *name)
{
    VECTOR_EACH (contender, &contenders->list) {
        if (string_equal(contender->name, name))
            return contender;
    }
    return NULL;
}

/* "policies/packed.yaml" gives "packed", unless that is taken. */
static const char *name_after(struct contenders *contenders, const char *path)
{
    const char *base = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *dot = strrchr(base, '.');
    const char *name =
        dot && dot > base ? arena_copy_bytes(&contenders->arena, base, (size_t)(dot - base)) : base;

    return find_contender(contenders, name) ? path : name;
}

/* The word is FILE or NAME=FILE. */
static bool add_compared(struct contenders *contenders, const char *word,
                         const struct words *configs)
{
    const char *equals = access(word, F_OK) == 0 ? NULL : strchr(word, '=');
    const char *name = equals ? arena_copy_bytes(&contenders->arena, word, (size_t)(equals - word))
                              : name_after(contenders, word);
    struct contender *contender = find_contender(contenders, name);

    if (equals && (!*name || !equals[1])) {
        command_say("--compare takes FILE or NAME=FILE, not \"%s\"", word);
        return false;
    }
    if (contender == contenders->list.items) {
        command_say("--compare %s: the first policy is called \"%s\"; choose another name", word,
                    name);
        return false;
    }
    if (!contender)
        contender = add_contender(contenders, name, configs);
    vector_push(&contender->configs, equals ? equals + 1 : word);
    return true;
}

static bool can_be_read_again(const char *path)
{
    struct stat status;

    if (!string_equal(path, "-") && (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode)))
        return true;
    command_say("--config %s is a stream, but --compare reads it once for each policy", path);
    return false;
}

bool contenders_read(struct contenders *contenders, const struct words *configs,
                     const struct words *compared)
{
    add_contender(contenders, configs->count ? "baseline" : "default", configs);
    VECTOR_EACH (word, compared) {
        if (!add_compared(contenders, *word, configs))
            return false;
    }
    VECTOR_EACH (path, configs) {
        if (compared->count && !can_be_read_again(*path))
            return false;
    }
    VECTOR_EACH (contender, &contenders->list) {
        contender->policy = configure_policy(&contender->configs);
        if (!contender->policy)
            return false;
        if (policy_headroom_gets_rounded(contender->policy))
            command_say("warning: %s: a replay rounds the headroom for each GPU to whole CPUs",
                        contender->name);
    }
    return true;
}

void contenders_free(struct contenders *contenders)
{
    VECTOR_EACH (contender, &contenders->list) {
        vector_free(&contender->configs);
        policy_free(contender->policy);
    }
    vector_free(&contenders->list);
    arena_free(&contenders->arena);
}
