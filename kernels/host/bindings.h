/* All that Rust sees of the C: the shared layouts, and the entries of the host's builds.
 * build.rs hands this file to bindgen, with 64-bit words. */

#include <stdbool.h>
#include <stdint.h>

typedef int64_t word;

#include "../layout/records.h"
#include "../layout/image.h"
#include "../layout/launch.h"
#include "../layout/learning.h"
#include "../layout/specialised.h"
#include "../layout/walk.h"

#include "search.h"
#include "steps.h"
