//! The records and watches of the global constraints.

use super::builder::{Builder, bitmap, queue_for};
use crate::int_set::IntSet;
use crate::kernel::layout::{self, BITS_PER_PART, Kind, Queue};
use crate::model::{Global, Span, View};

/// Beyond this many tasks, edge finding's quadratic cost outweighs its pruning.
const EDGE_FINDING_TASKS: usize = 200;
/// Beyond this many, a time table stands in for comparing each task that moves with all the others.
const PAIRED_TASKS: usize = 512;
/// An `all_different` of up to this many items runs at once, in slices of that many.
const SLICED_ITEMS: i64 = 32;
const SLICE: i64 = 3;
/// Values spread over a longer range than this for each item are too slow to scan as bits.
const PERMUTATION_SPREAD: i64 = 4;
/// More items than this have no bitmaps, and a run would take quadratic time to find little.
const PERMUTATION_ITEMS: usize = 2048;

/// Whether its propagators look at the holes of its arguments, which then want bitmaps.
pub fn reads_holes(global: &Global) -> bool {
    match global {
        Global::AllDifferent(_) | Global::Inverse(_) | Global::Circuit(_) | Global::Count(_) => {
            true
        }
        Global::Cumulative(_) | Global::Disjunctive(_) | Global::Diffn(_) => false,
    }
}

