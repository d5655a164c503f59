//! The "Consistency" line of each propagator's head, as a test of the domains at a fixpoint.

use crate::int_set::IntSet;
use crate::model::{Constraint, Relation, Span, VariableId, View};

#[derive(Debug)]
pub struct Node {
    pub domains: Vec<IntSet>,
    pub has_bitmaps: bool,
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count * count).map(move |pair| (pair / count, pair % count)).filter(|pair| pair.0 != pair.1)
}

/// Whether the constraint holds for some choice of a value from each domain that `solution` lacks.
fn is_satisfiable(constraint: &Constraint, domains: &[IntSet], solution: &mut Vec<i64>) -> bool {
    let Some(domain) = domains.get(solution.len()) else { return constraint.holds(solution) };
    domain.values().any(|value| {
        solution.push(value);
        let satisfiable = is_satisfiable(constraint, domains, solution);
        solution.pop();
        satisfiable
    })
}

fn is_supported(constraint: &Constraint, domains: &[IntSet], variable: usize, value: i64) -> bool {
    let mut domains = domains.to_vec();
    domains[variable] = IntSet::range(value, value);
    is_satisfiable(constraint, &domains, &mut Vec::new())
}

impl Node {
    pub fn meets_claim(&self, constraint: &Constraint) -> bool {
        use Constraint::*;
        match constraint {
            Linear(linear) if linear.relation == Relation::AtMost => self.has_bounds(constraint),
            Linear(linear) => self.fixed(linear.guard) != Some(1) || self.has_best(constraint),
            Clause(_) | Member { .. } | Lookup { .. } | Element { .. } => self.has_best(constraint),
            &Equal { when, unless, left, right } => [(when, View::FALSE), (View::FALSE, unless)]
                .into_iter()
                .all(|(when, unless)| self.has_best(&Equal { when, unless, left, right })),
            Maximum { .. } => self.has_bounds(constraint),
            &Product { left, right, result } => self.has_real_bounds(left, right, result),
            &Power { base, exponent, result } => {
                self.fixed(base).and(self.fixed(exponent)).is_none()
                    || (self.fixed(result).is_some() && self.has_bounds(constraint))
            }
            AllDifferent { items, except, hall } => {
                let has_hall = *hall && except.is_empty();
                self.has_distinct_values(items, except)
                    && (!except.is_empty() || self.has_no_lone_taker(items))
                    && (!has_hall || self.has_bounds(constraint))
            }
            Inverse { forward, backward } => {
                self.is_mirrored(forward, backward) && self.is_mirrored(backward, forward)
            }
            Circuit { successors, .. } => self.has_no_short_cycle(successors),
            Count { shift, .. } => self.fixed(*shift).is_none() || self.has_best(constraint),
            Disjunctive { tasks, strict } => {
                let boxes: Vec<_> = tasks.iter().map(std::slice::from_ref).collect();
                self.are_apart(&boxes, *strict)
                    && [false, true].into_iter().all(|mirrored| self.has_edges(tasks, mirrored))
            }
            Diffn { boxes, strict } => {
                self.are_apart(&boxes.iter().map(|sides| &sides[..]).collect::<Vec<_>>(), *strict)
            }
            Cumulative { tasks, capacity } => self.has_time_table(tasks, *capacity),
        }
    }

    fn domain(&self, view: View) -> IntSet {
        self.domains[view.variable.index()].transformed(view.negated, view.offset)
    }

    fn low(&self, view: View) -> i64 {
        self.domain(view).bounds().0
    }

    fn high(&self, view: View) -> i64 {
        self.domain(view).bounds().1
    }

    fn fixed(&self, view: View) -> Option<i64> {
        self.domain(view).single()
    }

    /// Whether a value is as far gone as the store allows.
    fn lacks(&self, view: View, value: i64) -> bool {
        let is_inner = self.low(view) < value && value < self.high(view);
        !self.domain(view).contains(value) || (is_inner && !self.has_bitmaps)
    }

    /// Each bound has a support within the others' bounds.
    fn has_bounds(&self, constraint: &Constraint) -> bool {
        let bounds = self.domains.iter().map(IntSet::bounds);
        let hulls: Vec<_> = bounds.clone().map(|(low, high)| IntSet::range(low, high)).collect();
        bounds.enumerate().all(|(variable, (low, high))| {
            [low, high].into_iter().all(|value| is_supported(constraint, &hulls, variable, value))
        })
    }

    /// Domain consistency, for all the values that the store could remove.
    fn has_best(&self, constraint: &Constraint) -> bool {
        self.domains.iter().enumerate().all(|(variable, domain)| {
            let view = View::of(VariableId::at(variable));
            let mut removable = domain.values().filter(|&value| !self.lacks(view, value));
            removable.all(|value| is_supported(constraint, &self.domains, variable, value))
        })
    }

    fn has_real_bounds(&self, left: View, right: View, result: View) -> bool {
        let bounds = |view| [self.low(view), self.high(view)];
        let reaches = |factors: &[i64], other: View, (low, high): (i64, i64)| {
            let products = || factors.iter().flat_map(|own| bounds(other).map(|value| own * value));
            products().any(|product| product >= low) && products().any(|product| product <= high)
        };
        let factor_is_tight = |factor, other| {
            let wanted = (self.low(result), self.high(result));
            bounds(factor).into_iter().all(|bound| reaches(&[bound], other, wanted))
        };
        [left, right].into_iter().any(|factor| self.low(factor) < 0 && self.high(factor) > 0)
            || (factor_is_tight(left, right)
                && factor_is_tight(right, left)
                && bounds(result).iter().all(|&end| reaches(&bounds(left), right, (end, end))))
    }

