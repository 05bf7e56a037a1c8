#include "cli/commands.h"

#include <stdlib.h>

#include "cli/io.h"
#include "store/folder.h"
#include "store/token_file.h"

static bool check_has_no_tokens(token_store *copy, failure *why)
{
    token_list there;
    bool ok = copy->type->read(copy, &there, why) &&
              (there.count == 0 || fail(why, FAILURE_INVALID, "the folder already has tokens"));
    free(there.items);
    return ok;
}

bool back_up_folder(const options *given)
{
    const char *source = given->operands[0];
    const char *target = given->operands[1];
    token_store *original = token_file_open(source);
    token_store *copy = token_file_open(target);
    token_list all = {0};
    failure why;
    backup worlds;
    bool ok =
        ((backup_open(&worlds, source, &why) && original->type->read(original, &all, &why)) ||
         report(source, &why)) &&
        ((check_has_no_tokens(copy, &why) && backup_copy(&worlds, target, &why) &&
          (all.count == 0 || copy->type->put(copy, all, &why)) && backup_finish(&worlds, &why)) ||
         report(target, &why));
    backup_close(&worlds);
    free(all.items);
    token_store_close(original);
    token_store_close(copy);
    return ok;
}
