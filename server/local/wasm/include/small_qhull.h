/// Comes before each of Qhull's files, and leaves out what the engine never asks for, which is
/// most.
#include <libqhull_r/user_r.h>

#undef qh_KEEPstatistics
#define qh_KEEPstatistics 0
#define qh_NOmerge
#define qh_NOtrace

#include <libqhull_r/qhull_ra.h>

#define qh_fprintf(...) ((void)0)

/// The compiler drops a call that has no effect. These print, or serve options that are not given.
#define LEAVE_OUT(name) __attribute__((const)) __typeof__(qh_##name) qh_##name
LEAVE_OUT(errprint);
LEAVE_OUT(printfacet);
LEAVE_OUT(printfacetlist);
LEAVE_OUT(printlists);
LEAVE_OUT(printmatrix);
LEAVE_OUT(printneighborhood);
LEAVE_OUT(printpoint);
LEAVE_OUT(printpointid);
LEAVE_OUT(printpoints);
LEAVE_OUT(printridge);
LEAVE_OUT(printvertex);
LEAVE_OUT(printvertexlist);
LEAVE_OUT(printsummary);
LEAVE_OUT(printstats);
LEAVE_OUT(printstatistics);
LEAVE_OUT(printallstatistics);
LEAVE_OUT(collectstatistics);
LEAVE_OUT(printhelp_degenerate);
LEAVE_OUT(printhelp_narrowhull);
LEAVE_OUT(printhelp_singular);
LEAVE_OUT(printhelp_topology);
LEAVE_OUT(printhelp_wide);
LEAVE_OUT(printhelp_internal);
LEAVE_OUT(buildtracing);
LEAVE_OUT(option);
LEAVE_OUT(prepare_output);
LEAVE_OUT(produce_output);
LEAVE_OUT(checkfacet);
LEAVE_OUT(checkpolygon);
LEAVE_OUT(check_points);
LEAVE_OUT(initthresholds);
LEAVE_OUT(projectinput);
LEAVE_OUT(scaleinput);
LEAVE_OUT(rotateinput);
LEAVE_OUT(scalelast);
LEAVE_OUT(setdelaunay);
LEAVE_OUT(setfeasible);
LEAVE_OUT(copyfilename);

// For its options about files, and its reports of progress.
#define freopen(...) NULL
#define fopen(...) NULL
#define localtime(time) (&(struct tm){0})
#undef qh_CPUclock
#define qh_CPUclock 0

// Its one power is a whole one, in a rough estimate, and the C library's has 6 KB of tables.
#define pow __builtin_powi
