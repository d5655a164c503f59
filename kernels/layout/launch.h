/* What the host and a device tell each other around a launch. */

/* An atom's code is its variable times ATOM_TESTS, plus its test. Flipping the lowest bit
 * negates the test. */
typedef enum {
    TEST_AT_LEAST,         /* x >= value */
    TEST_NEGATED_AT_LEAST, /* -x >= value */
    TEST_EQUAL,
    TEST_NOT_EQUAL,
} Test;

#define ATOM_TESTS 4

typedef struct {
    word code;
    word value;
} Atom;

/* A step of a path is an atom whose code is multiplied by STEP_FLAGS to make room for these. */
#define STEP_OPEN 1   /* Its negation is still to be searched. */
#define STEP_HIDDEN 2 /* All output variables were fixed before it. */
#define STEP_FLAGS 4

/* The most steps that one decision adds to a path. */
#define STEPS_PER_BRANCH 2

typedef struct {
    word code;
    word value;
} Step;

/* The state to return to when the step of the same depth is taken back. */
typedef struct {
    word mark;
    word outer_mark; /* Of the level that the step's negation will belong to. */
    word cursor;
} Level;

/* An entry of the trail. */
typedef struct {
    word slot;
    word before;
    word after;
} Change;

/* A task's neighbours in the order that a neighbourhood keeps, or -1. */
typedef struct {
    word earlier;
    word later;
} Link;

typedef enum {
    GOAL_FIRST,
    GOAL_LIST,
    GOAL_COUNT,
    GOAL_OPTIMISE,
} Goal;

/* What an exploring team does in one episode. The dives come first; the others need a solution. */
typedef enum {
    TACTIC_ANNOTATED_DIVE,
    TACTIC_WEIGHTED_DIVE,
    TACTIC_GREEDY_DIVE,
    TACTIC_RANDOM_SUBSET,
    TACTIC_RUN,
    TACTIC_PARALLEL_RUNS,
    TACTIC_VALUE_WINDOW,
    TACTIC_VALUE_CLASSES,
    TACTIC_GRAPH,
    TACTIC_OBJECTIVE,
    TACTIC_TIME_WINDOW,
    TACTIC_RECONSTRUCTION,
} Tactic;

#define TACTIC_COUNT 12
#define DIVE_COUNT 3

typedef struct {
    word weight;   /* Its chance of being drawn, against the others'. */
    word size;     /* The share of the choices that it frees. */
    word failures; /* After which an episode ends. */
} TacticOrders;

typedef struct {
    word exhausted;
    word cut_off;
    word improved; /* Episodes that bettered their team's own solution. */
    word work;     /* In WORK_UNITs, so that the sum over all teams fits. */
} TacticTally;

#define WORK_UNIT 16

/* Where the parts of a team's memory start, in words. The store comes first, and the flags of
 * the queued propagators directly after it. */
typedef struct {
    word stored; /* The length of those two. */
    word queues[QUEUE_COUNT];
    word queue_masks[QUEUE_COUNT];
    word trail;
    word trail_capacity;
    word path;
    word levels;
    word path_capacity;
    word scratch;
    word weights;
    word marks;
    word links;
    word solution;
    word size;
} Shape;

/* Read-only during a launch. */
typedef struct {
    Shape shape;
    word goal;
    word complete_teams; /* The teams after them explore. */
    word budget;         /* The first team to do this much work ends the launch, */
    word idle_limit;     /* as do this many teams without a subproblem, */
    word least_work;     /* but every team may do this much. */
    word queued;         /* Subproblems at the start of the inbox: offsets, and one more. */
    word facts_version;  /* Of the bounds in the bulletin; 0 while there are none. */
    word pool_size;      /* Solutions after those bounds, best first, each after its objective. */
    word solution_capacity;
    word outbox_words;
    TacticOrders tactics[TACTIC_COUNT];
    TacticOrders island_tactics[TACTIC_COUNT];
} Orders;

/* Shared by all teams, and only changed atomically. */
typedef struct {
    word stop;
    word taken;
    word idle;
    word solutions;        /* In the outbox, each after its ticket; may exceed the capacity. */
    word difference_words; /* What an optimisation has there instead; likewise. */
    word steps;            /* In the paths buffer. */
    word target;           /* The least objective that is still of interest. */
    word broken_line;
    TacticTally tactics[TACTIC_COUNT];
    TacticTally island_tactics[TACTIC_COUNT];
} Tally;

typedef enum {
    STATUS_NEW, /* Its memory is not yet set up. */
    STATUS_IDLE,
    STATUS_BUSY,
    STATUS_CRAMPED, /* Busy, but its trail or path is full. */
} Status;

/* What a team did in one launch. */
typedef struct {
    word work;
    word decisions;
    word backtracks;
    word failures;
    word propagations;
    word prunings;
    word subproblems;
    word solutions;
    word peak_depth;
} Effort;

/* What an exploring team has to do with an island; all 0 if it works on the pool's solutions. */
typedef struct {
    word rests;     /* It is the island's keeper, and the others read its solution. */
    word keeper;    /* How many teams after it that one comes; 0 while the island has none. */
    word objective; /* Of the keeper's solution. */
    word kick;      /* If not 0, it takes any solution of a neighbourhood so many times as large. */
} Berth;

/* The part of a team's state that the host sees. */
typedef struct {
    word status;
    word ticket;     /* Names its subproblem. One from the inbox has the team count + its place. */
    word floor;      /* The alternatives of the steps before this one were given away. */
    word length;     /* Of its path. */
    word kept;       /* The steps at its start that this launch has left as they were. */
    word first_step; /* Of the other steps' copy in the paths buffer. */
    word has_solution;
    word fresh;      /* Its solution was found in this launch. */
    word objective;  /* Of that solution. */
    word finder;     /* The Tactic that found it, or TACTIC_COUNT for complete search. */
    word seed;
    Berth berth;
    Effort effort;
} Report;

/* Words that a team keeps after its Shape's parts to resume from. */
#define RESUME_WORDS 32

/* Local memory for a team's working state, and for each of its lanes'. A local store follows it. */
#define TEAM_BYTES 192
#define LANE_BYTES 48
