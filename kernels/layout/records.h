/* The propagators' records in the image. Each starts with a head, and arrays follow it.
 *
 * The files of this folder are the one source of the layouts that Rust shares: bindgen
 * reads them. Their structs are made of words alone, so that Rust can lay them over its arrays.
 * A "reference" is an offset into the image, in words.
 */

/* A head is the propagator's number times KIND_LIMIT, plus its kind. */
#define KIND_LIMIT 32

typedef enum {
    KIND_CLAUSE,
    KIND_PRECEDENCE,
    KIND_EQUAL_VALUE,
    KIND_EQUAL,
    KIND_MEMBER,
    KIND_LINEAR,
    KIND_LINEAR_NOT_EQUAL,
    KIND_PRODUCT,
    KIND_POWER,
    KIND_MAXIMUM,
    KIND_LOOKUP,
    KIND_ELEMENT,
    KIND_ALL_DIFFERENT,
    KIND_PERMUTATION,
    KIND_INVERSE,
    KIND_COUNT,
    KIND_CIRCUIT,
    KIND_APART,
    KIND_EDGE_FINDING,
    KIND_CUMULATIVE,
    KIND_KEEP_ORDER,
} Kind;

/* A bound is a slot of the store: 2v holds the least value of variable v, and 2v + 1 the least
 * value of -v. A literal is a bound of a variable in 0..1: 2v is "v", and 2v + 1 is "not v". */
#define LITERAL_FALSE 0
#define LITERAL_TRUE 1

typedef struct {
    word bound;
    word offset;
} View;

typedef struct {
    word low;
    word high;
} Range;

/* Followed by sorted, disjoint Ranges. */
typedef struct {
    word count;
} RangeList;

typedef struct {
    View start;
    View length;
} Span;

/* Followed by literals. */
typedef struct {
    word head;
    word count;
} Clause;

typedef struct {
    word head;
    word guard;
    word first;
    word second;
    word limit;
} Precedence;

typedef struct {
    word head;
    word when;
    word unless;
    word bound;
    word value;
} EqualValue;

typedef struct {
    word head;
    word when;
    word unless;
    View left;
    View right;
} Equal;

typedef struct {
    word head;
    word guard;
    View item;
    word allowed; /* A reference to a RangeList. */
} Member;

typedef struct {
    word coefficient;
    word bound;
} Term;

/* Followed by Terms. The constant has 64 bits even where a word has 32. */
typedef struct {
    word head;
    word guard;
    word count;
    word constant_low;
    word constant_high;
} Linear;

/* A product or a power. */
typedef struct {
    word head;
    View left;
    View right;
    View result;
} Operation;

/* Followed by Views. */
typedef struct {
    word head;
    View result;
    word count;
} Maximum;

/* Both references count positions as the index's bitmap does. */
typedef struct {
    word head;
    word index; /* The even bound of the index's variable. */
    View result;
    word values;   /* A reference to the value at each position. */
    word supports; /* A reference to a Support for each distinct value, ascending. */
    word count;    /* Of Supports. */
} Lookup;

/* The positions that hold one value: the Masks from one reference up to another. */
typedef struct {
    word value;
    word first;
    word end;
} Support;

typedef struct {
    word part; /* Which word of the bitmap. */
    word bits;
} Mask;

/* Followed by a View for each position of the index's bitmap. */
typedef struct {
    word head;
    word index;
    View result;
    word count;
} Element;

/* Compares one item with those from `first` up to `end`. */
typedef struct {
    word head;
    word position;
    word first;
    word end;
    word items;  /* A reference to Views. */
    word except; /* A reference to a RangeList. */
} AllDifferent;

/* Followed by Views. */
typedef struct {
    word head;
    word least;
    word values; /* A reference to a bitmap of the values to be taken, from `least` on. */
    word parts;
    word count;
} Permutation;

/* One record for each item of both arrays. */
typedef struct {
    word head;
    View item;
    word position;
    word count;
    word others; /* A reference to the other array's Views. */
} Inverse;

/* Followed by Views. */
typedef struct {
    word head;
    View total;
    View shift;
    word inside;  /* A reference to the RangeList of counted values. */
    word outside; /* Likewise for all other values. */
    word least;
    word bits; /* The counted values from `least` on, if they fit one part; or 0. */
    word count;
} Count;

/* Followed by Views. */
typedef struct {
    word head;
    word partial;
    word count;
} Circuit;

/* One record for each box. */
typedef struct {
    word head;
    word position;
    word count;
    word axes;
    word strict;
    word spans; /* A reference to `axes` Spans for each box. */
} Apart;

/* Followed by Spans. */
typedef struct {
    word head;
    word count;
} EdgeFinding;

typedef struct {
    Span span;
    View demand;
} Task;

/* Followed by Tasks. */
typedef struct {
    word head;
    View capacity;
    word count;
} Cumulative;

/* Followed by Spans, and then by a View for each one's demand. */
typedef struct {
    word head;
    word first_link; /* Where its tasks start among a team's Links. */
    word count;
} KeepOrder;

/* Words of scratch memory that a propagator of the whole team may use for each of its items. */
#define SCRATCH_PER_ITEM 12
