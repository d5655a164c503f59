//! Global constraints: drops the parts that no longer matter.

use super::{Rest, Rewriter};
use crate::int_set::IntSet;
use crate::model::{Constraint, Interval, Span, View};

const ZERO: View = View::constant(0);

impl Rewriter<'_> {
    pub(super) fn all_different(
        &mut self,
        mut items: Vec<View>,
        except: &IntSet,
        hall: bool,
    ) -> Rest {
        if !except.is_empty() {
            let counted = except.complement();
            items.retain(|&item| !self.domain(item).intersection(&counted).is_empty());
        }
        let mut sorted = items.clone();
        sorted.sort_unstable();
        for pair in sorted.windows(2).filter(|pair| pair[0] == pair[1]) {
            self.within(pair[0], except.clone());
        }

        let (fixed, unfixed): (Vec<View>, Vec<View>) =
            sorted.iter().partition(|item| item.as_constant().is_some());
        let reach = self.hull(&unfixed)?;
        if !fixed.is_empty() {
            let free = fixed.iter().map(|item| item.offset).collect::<IntSet>().complement();
            for &item in &unfixed {
                self.within(item, free.clone());
            }
        }
        // Bounds reasoning does not see holes, so it needs the fixed items that lie among the others.
        items.retain(|item| {
            item.as_constant().is_none_or(|value| hall && reach.contains(value.into()))
        });
        let except = except.intersection(&reach.to_set());
        match unfixed[..] {
            [_] => None,
            [left, right] if except.is_empty() => self.equal(View::FALSE, View::TRUE, left, right),
            _ => Some(Constraint::AllDifferent { items, except, hall }),
        }
    }

    pub(super) fn cumulative(&mut self, mut tasks: Vec<(Span, View)>, capacity: View) -> Rest {
        tasks.retain(|&(span, demand)| span.length != ZERO && demand != ZERO);
        let room = self.interval(capacity);
        let mut demands: Vec<Interval> =
            tasks.iter().map(|&(_, demand)| self.interval(demand)).collect();
        if demands.iter().fold(Interval::point(0), |total, &demand| total + demand).high <= room.low
        {
            return None;
        }
        demands.sort_unstable_by_key(|demand| demand.low);
        if let [least, next, ..] = demands[..]
            && (least + next).low > room.high
            && demands.iter().all(|demand| demand.high <= room.low)
        {
            return self.disjunctive(tasks.into_iter().map(|(span, _)| span).collect(), false);
        }
        Some(Constraint::Cumulative { tasks, capacity })
    }

    pub(super) fn disjunctive(&mut self, mut tasks: Vec<Span>, strict: bool) -> Rest {
        tasks.retain(|task| strict || task.length != ZERO);
        let strict = strict || tasks.iter().all(|task| self.interval(task.length).low > 0);
        (tasks.len() > 1).then_some(Constraint::Disjunctive { tasks, strict })
    }

    pub(super) fn count(
        &mut self,
        mut items: Vec<View>,
        shift: View,
        mut values: IntSet,
        mut count: View,
    ) -> Rest {
        if let Some(shift) = shift.as_constant() {
            items.retain(|&item| {
                let domain = self.domain(item + -shift);
                let hits = domain.intersection(&values);
                if hits == domain {
                    count = count + -1;
                }
                !hits.is_empty() && hits != domain
            });
        }
        self.within(count, IntSet::range(0, items.len() as i64));
        values = values.intersection(&(self.hull(&items)? - self.interval(shift)).to_set());
        if values.is_empty() {
            return self.same(count, ZERO);
        }
        Some(Constraint::Count { items, shift, values, count })
    }

    /// `None` if there are no items.
    fn hull(&self, items: &[View]) -> Option<Interval> {
        items.iter().map(|&item| self.interval(item)).reduce(Interval::hull)
    }
}

pub(super) fn diffn(mut boxes: Vec<[Span; 2]>, strict: bool) -> Rest {
    boxes.retain(|sides| strict || sides.iter().all(|side| side.length != ZERO));
    (boxes.len() > 1).then_some(Constraint::Diffn { boxes, strict })
}
