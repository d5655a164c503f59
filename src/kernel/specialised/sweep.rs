//! The model's constraints as straight-line code.
//!
//! Every statement only removes values that are in no solution, and once all variables are fixed
//! the statements of a constraint fail exactly if it is broken. Nothing needs to reach a fixpoint.

use super::plan::{Derived, reach, unit_triple};
use super::source::{WINDOW, Writer, join, mirrored, window_of};
use crate::int_set::IntSet;
use crate::model::{AllDifferent, Constraint, Global, Linear, Relation, VariableId, View};

/// A term as a signed multiple of the position of its variable's bit.
type Weighted = (i64, View);

impl Writer<'_> {
    pub fn sweep(&mut self) {
        let (model, plan) = (self.model, self.plan);
        self.line("INLINE int sweep_fails(Bits *x) {\nint failed = 0;");
        for (number, constraint) in model.constraints.iter().enumerate() {
            match constraint {
                _ if plan.derived.iter().any(|derived| derived.definition == number) => {}
                Constraint::Clause(literals) => self.clause(literals),
                Constraint::Linear(linear) => self.linear(linear),
                &Constraint::Equal { when, unless, left, right } => {
                    self.equal(when, unless, left, right);
                }
                Constraint::Member { guard, item, set } => self.member(*guard, *item, set),
                Constraint::Maximum { items, result } => self.absolute(items, *result),
                Constraint::Global(Global::AllDifferent(_)) => {}
                _ => unreachable!("the plan admits no other constraint"),
            }
        }
        // These go last and together, to share one look at which variables are fixed.
        self.note_fixed(View::of(VariableId::ZERO));
        for &(id, _) in plan.slots.iter().filter(|(id, _)| *id != VariableId::ZERO) {
            self.note_fixed(View::of(id));
        }
        for constraint in &model.constraints {
            if let Constraint::Global(Global::AllDifferent(AllDifferent {
                items, except, ..
            })) = constraint
            {
                self.all_different(items, except);
            }
        }
        self.line("return failed;\n}");
    }

    fn note_fixed(&mut self, view: View) {
        self.line(format!("const Bits {} = fixed({});", noted(view), self.domain(view)));
    }

    fn clause(&mut self, literals: &[View]) {
        let truth = |writer: &Self, literal| writer.mask(literal, |bit| bit == 1);
        let possible = join(literals, " + ", |&literal| {
            format!("(({} & {}) != 0)", self.domain(literal), truth(self, literal))
        });
        self.line(format!("{{ const int possible = {possible};\nfailed |= possible == 0;"));
        for &literal in literals {
            let mask = format!("prefer({}, {})", self.domain(literal), truth(self, literal));
            self.narrow(literal, "possible == 1", &mask);
        }
        self.line("}");
    }

    fn equal(&mut self, when: View, unless: View, left: View, right: View) {
        let (own, other) = (self.domain(left), self.domain(right));
        let shared = format!("({own} & {})", self.image(right, &other, left));
        self.refute(when, &format!("{shared} == 0"));
        self.refute(unless, &format!("!is_open({own}) & !is_open({other}) & ({shared} != 0)"));
        // Against a constant, the refutations have already said all there is to say about it.
        let directions = if right.as_constant().is_some() { 1 } else { 2 };
        for (source, target) in [(right, left), (left, right)].into_iter().take(directions) {
            let bits = self.domain(source);
            self.narrow(target, &self.is_true(when), &self.image(source, &bits, target));
            let taken = self.image(source, &format!("fixed({bits})"), target);
            self.narrow(target, &self.is_true(unless), &format!("~{taken}"));
        }
    }

    fn member(&mut self, guard: View, item: View, set: &IntSet) {
        let mask = self.mask(item, |value| set.contains(value));
        self.refute(guard, &format!("({} & {mask}) == 0", self.domain(item)));
        self.narrow(item, &self.is_true(guard), &mask);
    }

    /// The maximum of views of one variable: each is the result on its own part of the domain.
    fn absolute(&mut self, items: &[View], result: View) {
        let part = |item: View| {
            let is_greatest = |own| items.iter().all(|other| other.apply(item.invert(own)) <= own);
            self.mask(item, is_greatest)
        };
        let results = join(items, " | ", |&item| {
            self.image(item, &format!("{} & {}", self.domain(item), part(item)), result)
        });
        let supported = join(items, " | ", |&item| {
            format!("({} & {})", self.image(result, &self.domain(result), item), part(item))
        });
        self.narrow(result, "1", &results);
        self.narrow(items[0], "1", &supported);
    }

    fn linear(&mut self, linear: &Linear) {
        let (mut terms, mut constant) = (Vec::new(), i128::from(linear.constant));
        for term in &linear.terms {
            let at_bit_zero = term.view.apply(self.least(term.view.variable));
            constant -= i128::from(term.coefficient) * i128::from(at_bit_zero);
            terms.push((term.coefficient * sign(term.view), term.view));
        }
        let reach = reach(self.model, &linear.terms);
        let (guard, constant) = (linear.guard, constant.clamp(-reach, reach) as i64);
        if linear.relation == Relation::NotEqual {
            return self.not_equal(guard, &terms, constant);
        }
        self.at_most(guard, &terms, constant);
        if linear.relation == Relation::Equal {
            let opposite: Vec<_> = terms.iter().map(|&(weight, view)| (-weight, view)).collect();
            self.at_most(guard, &opposite, -constant);
        }
        if let Some([a, b, c]) = unit_triple(linear) {
            for views in [[a, b, c], [a, c, b], [b, a, c], [b, c, a], [c, a, b], [c, b, a]] {
                let pivot = self.domain(views[2]);
                let condition = format!("{} & !is_open({pivot})", self.is_true(guard));
                self.narrow(views[0], &condition, &self.slid(views, &pivot, linear.constant));
            }
        }
    }

    /// The position of the lowest or the highest bit. A Boolean needs no search for it.
    fn end(&self, view: View, lowest: bool) -> String {
        let (bits, (low, high)) = (self.domain(view), self.model.bounds(view));
        match (high - low == 1, lowest) {
            (true, true) => format!("(int)(~{bits} & 1)"),
            (true, false) => format!("(int)({bits} >> 1)"),
            (false, true) => format!("low({bits})"),
            (false, false) => format!("high({bits})"),
        }
    }

    fn at_most(&mut self, guard: View, terms: &[Weighted], constant: i64) {
        let least = join(terms, " + ", |&(weight, view)| {
            format!("{weight} * {}", self.end(view, weight > 0))
        });
        self.line(format!("{{ const int slack = {constant} - ({least});"));
        for &(weight, view) in terms {
            let keep = if weight > 0 { "up_to" } else { "down_to" };
            let mask = format!("{keep}({} + max(slack, 0) / {weight})", self.end(view, weight > 0));
            self.narrow(view, &self.is_true(guard), &mask);
        }
        self.refute(guard, "slack < 0");
        self.line("}");
    }

    fn not_equal(&mut self, guard: View, terms: &[Weighted], constant: i64) {
        let open = join(terms, " + ", |&(_, view)| format!("is_open({})", self.domain(view)));
        let sum =
            join(terms, " + ", |&(weight, view)| format!("{weight} * {}", self.end(view, false)));
        self.line(format!("{{ const int open = {open}, gap = {constant} - ({sum});"));
        for &(weight, view) in terms {
            let (active, bits) = (self.is_true(guard), self.domain(view));
            let condition =
                format!("{active} & (open == 1) & is_open({bits}) & (gap % {weight} == 0)");
            let mask = format!("~only({} + gap / {weight})", self.end(view, false));
            self.narrow(view, &condition, &mask);
        }
        self.refute(guard, "(open == 0) & (gap == 0)");
        self.line("}");
    }

    /// What `target + source + pivot = constant` leaves the target, once the pivot has one bit.
    fn slid(&self, views: [View; 3], pivot_bit: &str, constant: i64) -> String {
        let [target, source, pivot] = views;
        let at_bit_zero: i64 = views.iter().map(|view| view.apply(self.least(view.variable))).sum();
        let is_mirrored = target.negated == source.negated;
        let distance = sign(target) * (constant - at_bit_zero) + i64::from(is_mirrored);
        format!(
            "slide({}, {} {} high({pivot_bit}))",
            mirrored(is_mirrored, &self.domain(source)),
            distance.rem_euclid(self.plan.width.into()),
            if target.negated == pivot.negated { '-' } else { '+' },
        )
    }

    /// Narrows the first view by the second, if the third was noted as fixed.
    fn narrow_by_slide(&mut self, views: [View; 3], constant: i64) {
        let pivot = noted(views[2]);
        self.narrow(views[0], &format!("{pivot} != 0"), &self.slid(views, &pivot, constant));
    }

    fn all_different(&mut self, items: &[View], except: &IntSet) {
        let is_item = |id| items.iter().any(|item| item.variable == id);
        let derived = self.plan.derived.iter().filter(|derived| is_item(derived.view.variable));
        for &Derived { view, operands: [mut left, mut right], constant, .. } in derived.clone() {
            if left.negated == view.negated {
                // The other way round needs no mirror.
                (left, right) = (right, left);
            }
            self.line(format!("Bits {} = {};", self.domain(view), self.root(view.variable)));
            self.narrow_by_slide([view, left, right], constant);
            self.note_fixed(view);
        }

        let domains = items.iter().map(|&item| self.model.domain(item));
        let values = domains.fold(IntSet::default(), |all, domain| all.union(&domain));
        let contested = values.intersection(&except.complement());
        let is_permutation = contested == values && values.size() == items.len() as u64;
        let mut covered = i64::MIN;
        for base in contested.values() {
            if base >= covered {
                self.distinct_in_window(items, base, window_of(&contested, base), is_permutation);
                covered = base + WINDOW;
            }
        }

        for &Derived { view, operands: [left, right], constant, .. } in derived {
            self.line(format!("failed |= {} == 0;", self.domain(view)));
            self.narrow_by_slide([left, view, right], constant);
            self.narrow_by_slide([right, view, left], constant);
        }
    }

    /// No two items share one of the `values`. In a permutation, each of them is also taken.
    fn distinct_in_window(&mut self, items: &[View], base: i64, values: u64, is_permutation: bool) {
        let share = |item: View| {
            u64::from((window_of(&self.model.domain(item), base) & values).count_ones())
        };
        let items: Vec<_> = items.iter().copied().filter(|&item| share(item) > 0).collect();
        let kind = if values <= u32::MAX.into() { "uint" } else { "ulong" };

        // The fixed values are added up: a clash makes a carry, and so leaves too few bits set.
        let mut summands = Vec::new();
        for &item in &items {
            let bit = self.window(item, &noted(item), base);
            summands.push(match share(item) == self.model.domain(item).size() {
                true => (bit, noted(item)),
                false => (format!("({bit} & {values:#x}ul)"), format!("({bit} & {values:#x}ul)")),
            });
        }
        let taken = join(&summands, " + ", |(bit, _)| format!("({kind}){bit}"));
        let count = join(&summands, " + ", |(_, witness)| format!("({witness} != 0)"));
        self.line(format!("{{ const {kind} taken = {taken};"));
        self.line(format!("failed |= (int)popcount(taken) != {count};"));
        let variables = || items.iter().copied().filter(|item| item.as_constant().is_none());
        for item in variables() {
            let mask = format!("~{} | {}", self.unwindow(item, "taken", base), noted(item));
            self.narrow(item, "1", &mask);
        }

        if is_permutation {
            self.line(format!("{kind} once = 0, twice = 0, offered;"));
            for &item in &items {
                let offered = self.window(item, &self.domain(item), base);
                self.line(format!(
                    "offered = {offered}, twice |= once & offered, once |= offered;"
                ));
            }
            self.line(format!("failed |= once != {values:#x}ul;"));
            for item in variables() {
                let unrivalled = self.unwindow(item, "once & ~twice", base);
                self.narrow(item, "1", &format!("prefer({}, {unrivalled})", self.domain(item)));
            }
        }
        self.line("}");
    }
}

/// The name that holds a variable's bit if it was fixed when noted, and otherwise 0.
fn noted(view: View) -> String {
    format!("fixed{}", view.variable.index())
}

fn sign(view: View) -> i64 {
    if view.negated { -1 } else { 1 }
}