    fn has_distinct_values(&self, items: &[View], except: &IntSet) -> bool {
        pairs(items.len()).all(|(own, other)| {
            let taken = self.fixed(items[own]).filter(|&value| !except.contains(value));
            taken.is_none_or(|value| self.lacks(items[other], value))
        })
    }

    /// In a permutation, a value that only one item can take is that item's.
    fn has_no_lone_taker(&self, items: &[View]) -> bool {
        const SIZE: usize = 5;
        items.len() < SIZE
            || (0..items.len() as i64).all(|value| {
                let takers = || items.iter().filter(|&&item| self.domain(item).contains(value));
                takers().count() > 1 || takers().any(|&item| self.fixed(item).is_some())
            })
    }

    fn is_mirrored(&self, items: &[View], others: &[View]) -> bool {
        (0..).zip(items).all(|(position, &item)| {
            (0..).zip(others).all(|(value, &other)| match self.fixed(item) {
                Some(taken) if taken == value => self.fixed(other) == Some(position),
                _ => self.domain(item).contains(value) || self.lacks(other, position),
            })
        })
    }

    fn has_no_short_cycle(&self, successors: &[View]) -> bool {
        let nodes = 0..successors.len() as i64;
        let successor = |node: i64| successors[node as usize];
        let next = |node: i64| self.fixed(successor(node)).filter(|&next| next != node);
        nodes.clone().filter(|&start| next(start).is_some()).all(|start| {
            let onward = |&node: &i64| next(node).filter(|&next| next != start);
            let chain: Vec<_> = std::iter::successors(Some(start), onward).collect();
            let end = chain[chain.len() - 1];
            let mut outside = nodes.clone().filter(|node| !chain.contains(node));
            if next(end).is_some() {
                return outside.all(|node| self.fixed(successor(node)) == Some(node));
            }
            self.lacks(successor(end), start)
                || outside.all(|node| self.domain(successor(node)).contains(node))
        })
    }

    fn are_apart(&self, boxes: &[&[Span]], strict: bool) -> bool {
        let may_vanish = |sides: &[Span]| sides.iter().any(|side| self.low(side.length) == 0);
        let end = |span: &Span| self.low(span.start) + self.low(span.length);
        pairs(boxes.len()).all(|(own, other)| {
            let (own, other) = (boxes[own], boxes[other]);
            let ways = own.iter().zip(other).chain(other.iter().zip(own));
            let ways: Vec<_> =
                ways.filter(|(first, second)| end(first) <= self.high(second.start)).collect();
            match ways[..] {
                _ if !strict && (may_vanish(own) || may_vanish(other)) => true,
                [(first, second)] => {
                    let limit = self.high(second.start);
                    end(first) <= self.low(second.start)
                        && self.high(first.start) + self.low(first.length) <= limit
                        && self.low(first.start) + self.high(first.length) <= limit
                }
                _ => ways.len() > 1,
            }
        })
    }

    /// Overload checking, edge finding and detectable precedences, over every set of tasks.
    fn has_edges(&self, tasks: &[Span], mirrored: bool) -> bool {
        #[derive(Clone, Copy)]
        struct Job {
            release: i64,
            length: i64,
            deadline: i64,
        }
        let jobs = tasks.iter().map(|task| {
            let length = self.low(task.length);
            let start = if mirrored { -(task.start + length) } else { task.start };
            Job { release: self.low(start), length, deadline: self.high(start) + length }
        });
        let jobs: Vec<_> = jobs.filter(|job| job.length > 0).collect();
        let members = |set: u32| (0..).zip(&jobs).filter(move |job| set >> job.0 & 1 == 1);
        let earliest_end = |set: u32| {
            let release = members(set).map(|(_, job)| job.release).min().unwrap();
            release + members(set).map(|(_, job)| job.length).sum::<i64>()
        };
        (1..1 << jobs.len()).all(|set| {
            let deadline = members(set).map(|(_, job)| job.deadline).max().unwrap();
            let latest_start = members(set).map(|(_, job)| job.deadline - job.length).max();
            earliest_end(set) <= deadline
                && members(!set).all(|(position, job)| {
                    let is_last = earliest_end(set | 1 << position) > deadline
                        || latest_start < Some(job.release + job.length);
                    !is_last || job.release >= earliest_end(set)
                })
        })
    }

    fn has_time_table(&self, tasks: &[(Span, View)], capacity: View) -> bool {
        let compulsory =
            |span: &Span| self.high(span.start)..self.low(span.start) + self.low(span.length);
        (0..tasks.len()).all(|own| {
            let others = |time: i64| -> i64 {
                let others = (0..tasks.len()).filter(|&other| other != own).map(|at| &tasks[at]);
                let running = others.filter(|(span, _)| compulsory(span).contains(&time));
                running.map(|&(_, demand)| self.low(demand)).sum()
            };
            let (span, demand) = tasks[own];
            let fits_at = |start: i64| {
                (start..start + self.low(span.length))
                    .all(|time| others(time) + self.low(demand) <= self.high(capacity))
            };
            fits_at(self.low(span.start))
                && fits_at(self.high(span.start))
                && compulsory(&span).all(|time| {
                    others(time) + self.low(demand) <= self.low(capacity)
                        && others(time) + self.high(demand) <= self.high(capacity)
                })
        })
    }
}
