#include "step/scratch.h"

rw_scratch *rw_scratch_create(uint32_t share_count)
{
    rw_scratch *scratch = rw_allocate_aligned(sizeof *scratch + share_count * sizeof(rw_notes));
    scratch->share_count = share_count;
    scratch->found = rw_allocate(share_count * sizeof *scratch->found);
    return scratch;
}

void rw_scratch_destroy(rw_scratch *scratch)
{
    for (uint32_t i = 0; i < scratch->share_count; i++) {
        rw_notes *notes = &scratch->notes[i];
        free(notes->overlaps.items);
        free(notes->findings.items);
        free(notes->idle_pairs.items);
        free(notes->demands.items);
        free(notes->seams.items);
        free(scratch->found[i].hits.items);
        free(notes->refits.items);
        free(notes->flights.items);
        free(notes->escaped.items);
    }
    for (int batch = 0; batch < RW_BATCHES; batch++)
        free(scratch->batches[batch].items);
    free(scratch->found);
    free(scratch->forces.items);
    free(scratch->findings.items);
    free(scratch->due_watches.items);
    free(scratch->islands.items);
    free(scratch->island_by_slot.items);
    free(scratch->kinematic.items);
    free(scratch->neighbours.items);
    free(scratch->impacts.items);
    free(scratch->struck.items);
    free(scratch->saved_contacts.items);
    free(scratch->held.items);
    free(scratch->responses);
    free(scratch);
}
