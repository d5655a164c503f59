/* edge_finding: the shortest forms of the tasks do not overlap
 *
 * Method       Overload checking, edge finding and detectable precedences, by the rules of Vilim
 *              (CPAIOR 2004), forwards and then mirrored in time. A lane takes one deadline, and
 *              sweeps the tasks in the order of their earliest starts.
 * Consistency  Those rules. With all lengths 1, that is bounds consistency of all_different.
 * Wakes on     The bounds of a start, and the lower bound of a length.
 * Cost         O(n^2).
 * Reason       None: it is redundant, and learning does without it.
 */

typedef struct {
    word release;
    word length;
    word deadline;
} Job;

/* A task's start; mirrored, the negation of its end. */
INLINE View job_start(Span task, word length, bool mirrored) {
    return mirrored ? negated(shifted(task.start, length)) : task.start;
}

OUTLINED void sweep_jobs(Team *team, global const EdgeFinding *record, bool mirrored) {
    global const Span *tasks = AFTER(Span, record);
    i32 count = (i32)record->count;
    global Keyed *unsorted = IN_MEMORY(team, Keyed, scratch), *order = unsorted + count;
    global Job *jobs = (global Job *)(order + count);
    team_sync();
    FOR_LANES(at, count)
        unsorted[at] =
            (Keyed){lower(team, job_start(tasks[at], lower(team, tasks[at].length), mirrored)), at};
    team_sort(unsorted, order, count);
    FOR_LANES(at, count) {
        Span task = tasks[order[at].payload];
        word length = lower(team, task.length);
        /* An empty task lies outside every set of tasks, and overlaps nothing. */
        word deadline =
            length > 0 ? upper(team, job_start(task, length, mirrored)) + length : BEYOND;
        jobs[at] = (Job){order[at].key, length, deadline};
    }
    team_sync();
    FOR_LANES(at, count) {
        Job own = jobs[at];
        if (own.length <= 0)
            continue;
        /* The earliest ends of the jobs due by its deadline, and of those that must precede it. */
        word due_end = -BEYOND, preceding_end = -BEYOND, due_length = 0;
        ROLLED_FOR(i32 other = 0; other < count && due_end <= own.deadline; other++) {
            Job job = jobs[other];
            if (job.deadline <= own.deadline) {
                due_end = larger(due_end, job.release) + job.length;
                due_length += job.length;
            }
            if (other != at && job.deadline - job.length < own.release + own.length)
                preceding_end = smaller(larger(preceding_end, job.release) + job.length, BEYOND);
        }
        if (due_end > own.deadline) {
            fail(team, 0);
            break;
        }
        at_least(team, job_start(tasks[order[at].payload], own.length, mirrored), preceding_end, 0);
        word end_so_far = -BEYOND;
        ROLLED_FOR(i32 other = 0; other < count && jobs[other].release < due_end; other++) {
            Job job = jobs[other];
            if (job.deadline <= own.deadline) {
                end_so_far = larger(end_so_far, job.release + due_length);
                due_length -= job.length;
            } else if (job.length > 0 &&
                       larger(end_so_far, job.release + due_length) > own.deadline - job.length) {
                at_least(team, job_start(tasks[order[other].payload], job.length, mirrored),
                         due_end, 0);
            }
        }
    }
}

INLINE void propagate_edge_finding(Team *team, global const EdgeFinding *record) {
    ROLLED_FOR(i32 mirrored = 0; mirrored < 2; mirrored++)
        sweep_jobs(team, record, mirrored);
}
