#include "core/directory.h"

#include "core/check.h"

rw_status rw_choose_id(uint32_t asked, uint32_t last, uint32_t *id, rw_error *error)
{
    if (asked == 0 && last == UINT32_MAX)
        return rw_fail(error, RW_LIMIT, "id", "every id up to %u has been used", last);
    if (asked != 0 && asked <= last)
        return rw_fail(error, RW_INVALID, "id", "must be above %u, the highest so far, but is %u",
                       last, asked);
    *id = asked != 0 ? asked : last + 1;
    return RW_OK;
}

static rw_listing *listing_of(const rw_directory *directory, uint32_t id)
{
    if (directory->size == 0)
        return NULL;
    return bsearch(&id, directory->listings.items, directory->listings.count, sizeof(rw_listing),
                   rw_compare_indices);
}

void rw_directory_add(rw_directory *directory, uint32_t id, uint32_t slot)
{
    *rw_append(&directory->listings) = (rw_listing){id, slot};
    directory->size++;
}

uint32_t rw_directory_find(const rw_directory *directory, uint32_t id)
{
    const rw_listing *listing = listing_of(directory, id);
    return listing ? listing->slot : RW_NONE;
}

void rw_directory_remove(rw_directory *directory, uint32_t id)
{
    rw_listing *listing = listing_of(directory, id);
    if (listing)
        listing->slot = RW_NONE;
    if (--directory->size >= directory->listings.count / 2)
        return;
    rw_listing *listings = directory->listings.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < directory->listings.count; i++)
        if (listings[i].slot != RW_NONE)
            listings[kept++] = listings[i];
    directory->listings.count = kept;
}

void rw_directory_read_ids(const rw_directory *directory, uint32_t *ids)
{
    for (uint32_t i = 0; i < directory->listings.count; i++)
        if (directory->listings.items[i].slot != RW_NONE)
            *ids++ = directory->listings.items[i].id;
}

void rw_directory_free(rw_directory *directory)
{
    free(directory->listings.items);
}
