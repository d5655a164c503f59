/* The path: the decisions from the root to the current node.
 *
 * Between launches it says exactly what the team has left to search: the subtree under the whole
 * path, and the alternative of each open step from `floor` on.
 */

/* Nearer the root, a path's length also tells how much of the tree it stands for. */
#define FIRST_MERGED_DEPTH 32

INLINE Atom atom_of(Step step) { return (Atom){step.code / STEP_FLAGS, step.value}; }

/* Starts the path again from the root. */
INLINE void return_to_root(Team *team, Search *search) {
    clear_queues(team);
    undo_to(team, 0);
    search->at.mark = 0;
    if (LANE == 0)
        team->keeps_order = false;
    search->at.depth = search->at.cursor = 0;
}

/* Imposes the next step, and the closed ones after it, which need no fixpoint of their own. */
INLINE void descend(Team *team, Search *search) {
    global const Step *path = IN_MEMORY(team, Step, path);
    i32 depth = (i32)search->at.depth, end = depth + 1;
    while (end < search->report.length && !(path[end].code & STEP_OPEN))
        end++;
    team_sync();
    if (path[depth].code & STEP_OPEN) {
        if (LANE == 0)
            IN_MEMORY(team, Level, levels)[depth] =
                (Level){team->head, search->at.mark, search->at.cursor};
        search->at.mark = team->head;
    }
    /* Each of these needs at most two entries. A replay must not lose one to a full trail. */
    if (end - depth > (team->trail_capacity - team->head) / 2)
        end = depth + 1;
    ROLLED_FOR(i32 at = depth + LANE; at < end; at += TEAM_SIZE)
        impose(team, atom_of(path[at]), 0);
    search->at.depth = end;
}

INLINE void push_step(Team *team, Search *search, Atom atom, bool hidden) {
    word code = atom.code * STEP_FLAGS + STEP_OPEN + (hidden ? STEP_HIDDEN : 0);
    if (LANE == 0)
        IN_MEMORY(team, Step, path)[search->report.length] = (Step){code, atom.value};
    search->report.length++;
}

INLINE void push_branch(Team *team, Search *search, Branch branch) {
    View subject = subject_of(branch.atom);
    /* A replay may prune less than the first descent, and so leave an output open. */
    word length = search->report.length;
    branch.hidden |= length > 0 && IN_MEMORY(team, Step, path)[length - 1].code & STEP_HIDDEN;
    /* Without a bitmap there is no `x != v`. Two steps give x = v, then x < v, then x > v. */
    if (branch.atom.code % ATOM_TESTS == TEST_EQUAL && !has_bitmap(team, subject)) {
        push_step(team, search, atom_at_most(subject, branch.atom.value), branch.hidden);
        branch.atom = atom_at_least(subject, branch.atom.value);
    }
    push_step(team, search, branch.atom, branch.hidden);
    search->report.effort.decisions++;
    search->report.effort.peak_depth =
        larger(search->report.effort.peak_depth, search->report.length);
    team_sync();
}

/* Goes back to the deepest open step and negates it, or returns false if there is none.
 * Steps with a flag of `skipped` are passed over. The negation is imposed by `descend`. */
INLINE bool backtrack(Team *team, Search *search, word skipped) {
    global Step *path = IN_MEMORY(team, Step, path);
    clear_queues(team);
    i32 depth = (i32)search->at.depth - 1;
    while (depth >= search->report.floor && (path[depth].code & (STEP_OPEN | skipped)) != STEP_OPEN)
        depth--;
    if (depth < search->report.floor)
        return false;
    Level level = IN_MEMORY(team, Level, levels)[depth];
    Atom atom = opposite(atom_of(path[depth]));
    Step step = {atom.code * STEP_FLAGS + (path[depth].code & STEP_HIDDEN), atom.value};
    /* A bound replaces a weaker one just before it, so that counting upwards needs no depth. */
    if (depth >= FIRST_MERGED_DEPTH && atom.code % ATOM_TESTS < TEST_EQUAL &&
        path[depth - 1].code == step.code) {
        depth--;
        search->report.floor = smaller(search->report.floor, depth);
    }
    search->at.mark = level.outer_mark;
    undo_to(team, (i32)level.mark);
    if (LANE == 0)
        path[depth] = step;
    team_sync();
    search->at.cursor = level.cursor;
    search->at.depth = depth;
    search->report.kept = smaller(search->report.kept, depth);
    search->report.length = depth + 1;
    search->report.effort.backtracks++;
    return true;
}