impl Builder<'_> {
    pub fn global(&mut self, global: &Global) {
        match global {
            Global::AllDifferent(global) => {
                self.all_different(&global.items, &global.except, global.hall)
            }
            Global::Inverse(global) => {
                self.inverse(&global.forward, &global.backward);
                self.inverse(&global.backward, &global.forward);
            }
            Global::Circuit(global) => self.circuit(&global.successors, global.partial),
            Global::Cumulative(global) => self.cumulative(&global.tasks, global.capacity),
            Global::Disjunctive(global) => self.disjunctive(&global.tasks, global.strict),
            Global::Diffn(global) => self.apart(global.boxes.as_flattened(), 2, global.strict),
            Global::Count(global) => {
                self.count(&global.items, global.shift, &global.values, global.count)
            }
        }
    }

    /// The least and greatest value that any of the views can take.
    pub fn hull(&self, views: &[View]) -> (i64, i64) {
        let bounds = views.iter().map(|&view| self.model.bounds(view));
        bounds.reduce(|hull, next| (hull.0.min(next.0), hull.1.max(next.1))).unwrap_or((0, 0))
    }

    fn all_different(&mut self, items: &[View], except: &IntSet, hall: bool) {
        let (count, hull) = (items.len() as i64, self.hull(items));
        let views = self.views(items);
        let (list, excepted) = (self.append(&views), self.range_list(except, hull));
        let (queue, slice) =
            if count <= SLICED_ITEMS { (Queue::None, SLICE) } else { (Queue::Team, count) };
        for (position, &item) in (0..).zip(items) {
            for first in (0..count).step_by(slice as usize) {
                let (head, end) = (
                    self.begin(Kind::AllDifferent, queue, 2 * slice as usize),
                    count.min(first + slice),
                );
                self.append(&[layout::AllDifferent {
                    head,
                    position,
                    first,
                    end,
                    items: list,
                    except: excepted,
                }]);
                self.on_fixed_or_exposed(item);
            }
        }
        if !except.is_empty() || items.len() < 3 {
            return;
        }
        self.permutation(items, hull);
        // Where values cannot be removed, bounds are all there is to reason with.
        let lacks_bitmap =
            |&item: &View| !self.has_bitmap(item) && self.model.domain(item).size() > 2;
        if !self.purpose.learning && (hall || items.iter().any(lacks_bitmap)) {
            let tasks: Vec<_> =
                items.iter().map(|&start| Span { start, length: View::constant(1) }).collect();
            self.edge_finding(&tasks);
        }
    }

    /// If the items have no value to spare, each must be taken.
    fn permutation(&mut self, items: &[View], (least, greatest): (i64, i64)) {
        if items.len() > PERMUTATION_ITEMS
            || greatest - least >= PERMUTATION_SPREAD * items.len() as i64 + BITS_PER_PART
        {
            return;
        }
        let domains: Vec<_> = items.iter().map(|&item| self.model.domain(item)).collect();
        let values = IntSet::from_ranges(domains.iter().flat_map(IntSet::ranges).copied());
        if values.size() > items.len() as u64 {
            return;
        }
        let (parts, views) = (bitmap(&values, least), self.views(items));
        let values = self.append(&parts);
        let head = self.begin(Kind::Permutation, Queue::Heavy, 2 * items.len() * parts.len());
        self.append(&[layout::Permutation {
            head,
            least,
            values,
            parts: parts.len() as i64,
            count: items.len() as i64,
        }]);
        self.append(&views);
        items.iter().for_each(|&item| self.on_domain(item));
    }

    /// One direction of the equivalence.
    fn inverse(&mut self, items: &[View], others: &[View]) {
        let (count, views) = (others.len(), self.views(others));
        let others = self.append(&views);
        for (position, &item) in (0..).zip(items) {
            let head = self.begin(Kind::Inverse, queue_for(count), count);
            let record = layout::Inverse {
                head,
                item: self.view(item),
                position,
                count: count as i64,
                others,
            };
            self.append(&[record]);
            self.on_domain(item);
        }
    }

    fn count(&mut self, items: &[View], shift: View, values: &IntSet, total: View) {
        let ((low, high), (least_shift, greatest_shift)) =
            (self.hull(items), self.model.bounds(shift));
        let reach = (low - greatest_shift, high - least_shift);
        let (inside, outside) =
            (self.range_list(values, reach), self.range_list(&values.complement(), reach));
        let counted = values.intersection(&IntSet::range(reach.0, reach.1));
        let (least, greatest) = counted.bounds();
        let fits = !counted.is_empty() && greatest - least < BITS_PER_PART;
        let bits = if fits { bitmap(&counted, least)[0] } else { 0 };
        let head = self.begin(Kind::Count, queue_for(2 * items.len()), 2 * items.len());
        let record = layout::Count {
            head,
            total: self.view(total),
            shift: self.view(shift),
            inside,
            outside,
            least,
            bits,
            count: items.len() as i64,
        };
        let views = self.views(items);
        self.append(&[record]);
        self.append(&views);
        self.on_bounds(total);
        self.on_bounds(shift);
        for &item in items {
            match (values.single(), shift.as_constant()) {
                (Some(value), Some(shift)) => self.on_value(item, value.saturating_add(shift)),
                _ => self.on_domain(item),
            }
        }
    }

    fn circuit(&mut self, successors: &[View], partial: bool) {
        let views = self.views(successors);
        let head = self.begin(Kind::Circuit, Queue::Heavy, 8 * views.len());
        self.append(&[layout::Circuit {
            head,
            partial: partial.into(),
            count: views.len() as i64,
        }]);
        self.append(&views);
        self.scratch_items = self.scratch_items.max(views.len());
        for (node, &successor) in (0..).zip(successors) {
            self.on_fixed_or_exposed(successor);
            if partial {
                self.on_value(successor, node);
            }
        }
    }

    fn cumulative(&mut self, tasks: &[(Span, View)], capacity: View) {
        let count = tasks.len();
        let head = self.begin(Kind::Cumulative, Queue::Heavy, count * (8 + count / 2));
        let record =
            layout::Cumulative { head, capacity: self.view(capacity), count: count as i64 };
        self.append(&[record]);
        self.scratch_items = self.scratch_items.max(count);
        self.on_lower(-capacity);
        for &(span, demand) in tasks {
            let task = layout::Task { span: self.span(span), demand: self.view(demand) };
            self.append(&[task]);
            self.on_bounds(span.start);
            self.on_lower(span.length);
            self.on_lower(demand);
        }
    }

    fn disjunctive(&mut self, tasks: &[Span], strict: bool) {
        // A time table lets an empty task lie within another.
        let is_solid = |task: &Span| self.model.bounds(task.length).0 > 0;
        if tasks.len() > PAIRED_TASKS && (!strict || tasks.iter().all(is_solid)) {
            let one = View::constant(1);
            return self.cumulative(&Vec::from_iter(tasks.iter().map(|&task| (task, one))), one);
        }
        self.apart(tasks, 1, strict);
        self.edge_finding(tasks);
    }

    /// `spans` holds one for each axis of each box.
    fn apart(&mut self, spans: &[Span], axes: usize, strict: bool) {
        let encoded: Vec<_> = spans.iter().map(|&span| self.span(span)).collect();
        let (list, count) = (self.append(&encoded), spans.len() / axes);
        for (position, own) in (0..).zip(spans.chunks(axes)) {
            let head = self.begin(Kind::Apart, queue_for(4 * count), 4 * spans.len());
            self.append(&[layout::Apart {
                head,
                position,
                count: count as i64,
                axes: axes as i64,
                strict: strict.into(),
                spans: list,
            }]);
            for span in own {
                self.on_bounds(span.start);
                self.on_bounds(span.length);
            }
        }
    }

    fn edge_finding(&mut self, tasks: &[Span]) {
        let count = tasks.len();
        if !(3..=EDGE_FINDING_TASKS).contains(&count) {
            return;
        }
        let head = self.begin(Kind::EdgeFinding, Queue::Heavy, count * (16 + 2 * count));
        self.append(&[layout::EdgeFinding { head, count: count as i64 }]);
        self.append_watched_spans(tasks);
    }

    /// Returns a reference to the record.
    pub fn keep_order(&mut self, tasks: &[Span], demands: &[View]) -> i64 {
        let head = self.begin(Kind::KeepOrder, Queue::Team, tasks.len());
        let record = self.append(&[layout::KeepOrder {
            head,
            first_link: self.link_count as i64,
            count: tasks.len() as i64,
        }]);
        self.link_count += tasks.len();
        self.append_watched_spans(tasks);
        let demands = self.views(demands);
        self.append(&demands);
        record
    }

    fn append_watched_spans(&mut self, tasks: &[Span]) {
        self.scratch_items = self.scratch_items.max(tasks.len());
        for &task in tasks {
            let span = self.span(task);
            self.append(&[span]);
            self.on_bounds(task.start);
            self.on_lower(task.length);
        }
    }
}
