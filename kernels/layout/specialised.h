/* What the host and a kernel made for one model tell each other about a launch. */

typedef struct {
    /* Set by the host. */
    word budget;      /* sweeps for each work-item */
    word runs;        /* of pieces, each from one cell */
    word first_piece; /* those still to be searched, counted through all the runs */
    word pieces;
    word first_gift;  /* the branches given away earlier, in a ring with a slot per work-item */
    word gifts;
    word gifts_wanted;
    word outbox_capacity;
    word counting; /* whether a solution that finds the outbox full is counted all the same */

    /* Added to by the work-items. The first three may overshoot what there was room for. */
    word drawn;
    word given;
    word reported;
    word busy;
    word solutions;
    word nodes;
    word failures;
    word most_sweeps;
} Round;
