//! Judges each *leaf*: a node at which every integer that matters to the floats is fixed.
//!
//! It evaluates the quantities, checks the rows, and finds the best values of the columns. A leaf
//! that fails gives a nogood over just the integers that its certificate rests on, as in
//! logic-based Benders decomposition (Hooker and Ottosson, Mathematical Programming 2003).

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::continuous::{Strict, tolerance};
use crate::cdcl::literal::Literal;
use crate::cdcl::lp::exact::{Inequality, Problem, Verdict};
use crate::cdcl::propagator::{Context, Event, Failure, Past, Propagator};
use crate::model::View;
use crate::model::floats::{Completion, Floats, Form, QuantityId, Row, Sense, Values, grade};
use crate::real::{Rational, Span, exactly, nearest};

/// What judging a leaf costs for each quantity or term, and for a linear program, in the kernels' units.
const TERM_WORK: u64 = 30;
const PROGRAM_WORK: u64 = 40_000;
const PROGRAM_TERM_WORK: u64 = 400;

pub struct Leaf<'a> {
    floats: &'a Floats,
    sources: &'a [View],
    /// The variables that matter, apart from a graded objective.
    links: Vec<usize>,
    /// The position of one that was open lately.
    open: usize,
    /// Of the latest leaf: its links, and what became of it.
    values: Vec<i64>,
    judgement: Option<Result<Completed, Nogood>>,
    nogood: Nogood,
}

/// Literals that hold at a leaf, and in no solution.
type Nogood = Vec<Literal>;

struct Completed {
    completion: Completion,
    /// A grade that the objective cannot exceed while some literals hold.
    ceiling: Option<(i64, Vec<Literal>)>,
}

/// One leaf, with the value of each source.
struct Judge<'a, Source> {
    floats: &'a Floats,
    sources: &'a [View],
    source: Source,
    work: u64,
}

impl<'a> Leaf<'a> {
    pub fn new(floats: &'a Floats, sources: &'a [View]) -> Self {
        let exact = floats.quantities.iter().filter_map(|quantity| quantity.exact_image());
        let results =
            floats.untabulated.iter().filter_map(|&id| floats.quantity(id).image.as_ref());
        let guards = floats.rows.iter().map(|row| row.guard);
        let links = exact.chain(results).map(|image| image.source).chain(guards);
        let mut links: Vec<_> = links.map(|source| sources[source].variable.index()).collect();
        links.sort_unstable();
        links.dedup();
        Self {
            floats,
            sources,
            links,
            open: 0,
            values: Vec::new(),
            judgement: None,
            nogood: Vec::new(),
        }
    }

    fn objective(&self) -> Option<View> {
        self.floats.graded().map(|(source, _)| self.sources[source])
    }
}

impl Propagator for Leaf<'_> {
    fn events(&self) -> Vec<Event> {
        let variables =
            self.links.iter().copied().chain(self.objective().map(|view| view.variable.index()));
        variables.flat_map(|variable| [2 * variable, 2 * variable + 1]).map(Event::Bound).collect()
    }

    /// It waits for a graded objective to be fixed, so that the relaxation, which costs less, goes first.
    fn propagate(&mut self, context: &mut Context) -> Result<(), Failure> {
        let is_open = |variable: usize| context.bounds(variable).0 < context.bounds(variable).1;
        let mut positions = (self.open..self.links.len()).chain(0..self.open);
        if let Some(open) = positions.find(|&position| is_open(self.links[position])) {
            self.open = open;
            return Ok(());
        }
        if let Some(objective) = self.objective().filter(|view| is_open(view.variable.index())) {
            let least = objective.bounds_for(context.bounds(objective.variable.index())).0;
            context.wish = Some(Literal::view_at_least(-objective, -least));
            return Ok(());
        }
        let value = |view: View| view.apply(context.bounds(view.variable.index()).0);
        let values: Vec<_> =
            self.links.iter().map(|&variable| context.bounds(variable).0).collect();
        if std::mem::replace(&mut self.values, values) != self.values {
            self.judgement = None;
        }
        let (floats, sources, objective) = (self.floats, self.sources, self.objective());
        let mut judge = Judge { floats, sources, source: |source| value(sources[source]), work: 0 };
        let nogood = match (self.judgement.get_or_insert_with(|| judge.judge()), objective) {
            (Err(nogood), _) => Some(nogood.clone()),
            (Ok(Completed { ceiling: Some((ceiling, reason)), .. }), Some(objective)) => {
                let beyond =
                    || [&reason[..], &[Literal::view_at_least(objective, *ceiling + 1)]].concat();
                (value(objective) > *ceiling).then(beyond)
            }
            _ => None,
        };
        context.work += judge.work + self.links.len() as u64;
        let Some(nogood) = nogood else { return Ok(()) };
        self.nogood = nogood;
        context.impose(Literal::FALSE, 0)
    }

    fn explain(&mut self, _: &Past, _: u32, _: Literal, reason: &mut Vec<Literal>) {
        reason.extend(&self.nogood);
    }

    fn completion(&self) -> Option<&Completion> {
        Some(&self.judgement.as_ref()?.as_ref().ok()?.completion)
    }
}

