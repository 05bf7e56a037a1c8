#include "step/scratch.h"

rw_scratch *rw_scratch_create(uint32_t share_count)
{
    rw_scratch *scratch = rw_allocate_aligned(sizeof *scratch + share_count * sizeof(rw_notes));
    scratch->share_count = share_count;
    return scratch;
}

void rw_scratch_destroy(rw_scratch *scratch)
{
    for (uint32_t i = 0; i < scratch->share_count; i++) {
        rw_notes *notes = &scratch->notes[i];
        free(notes->overlaps.items);
        free(notes->findings.items);
        free(notes->idle_pairs.items);
        free(notes->refits.items);
        free(notes->flights.items);
        free(notes->escaped.items);
    }
    free(scratch->keys.items);
    free(scratch->held.items);
    free(scratch->responses);
    free(scratch);
}
