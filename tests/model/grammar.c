#include "grammar.h"

#include <stdio.h>
#include <stdlib.h>

#include "dice.h"
#include "fuzz.h"
#include "invent.h"
#include "sim/convert/body.h"
#include "sim/convert/joint.h"
#include "sim/convert/soft.h"

/// In a rule, | parts the choices, <name> stands for another rule, and ' for a double quote.
static const char *const rules[][2] = {
    {"scene", "{'dimension':<dimension>,<setting>,'layers':['a'],'materials':[<material>],"
              "'bodies':[<ground>,{<shape>,'position':[0,2]}]}"},
    {"setting", "'name':''|'gravity':[0]|'allowSleep':false|'tickRate':1|'tickRate':1000|"
                "'substeps':1|'bounds':{'min':[-20,-20],'max':[20,20]}|"
                "'bounds':{'min':[-1e6,-1e6],'max':[1e6,1e6]}"},
    {"ground", "{'kind':'STATIC','halfSpace':{}}|"
               "{'kind':'STATIC','position':[0,-1],'box':{'halfExtents':[9,1,9]}}|"
               "{'kind':'KINEMATIC','position':[0,-1],'box':{'halfExtents':[1]},'spin':[1]}"},
    {"command", "<change>}|<change>}|<change>}|<change>}|<change>}|<change>}|<step>|<step>|<step>|"
                "{<seq>,'batch':{'commands':[<changes>]}}|{<seq>,'batch':{'commands':[<changes>]}}|"
                "<other>"},
    {"step", "{'step':{'ticks':1}}|{'step':{'ticks':2}}|{'step':{'ticks':9}}"},
    {"other", "{<seq>,'schedule':{'delay':<few>,'commands':[<changes>]}}|{<seq>,'cancel':<few>}|"
              "{<seq>,'schedule':{'delay':<few>,'commands':[<changes>]}}|"
              "{<seq>,'sit':<name>}|{<seq>,'sit':<name>}|{'sit':''}|"
              "{'step':{'ticks':45}}|{'getScene':{}}|{'reset':{}}|"
              "{'lockstep':{'worlds':['a'],'ticks':1,'actions':{'bodies':[<body>],"
              "'forces':<full>,'joints':[<joint>],'efforts':[<number>]}}}|"
              "{'lockstep':{'worlds':['a'],'ticks':1,'actions':{'bodies':[<body>],"
              "'forces':<full>}}}"},
    {"changes", "<change>},<change>}|<change>},<change>}|<change>},<changes>"},
    {"change", "{<seq>,<on_body>|{<seq>,<on_body>|{<seq>,<on_body>|{<seq>,<on_joint>|"
               "{<seq>,<on_joint>|{<seq>,<on_soft>|{<seq>,<on_soft>|{<on_world>|"
               "{<seq>,<on_seat>"},
    {"seq", "'seq':0|'seq':0|'seq':0|'seq':0|'seq':1|'seq':3"},
    {"on_body", "'spawn':{<shape>,'position':<place>,<body_keys>}|"
                "'spawn':{<shape>,'position':<place>,<body_keys>}|"
                "'changeBody':{'id':<body>,<body_keys>}|'changeBody':{'id':<body>,<body_keys>}|"
                "'changeBody':{'id':<body>,'position':<place>}|'changeBody':{'id':<body>,<shape>}|"
                "'impulse':{'body':<any>,<push>}|'setLayer':{'body':<any>,'layer':<name>}|"
                "'remove':{'body':<any>}"},
    {"push", "'linear':<vector>|'angular':<bivector>|'linear':<vector>,'point':<place>"},
    {"body_keys", "<body_key>|<motion>|<motion>,<body_key>|<kind>,<body_key>|<kind>,<motion>"},
    {"kind", "'kind':'STATIC'|'kind':'KINEMATIC'|'kind':'DYNAMIC'|'kind':'DYNAMIC'"},
    {"motion", "'velocity':<vector>|'spin':<bivector>|'rotation':<bivector>|"
               "'velocity':<vector>,'spin':<bivector>,'rotation':<bivector>"},
    {"body_key",
     "'mass':<size>|'density':<size>|'name':<name>|'layer':<name>|'material':<name>|"
     "'sensor':<bool>|'bullet':<bool>|'asleep':<bool>|'disabled':<bool>|'owner':<name>|"
     "'linearDamping':<size>|'angularDamping':<size>|'gravityScale':<number>|"
     "'force':<vector>|'torque':<bivector>|'locked':{'axes':[<few>]}|"
     "'locked':{'planes':[<few>]}|'locked':{'rotation':true}|"
     "'character':{'walk':<vector>,'jump':<size>}|'data':<name>|'group':<name>|'group':''|"
     "'centerOfMass':<vector>|'inertia':<inertia>|'surfaceVelocity':<vector>"},
    {"inertia", "[<size>]|[1,0,1,0,0,<size>]|[1,<number>,1,0,0,1]|[1,0,0,0,0,1]|<bivector>"},
    {"shape", "<convex>|<convex>|<convex>|<convex>|<convex>|<rare_shape>|"
              "'compound':{'parts':[{<convex>,'position':<vector>},{<convex>,<part_key>}]}"},
    {"part_key", "'rotation':[1]|'rotation':[1]|'layer':<name>|'material':<name>"},
    {"rare_shape", "'halfSpace':{'normal':<vector>}|'polytope':{'name':'simplex','edge':<size>}|"
                   "'hull':{'points':[<full>,<full>,<full>,<full>,<full>,<full>,<full>]}|"
                   "'heightField':{'counts':[2],'heights':[0,<number>,0,1]}"},
    {"convex", "'ball':{'radius':<size>}|'box':{'halfExtents':[<size>]}|"
               "'box':{'halfExtents':[<size>,<size>,<size>]}|'box':{'halfExtents':[<size>,<size>]}|"
               "'capsule':{'radius':<size>,'halfLength':<size>}|"
               "'cylinder':{'radius':<size>,'halfLength':<size>}"},
    {"on_joint",
     "'addJoint':{<joined>,<joint_kind>}|'addJoint':{<joined>,<joint_kind>}|"
     "'addJoint':{<joined>,<joint_kind>,<joint_key>}|"
     "'changeJoint':{'id':<joint>,<joint_key>}|'changeJoint':{'id':<joint>,<joint_key>}|"
     "'addJoint':{'kind':<coupling>,'leader':<joint>,'follower':<joint>,'ratio':<number>}|"
     "'addJoint':{'kind':<coupling>,'leader':<joint>,'follower':<joint>}|'removeJoint':<joint>"},
    {"coupling", "'GEAR'|'TENDON'"},
    {"joined", "'body':<body>|'body':<body>,'base':<body>|'body':<body>,'base':<body>|"
               "'bodyName':<name>|'id':<joint>,'body':<any>"},
    {"joint_kind", "'kind':'POINT'|'kind':'HINGE'|'kind':'HINGE'|'kind':'SLIDER'|'kind':'WELD'|"
                   "'kind':'ROD'|'kind':'ROPE'|'kind':'SPRING'|'kind':'DRAG'"},
    {"joint_key", "'anchor':<place>|'baseAnchor':<place>|'axis':<vector>|'plane':<bivector>|"
                  "'length':<size>|'rest':<number>,'stiffness':<size>|'damping':<size>|"
                  "'lower':-<size>,'upper':<size>|'motorSpeed':<number>,'maxForce':<size>|"
                  "'effort':<number>|'breakForce':<size>|'collide':<bool>|'disabled':<bool>|"
                  "'armature':<size>|'position':<number>|'speed':<number>|'maxForce':<size>|"
                  "'lowerTwist':-1,'upperTwist':<few>|'restRotation':<bivector>,'stiffness':<size>|"
                  "'motorSpin':<bivector>|'torque':<bivector>"},
    {"on_soft",
     "'spawnSoft':{<soft_form>,'position':<place>,<new_soft_key>}|"
     "'changeSoft':{'id':<soft>,<soft_change>}|'changeSoft':{'id':<soft>,<soft_change>}"},
    {"soft_form", "'rope':{'from':<vector>,'to':<vector>,'count':3}|<nodes>|"
                  "<nodes>,'links':[{'a':0,'b':1},{'a':1,'b':2,'restLength':<size>}]|<solid>"},
    {"nodes", "'nodes':[<node>,<node>,<node>]"},
    {"node", "{'position':<vector>}|{'position':<vector>,'velocity':<vector>}|"
             "{'position':<vector>,'mass':<size>}|{'position':<vector>,'pinned':true}"},
    {"new_soft_key", "<soft_key>|'model':'MATRIX'|'velocity':<vector>|'rotation':<bivector>|"
                     "'mass':<size>|'asleep':true|'attachments':[<attachment>]"},
    {"attachment", "{'node':0,'body':<body>}|{'node':1,'body':<body>,'anchor':<place>}"},
    {"soft_change", "<soft_key>|<soft_key>|'nodes':[{'node':<few>,'position':<place>}]|"
                    "'nodes':[{'node':<few>,'velocity':<vector>,'pinned':<bool>}]|"
                    "'links':[{'a':0,'b':1,'restLength':<size>}]|'detach':[<few>]|"
                    "'attach':[<attachment>]"},
    {"soft_key", "'stiffness':<size>|'damping':<size>|'nodeRadius':<size>|'restScale':<size>|"
                 "'volumeStiffness':<size>|'tearStrain':<size>|'drag':<size>|'substeps':<few>|"
                 "'selfCollision':<bool>|'disabled':<bool>|'layer':<name>|'material':<name>"},
    {"on_seat", "'addSeat':{'name':<name>,'inputs':[<input>,<input>]}|'removeSeat':<name>|"
                "'addSeat':{'name':<name>,'timeout':<size>,'inputs':[<input>]}|"
                "'input':{'seat':<name>,'values':[<number>]}|'input':{'values':[1],'tick':<few>}|"
                "'input':{'seat':<name>,'values':[-1,1],'tick':20}|'setData':{'data':<name>}|"
                "'setData':{'seat':<name>,'data':<name>}"},
    {"input", "{'body':<body>,'local':<bool>,<body_amount>}|{'body':<body>,<body_amount>}|"
              "{'joint':<joint>,<joint_amount>}|{'min':0,'max':<size>}"},
    {"body_amount", "'force':<vector>|'torque':<bivector>|'walk':<vector>|'jump':<size>|"
                    "'impulse':<vector>,'cooldown':<size>|'angularImpulse':<bivector>"},
    {"joint_amount", "'motorSpeed':<number>|'effort':<number>|'rest':<number>"},
    {"on_world", "'addLayer':<name>|'setLayerRule':{'a':<name>,'b':<name>,'collide':<bool>}|"
                 "'setMaterial':<material>|'setGravity':{'gravity':<vector>}|"
                 "'setMaterialPair':{'a':<name>,'b':<name>,'friction':<size>}|"
                 "'setSpeed':{'speed':<size>}"},
    {"material",
     "{'name':'a','friction':<few>,'restitution':1}|{'name':'default','restitution':0.5}|"
     "{'name':'a','rollingResistance':0.1}"},
    {"place", "[0,1]|<vector>|<vector>|<vector>|[<edge>]|[<number>,<edge>]"},
    {"edge", "20|-20|19.99999|50|1e5|-1e5|1e6|-1e6|999999.9"},
    {"name", "'a'|'a'|'b'|'default'"},
    {"bool", "true|false"},
    {"few", "0|1|1|2|3"},
};

