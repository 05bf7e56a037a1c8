#include "cli/visit.h"

#include "cli/commands.h"

bool call_server(const options *given, ws_request visit)
{
    failure why;
    visit.address = given->server;
    visit.token = given->token;
    visit.authorities = given->authorities;
    visit.world = given->world;
    visit.name = given->name;
    return ws_client_run(&visit, &why) ||
           report(authority_format(&given->server.server).text, &why);
}

bool report_unless_done(const msg_Reply *reply)
{
    if (reply->which_result != msg_Reply_error_tag)
        return true;
    failure why;
    fail(&why, FAILURE_INVALID, "%s", span_of(reply->error.message).data);
    return report("rotorwire", &why);
}