/// How far rounded numbers may have moved a form's value.
fn noise(form: &Form, values: &Values, point: &[f64]) -> f64 {
    let columns = form.columns().map(|(column, weight)| weight.noise * point[column].abs());
    values.of_form(form).noise + columns.sum::<f64>()
}

impl<Source: Fn(usize) -> i64> Judge<'_, Source> {
    fn judge(&mut self) -> Result<Completed, Nogood> {
        let floats = self.floats;
        self.work += TERM_WORK * floats.quantities.len() as u64;
        let values = floats.evaluate(&self.source).map_err(|undefined| self.fixing([undefined]))?;
        floats.untabulated.iter().try_for_each(|&id| self.check_image(id, &values))?;
        let active = floats.rows.iter().filter(|row| (self.source)(row.guard) == 1);
        let (checks, rows): (Vec<_>, Vec<_>) = active.partition(|row| row.form.is_decided());
        for row in checks {
            self.work += TERM_WORK * row.form.terms.len() as u64;
            let multiplier = match (row.sense, values.of_form(&row.form).sign()) {
                (_, Ordering::Greater) | (Sense::Negative, Ordering::Equal) => Rational::ONE,
                (Sense::Zero, Ordering::Less) => Rational::NEG_ONE,
                _ => continue,
            };
            return Err(self.reason(&[row], &[multiplier], None));
        }
        self.complete(&rows, &values)
    }

    fn check_image(&self, id: QuantityId, values: &Values) -> Result<(), Nogood> {
        let Some(image) = &self.floats.quantity(id).image else { return Ok(()) };
        let (right, found) =
            ((&values.of(id).value / &image.unit).round(), (self.source)(image.source));
        let sign = match right.cmp(&found.into()) {
            Ordering::Equal => return Ok(()),
            Ordering::Less => 1,
            Ordering::Greater => -1,
        };
        let view = if sign > 0 { self.sources[image.source] } else { -self.sources[image.source] };
        let first_wrong = i64::try_from(right * sign + 1).unwrap_or(i64::MIN);
        // Far below the view's range, any value is wrong.
        let mut nogood = self.fixing([id]);
        nogood.extend(
            (first_wrong > i64::MIN / 2).then(|| Literal::view_at_least(view, first_wrong)),
        );
        Err(nogood)
    }

    fn complete(&mut self, rows: &[&Row], values: &Values) -> Result<Completed, Nogood> {
        let gain = self.floats.graded().map(|graded| graded.1);
        let decided_gain = gain.map(|gain| values.of_form(gain)).unwrap_or_default();
        let program = self.program(rows, gain, values, &decided_gain.value);
        let (point, best) = match program.solve() {
            Verdict::Infeasible(multipliers) => return Err(self.reason(rows, &multipliers, None)),
            Verdict::Unbounded(point) => (point, None),
            Verdict::Optimal(mut optimum) => (std::mem::take(&mut optimum.point), Some(optimum)),
        };
        let point: Vec<_> = point.iter().map(nearest).collect();
        let (Some(gain), Some(best)) = (gain, best) else {
            let is_doubtful = gain.is_some()
                && self.floats.have_rounded_weights()
                && !self.program(rows, gain, values, &decided_gain.value).has_clear_ray();
            let completion = Completion {
                point,
                grade: gain.map(|_| grade(f64::INFINITY)),
                noise: if is_doubtful { f64::INFINITY } else { 0.0 },
                shortfall: 0.0,
            };
            return Ok(Completed { completion, ceiling: None });
        };
        let used = rows.iter().zip(&best.multipliers).filter(|each| !each.1.is_zero());
        let noises = used.map(|(row, each)| nearest(each).abs() * noise(&row.form, values, &point));
        let noise = (noise(gain, values, &point) + noises.sum::<f64>()).min(f64::MAX);
        let shortfall = nearest(&(&best.bound - &best.value));
        let value = nearest(&(best.value + &decided_gain.value));
        let ceiling = grade(Span::around(&(best.bound + decided_gain.value)).high.min(f64::MAX));
        let tolerated = value + decided_gain.noise + tolerance(value, !gain.is_decided());
        let grade = Some(grade(tolerated.min(f64::MAX)).max(ceiling));
        Ok(Completed {
            completion: Completion { point, grade, noise, shortfall },
            ceiling: Some((ceiling, self.reason(rows, &best.multipliers, Some(gain)))),
        })
    }

    fn program(
        &mut self,
        rows: &[&Row],
        gain: Option<&Form>,
        values: &Values,
        offset: &Rational,
    ) -> Strict {
        let mut gains = vec![Rational::ZERO; self.floats.columns.len()];
        for (column, weight) in gain.into_iter().flat_map(Form::columns) {
            gains[column] = weight.value.clone();
        }
        let inequality = |row: &&Row| {
            let decided = values.of_form(&row.form);
            let margin =
                if row.sense == Sense::Negative { decided.noise.min(f64::MAX) } else { 0.0 };
            Inequality {
                terms: row
                    .form
                    .columns()
                    .map(|(column, weight)| (column, weight.value.clone()))
                    .collect(),
                limit: -decided.value - exactly(margin),
                is_equation: row.sense == Sense::Zero,
            }
        };
        if !gains.is_empty() {
            let terms: usize = rows.iter().map(|row| row.form.terms.len()).sum();
            self.work += PROGRAM_WORK + PROGRAM_TERM_WORK * (terms + gains.len()) as u64;
        }
        let limits = self.floats.columns.clone();
        Strict {
            closure: Problem { limits, gains, rows: rows.iter().map(inequality).collect() },
            strict: (0..rows.len()).filter(|&row| rows[row].sense == Sense::Negative).collect(),
            noises: rows.iter().map(|row| values.of_form(&row.form).noise).collect(),
            sizes: rows.iter().map(|row| values.size_of_form(&row.form)).collect(),
            offset: nearest(offset),
        }
    }

    /// Literals under which the rows times their multipliers, less the gain, are at least as great
    /// as they are here.
    fn reason(&self, rows: &[&Row], multipliers: &[Rational], gain: Option<&Form>) -> Vec<Literal> {
        let used = || rows.iter().zip(multipliers).filter(|each| !each.1.is_zero());
        let forms = used().map(|(row, multiplier)| (&row.form, multiplier));
        let (mut weights, less) = (BTreeMap::<QuantityId, Rational>::new(), Rational::NEG_ONE);
        for (form, multiplier) in forms.chain(gain.map(|gain| (gain, &less))) {
            for (id, weight) in form.decided() {
                *weights.entry(id).or_default() += multiplier * &weight.value;
            }
        }
        let mut reason: Vec<_> = used().map(|(row, _)| self.holding(row.guard, true)).collect();
        let mut rounded = Vec::new();
        for (id, weight) in weights {
            match self.floats.quantity(id).exact_image() {
                Some(_) if weight.is_zero() => {}
                Some(image) => reason.push(self.holding(image.source, weight > Rational::ZERO)),
                None => rounded.push(id),
            }
        }
        [reason, self.fixing(rounded)].concat()
    }

    /// A source is at least its value, or at most.
    fn holding(&self, source: usize, at_least: bool) -> Literal {
        let (view, value) = (self.sources[source], (self.source)(source));
        if at_least {
            Literal::view_at_least(view, value)
        } else {
            Literal::view_at_least(-view, -value)
        }
    }

    /// Literals that fix some quantities.
    fn fixing(&self, quantities: impl IntoIterator<Item = QuantityId>) -> Vec<Literal> {
        let sources = self.floats.deciders(quantities).into_iter();
        sources
            .flat_map(|source| [true, false].map(|at_least| self.holding(source, at_least)))
            .collect()
    }
}
