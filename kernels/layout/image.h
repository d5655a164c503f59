/* The image: a compiled model in one array of words, the same on every device. */

#define BITS_PER_PART 32

/* How a woken propagator runs. The queues are served in this order. */
typedef enum {
    QUEUE_LANE,  /* Short: one work-item each, side by side. */
    QUEUE_TEAM,  /* Long: the whole team on one. */
    QUEUE_HEAVY, /* Likewise, once all cheaper work is done. */
    QUEUE_NONE,  /* Cheaper to run at once than to queue. */
} Queue;

#define QUEUE_COUNT 3

/* A watch is a payload times WATCH_TAGS, plus a Queue. The payload is a reference to the record
 * for QUEUE_NONE, and the propagator's number otherwise. */
#define WATCH_TAGS 4

/* The references mark off consecutive lists of watches. The watches of `valued` wait for one
 * value to be removed or taken; they are sorted by it, and their values follow `end`. */
typedef struct {
    word bitmap; /* The slot of its first part, or 0 if it has none. */
    word base;   /* The value of its first bit. */
    word lower;
    word fixed;
    word upper;
    word hole;
    word valued;
    word end;
} Variable;

/* What only branching asks about a variable. */
typedef struct {
    word degree;
    word ranges; /* A reference to the domain's RangeList if it has holes but no bitmap, or 0. */
} Outline;

typedef struct {
    word record;
    word queue;
    word cost;  /* Roughly the number of items that one run looks at. */
    word scope; /* A reference to its variables, which end where the next propagator's begin. */
} Propagator;

typedef enum {
    VARIABLE_FIRST,
    VARIABLE_FEWEST_VALUES,
    VARIABLE_MOST_VALUES,
    VARIABLE_SMALLEST,
    VARIABLE_LARGEST,
    VARIABLE_HIGHEST_DEGREE,
    VARIABLE_MOST_CONSTRAINED,
    VARIABLE_WIDEST_REGRET,
    VARIABLE_WEIGHTED_DEGREE,
    VARIABLE_RANDOM,
} VariableSelection;

typedef enum {
    VALUE_MIN,
    VALUE_MAX,
    VALUE_MEDIAN,
    VALUE_MIDDLE,
    VALUE_RANDOM,
    VALUE_LOWER_HALF,
    VALUE_UPPER_HALF,
    VALUE_RANDOM_HALF,
    VALUE_INTERVAL,
    VALUE_NOT_MIN,
    VALUE_NOT_MAX,
    VALUE_NOT_MEDIAN,
    VALUE_NOT_RANDOM,
    VALUE_NEAREST_HINT,
} ValueSelection;

/* What a Style may change about a phase. */
typedef enum {
    LEEWAY_NONE,
    LEEWAY_VARIABLE,
    LEEWAY_BOTH,
} Leeway;

typedef struct {
    word end; /* Among the plan's items. */
    word variable_selection;
    word value_selection;
    word leeway;
    word hidden; /* Its variables are not printed, so one solution below it is enough. */
} Phase;

typedef struct {
    View view;
    word phase; /* A reference. */
    word hint;
} Item;

typedef enum {
    COURSE_ANNOTATED,
    COURSE_FREE,      /* The annotation's variables and the decisions, as one phase. */
    COURSE_OBJECTIVE, /* The objective's terms at their best, and then the annotation. */
} Course;

#define COURSE_COUNT 3

/* An order of branching that covers every variable. */
typedef struct {
    word items; /* A reference. */
    word count;
    word hinted;   /* The leading items that are skipped once their hint is impossible. */
    word weighted; /* Whether some phase needs failure weights. */
} Plan;

/* Shares and positions are fixed-point fractions of this. */
#define WHOLE 65536

/* A variable that a neighbourhood either frees or keeps. */
typedef struct {
    word variable;
    word place; /* Its position within its array. */
    word least; /* The bounds of all values in that array. */
    word greatest;
    word is_start; /* Of a task in some KeepOrder. */
} Choice;

/* The first words of the image. */
typedef struct {
    word variable_count;
    word slot_count; /* Two bounds for each variable, then the bitmaps. */
    word propagator_count;
    word variables; /* References, down to `root`. */
    word outlines;
    word owners; /* The variable of each bitmap slot. */
    word propagators;
    word root; /* The store at the root's fixpoint. */
    View objective;
    Plan plans[COURSE_COUNT];
    word choices;
    word choice_count;
    word relaxed; /* A reference to the variables of relax_and_reconstruct. */
    word relaxed_count;
    word relaxed_keep;
    word orders; /* A reference to references to the KeepOrder records. */
    word order_count;
} Header;
