/* What the host's single steps share with clause learning. */

/* Causes that are no propagator's record. */
#define CAUSE_DECISION -1
#define CAUSE_HOLES -2
#define CAUSE_NOGOOD -3
#define CAUSE_RUST -4 /* Less the number of a propagator that is written in Rust. */

/* No trail entry: the fact held at the root. */
#define NO_ENTRY -1

/* Stands beside each Change. */
typedef struct {
    word previous; /* The entry before it for the same slot. */
    word record;
    word detail; /* Which of its rules the propagator used, and on what. */
    word shaved; /* The cause only removed the old bound's own value. */
} Reason;

typedef enum {
    OUTCOME_FIXPOINT,
    OUTCOME_FAILED,
    OUTCOME_PAUSED,
    OUTCOME_FULL,
} Outcome;

/* The state of a stepper between calls. */
typedef struct {
    word top;  /* The trail's length. */
    word head; /* The first entry that has woken nothing yet. */
    word queue_heads[QUEUE_COUNT];
    word queue_tails[QUEUE_COUNT];
    word failed;
    word keeps_order;
    word seed;
    word work;
    word propagations;
    word prunings;
    Change refused; /* The change that failed, and why it was asked for. */
    Reason refused_reason;
} Registers;
