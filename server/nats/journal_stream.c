#include "nats/journal_stream.h"

#include "base/duration.h"

/// How long a volume is avoided after a silence, which is about as long as an election takes.
#define DISTRUST (10 * SECOND)

static bool open_volume(journal_stream *opened, const char *topic, stream_options place,
                        failure *why)
{
    opened->topic = topic;
    subject name = subject_of("%s_%s", place.conn->prefix, topic);
    subject subjects = nats_subject(place.conn, subject_of("%s.>", topic).text);
    jetstream_plan plan = {.may_create = place.may_create};
    jsStreamConfig_Init(&plan.config);
    plan.config.Name = name.text;
    plan.config.Subjects = (const char *[]){subjects.text};
    plan.config.SubjectsLen = 1;
    plan.config.Replicas = place.replicas;
    plan.config.Discard = js_DiscardNew;
    plan.config.AllowDirect = true;
    return jetstream_open(&opened->stream, place.conn, plan, why);
}

bool journal_streams_open(journal_stream *all, reserve *room, stream_options place, failure *why)
{
    all[0].room = all[1].room = room;
    if (!open_volume(&all[0], "journal", place, why))
        return false;
    place.replicas = all[0].stream.replicas;
    return open_volume(&all[1], "journal2", place, why);
}

void journal_streams_close(journal_stream *all)
{
    for (size_t i = 0; i < JOURNAL_STREAMS; i++)
        jetstream_close(&all[i].stream);
}

uint64_t journal_choose_segment(const journal_stream *all, uint64_t wanted)
{
    uint64_t silence = all[stream_of_segment(wanted)].stream.last_timeout;
    uint64_t others = all[stream_of_segment(wanted + 1)].stream.last_timeout;
    return wanted + (silence > others && uv_hrtime() < silence + DISTRUST);
}

void journal_separate_leaders(journal_stream *all)
{
    if (all[0].stream.replicas < 2)
        return;
    leader_info first = jetstream_leader(&all[0].stream);
    leader_info second = jetstream_leader(&all[1].stream);
    if (second.has_current_replica && strcmp(first.server.text, second.server.text) == 0)
        jetstream_step_down(&all[1].stream);
}
