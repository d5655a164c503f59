//! The text of a model's kernel, and the ways in which its statements refer to views.
//!
//! The text depends on nothing but the model and the device, so the cache finds it again.
//! A *window* is a bitmap of the 64 values from some base; views meet each other in windows.

use super::plan::Plan;
use crate::int_set::IntSet;
use crate::model::{Model, VariableId, View};

const SKELETON: [&str; 3] = [
    include_str!("../../../kernels/layout/specialised.h"),
    include_str!("../../../kernels/specialised/bitmaps.h"),
    include_str!("../../../kernels/specialised/search.cl"),
];

pub const WINDOW: i64 = u64::BITS as i64;

pub fn source(model: &Model, plan: &Plan) -> String {
    let mut writer = Writer { model, plan, text: String::new() };
    let definitions = [
        ("WIDTH", plan.width as usize),
        ("VARIABLES", plan.slots.len()),
        ("FRAME_WORDS", plan.frame_words()),
        ("OUTPUTS", plan.outputs),
    ];
    for (name, value) in definitions {
        writer.line(format!("#define {name} {value}"));
    }
    let [layout, bitmaps, search] = SKELETON;
    let groups = join(&plan.slots, ", ", |(_, group)| group.to_string());
    writer.line(format!("typedef uint word;\n{layout}{bitmaps}"));
    writer.line(format!("constant uint GROUP[] = {{{groups}}};"));
    writer.line(search);
    writer.sweep();
    writer.text
}

pub fn join<T>(
    items: impl IntoIterator<Item = T>,
    separator: &str,
    text: impl FnMut(T) -> String,
) -> String {
    items.into_iter().map(text).collect::<Vec<_>>().join(separator)
}

/// Methods that return text give a C expression; the others write statements.
pub struct Writer<'a> {
    pub model: &'a Model,
    pub plan: &'a Plan,
    text: String,
}

impl Writer<'_> {
    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    /// The value that bit 0 of a variable stands for.
    pub fn least(&self, id: VariableId) -> i64 {
        self.model.domains[id.index()].bounds().0
    }

    /// The bitmap of a view's variable.
    pub fn domain(&self, view: View) -> String {
        match self.plan.slots.iter().position(|(id, _)| *id == view.variable) {
            _ if view.as_constant().is_some() => "(Bits)1".to_owned(),
            Some(slot) => format!("x[{slot}]"),
            None => format!("derived{}", view.variable.index()),
        }
    }

    pub fn root(&self, id: VariableId) -> String {
        self.mask(View::of(id), |_| true)
    }

    /// The bits of a view's variable for which the view's value passes a test.
    pub fn mask(&self, view: View, test: impl Fn(i64) -> bool) -> String {
        let values = self.model.domains[view.variable.index()].values();
        let passing = values.filter(|&value| test(view.apply(value)));
        let bits: u64 = passing.map(|value| 1 << (value - self.least(view.variable))).sum();
        format!("(Bits){bits:#x}ul")
    }

    /// The view's value at bit 0 of its variable's bitmap, once that is mirrored if it must be.
    fn origin(&self, view: View) -> i64 {
        let last = if view.negated { i64::from(self.plan.width) - 1 } else { 0 };
        view.apply(self.least(view.variable) + last)
    }

    /// The window of a view's values, given some bits of its variable.
    pub fn window(&self, view: View, bits: &str, base: i64) -> String {
        shifted(&mirrored(view.negated, bits), self.origin(view) - base)
    }

    /// The bits of a view's variable, given a window of the view's values.
    pub fn unwindow(&self, view: View, window: &str, base: i64) -> String {
        mirrored(view.negated, &format!("(Bits){}", shifted(window, base - self.origin(view))))
    }

    /// The bits with which `target` takes the values that `source` has with the bits given.
    pub fn image(&self, source: View, bits: &str, target: View) -> String {
        let base = self.origin(target);
        self.unwindow(target, &self.window(source, bits, base), base)
    }

    pub fn is_true(&self, boolean: View) -> String {
        match boolean.as_constant() {
            Some(value) => value.to_string(),
            None => format!("({} == {})", self.domain(boolean), self.mask(boolean, |bit| bit == 1)),
        }
    }

    /// Keeps only the bits of a mask, if a condition holds.
    pub fn narrow(&mut self, view: View, condition: &str, mask: &str) {
        let mask = match condition {
            "0" => return,
            "1" => mask.to_owned(),
            _ => format!("when({condition}, {mask})"),
        };
        self.line(match view.as_constant() {
            Some(_) => format!("failed |= !(({mask}) & 1);"),
            None => format!("{} &= {mask};", self.domain(view)),
        });
    }

    /// Makes a guard false if a condition holds. For a plain constraint that is a failure.
    pub fn refute(&mut self, guard: View, condition: &str) {
        if guard != View::FALSE {
            self.narrow(guard, condition, &self.mask(guard, |bit| bit == 0));
        }
    }
}

/// The members of a set that lie in a window.
pub fn window_of(set: &IntSet, base: i64) -> u64 {
    (0..WINDOW).filter(|bit| set.contains(base + bit)).map(|bit| 1 << bit).sum()
}

pub fn mirrored(is_mirrored: bool, bits: &str) -> String {
    if is_mirrored { format!("mirror({bits})") } else { bits.to_owned() }
}

/// Compilers drop the upper half where it is not needed.
fn shifted(bits: &str, distance: i64) -> String {
    match distance {
        _ if distance.abs() >= WINDOW => "0ul".to_owned(),
        0 => format!("({bits})"),
        1.. => format!("((ulong)({bits}) << {distance})"),
        _ => format!("((ulong)({bits}) >> {})", -distance),
    }
}