typedef struct writer {
    uint32_t dimension;
    uint32_list bodies, soft_bodies, joints;
    buffer *out;
} writer;

static void write_number(writer *to, double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.10g", value);
    buffer_append_text(to->out, text);
}

static void write_numbers(writer *to, size_t count)
{
    // Most lists are plain, or few would be accepted.
    bool is_wild = one_in(3);
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(to->out, i == 0 ? "[" : ",");
        write_number(to, is_wild ? invent_float() : (double)roll(4000) / 1000 - 2);
    }
    buffer_append_text(to->out, "]");
}

static void write_id(writer *to, uint32_list ids)
{
    uint32_t last = ids.count > 0 ? ids.items[ids.count - 1] : 0;
    write_number(to, ids.count > 0 && !one_in(8) ? ids.items[roll(ids.count)]
                                                 : (uint32_t)(last + roll(3)));
}

static void expand(writer *to, const char *choices);

static void write_rule(writer *to, span name)
{
    static const double sizes[] = {1e-30, 1e-9, 1e-3, 1e-3, 0.01, 50, 1e3, 25000, 1e5, 1e9, 1e18};
#define IS(text) (name.size == strlen(text) && memcmp(name.data, text, name.size) == 0)
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (IS(rules[i][0])) {
            expand(to, rules[i][1]);
            return;
        }
    }
    uint32_t n = to->dimension;
    if (IS("dimension"))
        write_number(to, n);
    else if (IS("number"))
        write_number(to, invent_float());
    else if (IS("size"))
        write_number(to, one_in(6) ? PICK(sizes) : (double)(1 + roll(10)) / 10);
    else if (IS("vector") || IS("full"))
        write_numbers(to, IS("full") ? n : 1 + roll(n));
    else if (IS("bivector"))
        write_numbers(to, 1 + roll(rw_plane_count(n)));
    else if (IS("solid")) // one of 5D has 120 cells, which would take most of the time
        expand(to, n < 5 || one_in(20) ? "'block':{'halfExtents':[<size>],'counts':[2]}|"
                                         "'cloth':{'halfExtents':[<size>],'counts':[2]}"
                                       : "<nodes>");
    else if (IS("joint"))
        write_id(to, to->joints);
    else
        write_id(to, IS("soft") || (IS("any") && one_in(3)) ? to->soft_bodies : to->bodies);
}

static void expand(writer *to, const char *choices)
{
    const char *chosen = choices;
    size_t count = 1;
    for (const char *bar = strchr(choices, '|'); bar; bar = strchr(bar + 1, '|'))
        chosen = one_in(++count) ? bar + 1 : chosen;
    for (const char *next = chosen; *next && *next != '|'; next++) {
        if (*next != '<') {
            buffer_append(to->out, *next == '\'' ? "\"" : next, 1);
            continue;
        }
        span name = {next + 1, strcspn(next + 1, ">")};
        write_rule(to, name);
        next += name.size + 1;
    }
}

void write_random_scene(uint32_t dimension, buffer *out)
{
    expand(&(writer){dimension, .out = out}, "<scene>");
}

void write_random_command(const world *target, buffer *out)
{
    arena memory = {0};
    converter c = world_converter(target, &memory, NULL);
    const rw_world *physics = target->physics;
    expand(&(writer){target->dimension, write_body_ids(&c, physics), write_soft_ids(&c, physics),
                     write_joint_ids(&c, physics, 0), out},
           "<command>");
    arena_free(&memory);
}
