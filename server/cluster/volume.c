#include "cluster/volume.h"

#include "base/duration.h"

/// How long a volume is avoided after a silence, which is about as long as an election takes.
#define DISTRUST (10 * SECOND)

static bool open_volume(volume *opened, const char *topic, premises place, failure *why)
{
    opened->topic = topic;
    subject name = subject_of("%s_%s", place.carrier->prefix, topic);
    subject subjects = bus_subject(place.carrier, subject_of("%s.>", topic).text);
    stream_plan plan = {.may_create = place.may_create};
    jsStreamConfig_Init(&plan.config);
    plan.config.Name = name.text;
    plan.config.Subjects = (const char *[]){subjects.text};
    plan.config.SubjectsLen = 1;
    plan.config.Replicas = place.replicas;
    plan.config.Discard = js_DiscardNew;
    plan.config.AllowDirect = true;
    return stream_open(&opened->stream, place.carrier, plan, why);
}

bool volumes_open(volume *all, reserve *room, premises place, failure *why)
{
    all[0].room = all[1].room = room;
    if (!open_volume(&all[0], "journal", place, why))
        return false;
    place.replicas = all[0].stream.replicas;
    return open_volume(&all[1], "journal2", place, why);
}

void volumes_close(volume *all)
{
    for (size_t i = 0; i < VOLUME_COUNT; i++)
        stream_close(&all[i].stream);
}

uint64_t volumes_choose_leg(const volume *all, uint64_t wanted)
{
    uint64_t silence = all[volume_of(wanted)].stream.last_silence;
    uint64_t others = all[volume_of(wanted + 1)].stream.last_silence;
    return wanted + (silence > others && uv_hrtime() < silence + DISTRUST);
}

void volumes_part_leaders(volume *all)
{
    if (all[0].stream.replicas < 2)
        return;
    leadership first = stream_leadership(&all[0].stream);
    leadership second = stream_leadership(&all[1].stream);
    if (second.has_heir && strcmp(first.server.text, second.server.text) == 0)
        stream_change_leader(&all[1].stream);
}
