/* From a record to its propagator. */

#include "../propagators/clause.h"
#include "../propagators/precedence.h"
#include "../propagators/equal_value.h"
#include "../propagators/equal.h"
#include "../propagators/member.h"
#include "../propagators/linear.h"
#include "../propagators/linear_not_equal.h"
#include "../propagators/product.h"
#include "../propagators/power.h"
#include "../propagators/maximum.h"
#include "../propagators/lookup.h"
#include "../propagators/element.h"
#include "../propagators/all_different.h"
#include "../propagators/permutation.h"
#if WITH_GLOBALS
#include "../propagators/inverse.h"
#include "../propagators/count.h"
#include "../propagators/circuit.h"
#include "../propagators/apart.h"
#include "../propagators/edge_finding.h"
#include "../propagators/cumulative.h"
#include "../propagators/keep_order.h"
#endif

#define RECORD(type) IN_IMAGE(team, type, record)

/* The cost to a single lane of a propagator that has no form for one. */
#define TEAM_ONLY 0x7fffffff

INLINE Kind kind_at(Team *team, word record) {
    return (Kind)(team->image[record] & (KIND_LIMIT - 1));
}

INLINE Kind begin_run(Team *team, word record, Crew crew) {
    team->record[LANE] = (i32)record;
    team->propagations[LANE] += crew_leads(crew);
    return kind_at(team, record);
}

/* The propagators of QUEUE_NONE. */
INLINE void run_at_once(Team *team, word record) {
    switch (begin_run(team, record, ALONE)) {
    case KIND_CLAUSE: propagate_clause(team, RECORD(Clause)); break;
    case KIND_PRECEDENCE: propagate_precedence(team, RECORD(Precedence)); break;
    case KIND_EQUAL_VALUE: propagate_equal_value(team, RECORD(EqualValue)); break;
    case KIND_EQUAL: propagate_equal(team, RECORD(Equal)); break;
    case KIND_ALL_DIFFERENT: propagate_all_different(team, RECORD(AllDifferent), ALONE); break;
    case KIND_LINEAR: propagate_linear(team, RECORD(Linear), ALONE); break;
    case KIND_MAXIMUM: propagate_maximum(team, RECORD(Maximum), ALONE); break;
    default: invariant(team, false);
    }
}

/* The propagators that may be in any queue. */
INLINE void run_with_crew(Team *team, Kind kind, word record, Crew crew) {
    switch (kind) {
    case KIND_LINEAR: propagate_linear(team, RECORD(Linear), crew); break;
    case KIND_MAXIMUM: propagate_maximum(team, RECORD(Maximum), crew); break;
    case KIND_LOOKUP: propagate_lookup(team, RECORD(Lookup), crew); break;
    case KIND_ELEMENT: propagate_element(team, RECORD(Element), crew); break;
#if WITH_GLOBALS
    case KIND_INVERSE: propagate_inverse(team, RECORD(Inverse), crew); break;
    case KIND_COUNT: propagate_count(team, RECORD(Count), crew); break;
    case KIND_APART: propagate_apart(team, RECORD(Apart), crew); break;
#endif
    default: invariant(team, false);
    }
}

/* What one lane would spend on a propagator of QUEUE_TEAM, whose cost is at most `cost`. */
INLINE i32 cost_alone(Team *team, word record, i32 cost) {
    switch (kind_at(team, record)) {
    case KIND_LOOKUP: return is_fixed(team, plain(RECORD(Lookup)->index)) ? 1 : cost;
    case KIND_ELEMENT: return is_fixed(team, plain(RECORD(Element)->index)) ? 1 : cost;
    case KIND_ALL_DIFFERENT:
    case KIND_KEEP_ORDER: return TEAM_ONLY;
    default: return cost;
    }
}

OUTLINED_ON_GPU void run_alone(Team *team, word record) {
    Kind kind = begin_run(team, record, ALONE);
    switch (kind) {
    case KIND_CLAUSE: propagate_clause(team, RECORD(Clause)); break;
    case KIND_MEMBER: propagate_member(team, RECORD(Member)); break;
    case KIND_LINEAR_NOT_EQUAL: propagate_linear_not_equal(team, RECORD(Linear)); break;
    case KIND_PRODUCT: propagate_product(team, RECORD(Operation)); break;
    case KIND_POWER: propagate_power(team, RECORD(Operation)); break;
    default: run_with_crew(team, kind, record, ALONE);
    }
}

OUTLINED_ON_GPU void run_together(Team *team, word record) {
    Kind kind = begin_run(team, record, TOGETHER);
    switch (kind) {
    case KIND_ALL_DIFFERENT: propagate_all_different(team, RECORD(AllDifferent), TOGETHER); break;
    case KIND_PERMUTATION: propagate_permutation(team, RECORD(Permutation)); break;
#if WITH_GLOBALS
    case KIND_CIRCUIT: propagate_circuit(team, RECORD(Circuit)); break;
    case KIND_EDGE_FINDING: propagate_edge_finding(team, RECORD(EdgeFinding)); break;
    case KIND_CUMULATIVE: propagate_cumulative(team, RECORD(Cumulative)); break;
    case KIND_KEEP_ORDER: propagate_keep_order(team, RECORD(KeepOrder)); break;
#endif
    default: run_with_crew(team, kind, record, TOGETHER);
    }
}

#if LEARNING
static void explain_record(const Inquiry *inquiry, word record) {
    Team *team = inquiry->team;
    switch (kind_at(team, record)) {
    case KIND_CLAUSE: explain_clause(inquiry, RECORD(Clause)); break;
    case KIND_PRECEDENCE: explain_precedence(inquiry, RECORD(Precedence)); break;
    case KIND_EQUAL_VALUE: explain_equal_value(inquiry, RECORD(EqualValue)); break;
    case KIND_EQUAL: explain_equal(inquiry, RECORD(Equal)); break;
    case KIND_MEMBER: explain_member(inquiry, RECORD(Member)); break;
    case KIND_LINEAR: explain_linear(inquiry, RECORD(Linear)); break;
    case KIND_LINEAR_NOT_EQUAL: explain_linear_not_equal(inquiry, RECORD(Linear)); break;
    case KIND_PRODUCT: explain_product(inquiry, RECORD(Operation)); break;
    case KIND_POWER: explain_power(inquiry, RECORD(Operation)); break;
    case KIND_MAXIMUM: explain_maximum(inquiry, RECORD(Maximum)); break;
    case KIND_LOOKUP: explain_lookup(inquiry, RECORD(Lookup)); break;
    case KIND_ELEMENT: explain_element(inquiry, RECORD(Element)); break;
    case KIND_ALL_DIFFERENT: explain_all_different(inquiry, RECORD(AllDifferent)); break;
    case KIND_PERMUTATION: explain_permutation(inquiry, RECORD(Permutation)); break;
    case KIND_INVERSE: explain_inverse(inquiry, RECORD(Inverse)); break;
    case KIND_CIRCUIT: explain_circuit(inquiry, RECORD(Circuit)); break;
    case KIND_CUMULATIVE: explain_cumulative(inquiry, RECORD(Cumulative)); break;
    case KIND_KEEP_ORDER: explain_keep_order(inquiry, RECORD(KeepOrder)); break;
    /* An empty explanation would prove anything, so this is checked in every build. */
    default: assert(!"a propagator without explanations was given to a learning worker");
    }
}
#endif
