/* What the search and the host's single steps have in common, in the order it builds on itself. */

#include "team/platform.h"

#include "layout/records.h"
#include "layout/image.h"
#include "layout/launch.h"
#include "layout/learning.h"

#include "team/team.h"
#include "team/primitives.h"
#include "team/random.h"
#include "team/sort.h"

#include "store/read.h"
#include "store/write.h"
#include "store/ranges.h"
#include "store/trail.h"
#include "store/past.h"

#include "propagation/fixpoint.h"

#include "search/values.h"
#include "search/branch.h"
#include "search/neighbourhood.h"
