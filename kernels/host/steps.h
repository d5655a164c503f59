/* The engine one step at a time, for presolve and clause learning. */

/* Rust owns all of these. */
typedef struct {
    const word *image;
    const Shape *shape;
    word *memory;
    Change *changes; /* The trail, which lies apart so that it can grow. */
    Reason *reasons;
    word *latest;
    Registers *registers;
} StepperMemory;

typedef void (*Cite)(void *sink, word code, word value);

/* Settles every bound and has every propagator run, as if all variables had changed. */
void pharos_wake_all(const StepperMemory *stepper);

void pharos_impose(const StepperMemory *stepper, Atom atom, word cause, word detail);

Outcome pharos_propagate(const StepperMemory *stepper, int32_t work, int32_t seen);

void pharos_undo(const StepperMemory *stepper, int32_t mark);

/* A plan's next decision, if a variable is still open. */
bool pharos_choose(const StepperMemory *stepper, Course course, bool guided, int32_t *cursor,
                   Atom *atom);

void pharos_fix_neighbourhood(const StepperMemory *stepper, Tactic tactic, int32_t size);

void pharos_weigh_failure(const StepperMemory *stepper);

/* Cites why the propagator of `reason` could claim `needed`, just before trail entry `entry`. */
void pharos_explain(const StepperMemory *stepper, const word *root, word entry,
                    const Reason *reason, word asserted, Atom needed, Cite cite, void *sink);
