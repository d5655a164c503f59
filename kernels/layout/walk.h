/* The image of the local search, and what the host and a device tell each other around a launch.
 *
 * The model is a graph of nodes. Each has a *sum*, which its function turns into a raw value.
 * Others read that value clamped to the node's bounds, and whatever the clamp cuts off is the
 * node's *excess*. So a constraint is a node with bounds, and a solution has no excess anywhere.
 * Words always have 64 bits.
 */

/* No sum or bound is larger. */
#define WALK_LIMIT 0x2000000000000000

typedef enum {
    /* Moves set the sums of these. */
    FUNCTION_INPUT,       /* `last` values are listed at `first`, if it has holes. */
    FUNCTION_MEMBER,      /* Of the Sequence at `first`, in position `last`. */
    FUNCTION_PREDECESSOR, /* In the circuit at `first`, of the stop `last`. */
    FUNCTION_TARGET,      /* The least objective that counts as a solution. */
    /* These add up Summands, and are told of each change. */
    FUNCTION_SUM,      /* Raised to `first` and lowered to `last` at no cost. */
    FUNCTION_QUOTIENT, /* By `first`, rounded down. */
    FUNCTION_WITHIN,   /* 1 from `first` to `last`, else 0. */
    FUNCTION_LOOKUP,   /* In the array at `first`, whose last position is `last`. */
    /* These compute their sums anew from Arguments. */
    FUNCTION_MAXIMUM,
    FUNCTION_PRODUCT,
    FUNCTION_POWER,
    FUNCTION_ELEMENT,  /* The argument at the value of node `first`, less `last`. */
    FUNCTION_SUBTOURS, /* Stops off the first cycle; if `first` is set, loops do not count. */
} Function;

/* Nodes come after those that they read, except on a cycle. One more ends the last one's lists. */
typedef struct {
    word function;
    word low;
    word high;
    word first;
    word last;
    word readers;  /* Up to the next node's. */
    word by_value; /* Where the Readers of each value from `low` start, and one more; or 0. */
    word inputs;   /* Their count, then the Summands or Arguments. */
} Node;

/* For a Summand that takes the node's value, not whether it equals something. */
#define ANY_VALUE (-WALK_LIMIT - 1)

typedef struct {
    word node;
    word coefficient;
    word equals;
} Summand;

typedef struct {
    word node;
    word coefficient;
    word offset;
} Argument;

/* What `detail` holds depends on the function of `node`:
 *
 *   one with Summands       the coefficient
 *   maximum                 where the Argument lies
 *   element                 the value of its index that selects this argument
 *   member or predecessor   where a list of elements lies. They share their arguments and have a
 *                           permutation for indices, so this node's value names the one reader.
 */
typedef struct {
    word node;
    word detail;
} Reader;

typedef enum {
    FORM_SUCCESSORS,
    FORM_OPTIONAL_SUCCESSORS, /* A stop that is left out follows itself. */
    FORM_POSITIONS,
} Form;

/* The cost of an arc that the domains rule out; no other comes near it. */
#define FORBIDDEN_ARC 0x4000000000000
#define NEAREST_COUNT 32

/* Inputs that moves rearrange. Their values, less `least`, are the stops. */
typedef struct {
    word form;
    word count;
    word members; /* Their nodes. */
    word inverse; /* For each stop, the node that says which member has it; 0 if stops repeat. */
    word least;
    word stops;
    word costs;   /* Of going from each stop to each; or 0. */
    word doubt;   /* One move in this many ignores the costs; 0 if they are the objective. */
    word nearest; /* With costs: NEAREST_COUNT stops for each, the nearest first. */
    word pinned;  /* For each stop, whether it has a fixed arc, as depots do; or 0. */
} Sequence;

typedef struct {
    word nodes;
    word node_count;
    word units; /* For each node, a usual amount of excess. */
    word movable;
    word movable_count; /* Of inputs and members; those of sequences with costs come often. */
    word objective;     /* A node, as is the target; -1 without an objective. */
    word target;
    word capacity; /* Of a lane's trail, and of its heap. */
} WalkHeader;

/* One lane's copy of a node. */
typedef struct {
    word sum;
    word value; /* As its readers know it. */
} Cell;

/* Swapping it with its half of a Cell undoes a change, and swapping again redoes it. */
typedef struct {
    word slot; /* Twice the node for its sum, and one more for its value. */
    word other;
} Swap;

/* Words of a team's memory: for each node and each lane, and for each node. */
#define WORDS_PER_CELL 2
#define SHARED_WORDS_PER_NODE 3
/* And for each lane and unit of capacity. */
#define WORDS_PER_CAPACITY 3

/* Temperatures and pressures are held in parts of this. */
#define FIXED_ONE 65536

/* The source of a team that goes on from where it is, and of one that takes the inbox. */
#define SOURCE_OWN (-1)
#define SOURCE_INBOX (-2)

typedef struct {
    word budget;
    word team_words;
    word half_in_use; /* Of the outbox, for the best states. The other has the last launch's. */
} WalkOrders;

/* Fewer violations are better, and among equally few a greater objective. */
typedef struct {
    word violations;
    word objective;
} Standing;

/* One team's orders and report. A state is the sum of each node. */
typedef struct {
    word source;  /* Or the team whose best state of the last launch it takes up. */
    word forgets; /* Whether its weights start afresh. */
    word odds;    /* One proposal in this many may lose objective. With 0 it chases the target. */
    word target;
    word patience; /* Proposals without progress, after which violated nodes gain weight. */
    word links;    /* The most repairs that follow a first change. */
    /* Carried from launch to launch. */
    word seed;
    word temperature;
    word pressure; /* What a unit of violation is worth in objective. */
    word violations;
    word usual_size; /* Of a move, in changes. */
    /* Of this launch. */
    Standing best;
    word work; /* 0 before the first. */
} Walker;
