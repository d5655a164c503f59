/* Built once, with 64-bit words and with learning. */

#include "../engine.h"

#include "steps.h"

INLINE void load(const StepperMemory *stepper, Team *team) {
    const Registers *registers = stepper->registers;
    form_team(team, stepper->image, stepper->shape, stepper->memory, (u32)registers->seed);
    team->trail = stepper->changes;
    team->reasons = stepper->reasons;
    team->latest = stepper->latest;
    team->registers = stepper->registers;
    team->top = (i32)registers->top;
    team->head = (i32)registers->head;
    team->failed = (i32)registers->failed;
    team->keeps_order = (i32)registers->keeps_order;
    for (i32 queue = 0; queue < QUEUE_COUNT; queue++) {
        team->queue_heads[queue] = (i32)registers->queue_heads[queue];
        team->queue_tails[queue] = (i32)registers->queue_tails[queue];
    }
}

INLINE void save(const Team *team) {
    Registers *registers = team->registers;
    registers->top = team->top;
    registers->head = team->head;
    registers->failed = team->failed;
    registers->keeps_order = team->keeps_order;
    registers->seed = team->seed[LANE];
    registers->work += team->work[LANE];
    registers->propagations += team->propagations[LANE];
    registers->prunings += team->prunings;
    for (i32 queue = 0; queue < QUEUE_COUNT; queue++) {
        registers->queue_heads[queue] = team->queue_heads[queue];
        registers->queue_tails[queue] = team->queue_tails[queue];
    }
}

#define LOADED(team, stepper)                                                                      \
    Team team;                                                                                     \
    load(stepper, &team)

/* To run a record for each of more items than this takes too long, at a scan of all for each. */
#define MANY_ITEMS 1024

/* Whether a record is one of very many, and its own item is still far from a value. It is woken
 * when that changes, which is enough for no violation to be missed. A constant item of an
 * all_different is seen by the others, and presolve has compared it with the other constants. */
static bool may_sleep(Team *team, word record) {
    switch (kind_at(team, record)) {
    case KIND_ALL_DIFFERENT: {
        const AllDifferent *own = RECORD(AllDifferent);
        View item = IN_IMAGE(team, View, own->items)[own->position];
        return own->end > MANY_ITEMS && (!is_fixed(team, item) || item.bound >> 1 == 0);
    }
    case KIND_INVERSE: {
        const Inverse *own = RECORD(Inverse);
        return own->count > MANY_ITEMS && !has_bitmap(team, own->item) &&
               upper(team, own->item) - lower(team, own->item) + 1 == own->count;
    }
    case KIND_APART: {
        const Apart *own = RECORD(Apart);
        const Span *box = IN_IMAGE(team, Span, own->spans) + own->position * own->axes;
        bool is_loose = own->count > MANY_ITEMS;
        for (word axis = 0; axis < own->axes; axis++)
            is_loose &= !is_fixed(team, box[axis].start) &&
                        reach_of(team, box[axis]).end <= reach_of(team, box[axis]).start;
        return is_loose;
    }
    default: return false;
    }
}

void pharos_wake_all(const StepperMemory *stepper) {
    LOADED(team, stepper);
    for (word bound = 0; bound < 2 * HEADER(&team)->variable_count; bound++)
        leave_hole(&team, plain(bound));
    const Propagator *propagators = IN_IMAGE(&team, Propagator, HEADER(&team)->propagators);
    for (word number = 0; number < HEADER(&team)->propagator_count; number++) {
        if (propagators[number].queue == QUEUE_NONE)
            run_at_once(&team, propagators[number].record);
        else if (!may_sleep(&team, propagators[number].record))
            enqueue(&team, (i32)propagators[number].queue, number);
    }
    save(&team);
}

void pharos_impose(const StepperMemory *stepper, Atom atom, word cause, word detail) {
    LOADED(team, stepper);
    team.record[LANE] = (i32)cause;
    impose(&team, atom, detail);
    stepper->registers->top = team.top;
    stepper->registers->failed = team.failed;
}

Outcome pharos_propagate(const StepperMemory *stepper, i32 work, i32 seen) {
    LOADED(team, stepper);
    Outcome outcome = propagate(&team, 0, work, seen);
    rewind_queues(&team);
    save(&team);
    return outcome;
}

void pharos_undo(const StepperMemory *stepper, i32 mark) {
    LOADED(team, stepper);
    clear_queues(&team);
    undo_to(&team, mark);
    save(&team);
}

bool pharos_choose(const StepperMemory *stepper, Course course, bool guided, i32 *cursor,
                   Atom *atom) {
    LOADED(team, stepper);
    Branch branch = {{0, 0}, false};
    bool open =
        choose_branch(&team, (Style){course, AS_PLANNED, AS_PLANNED, 0, guided}, cursor, &branch);
    *atom = branch.atom;
    save(&team);
    return open;
}

void pharos_fix_neighbourhood(const StepperMemory *stepper, Tactic tactic, i32 size) {
    LOADED(team, stepper);
    team.record[LANE] = CAUSE_DECISION;
    fix_neighbourhood(&team, tactic, size);
    save(&team);
}

void pharos_weigh_failure(const StepperMemory *stepper) {
    LOADED(team, stepper);
    team.culprit = stepper->registers->refused_reason.record;
    weigh_failure(&team);
}

void pharos_explain(const StepperMemory *stepper, const word *root, word entry,
                    const Reason *reason, word asserted, Atom needed, Cite cite, void *sink) {
    LOADED(team, stepper);
    Inquiry inquiry = {&team, root, entry, reason->detail, needed, asserted, cite, sink};
    explain_record(&inquiry, reason->record);
}
