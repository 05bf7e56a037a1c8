#include "store/store.h"

static bool check_absent(store *searched, const char *world, arena *memory, failure *why)
{
    history found;
    if (searched->type->read(searched, world, &found, memory, why))
        return fail(why, FAILURE_INVALID, "there is already a world \"%s\"", world);
    return why->kind == FAILURE_NOT_FOUND;
}

bool store_copy_world(store *from, store *to, const char *world, failure *why)
{
    arena memory = {0};
    store_write copy = {.world = world};
    bool ok = check_absent(to, world, &memory, why) &&
              from->type->read(from, world, &copy.added, &memory, why);
    if (ok) {
        to->type->write(to, &copy, 1);
        ok = copy.outcome == WRITE_DURABLE;
        *why = copy.why;
    }
    arena_free(&memory);
    return ok;
}
