//! The image under construction: records, what they watch, and the store's layout.

use bytemuck::Pod;
use rustc_hash::FxHashMap;

use super::watches::{List, Watches};
use super::{Image, NARROW_LIMIT, Purpose};
use crate::int_set::IntSet;
use crate::kernel::layout::{
    self, BITS_PER_PART, Header, KIND_LIMIT, Kind, Queue, WATCH_TAGS, words_in,
};
use crate::model::{Model, Span, VariableId, View};

/// A propagator that looks at more items than this gets the whole team.
const LANE_COST: usize = 16;

/// The kinds after this one need the variant of the kernel with globals.
const LAST_BASIC_KIND: Kind = Kind::Permutation;

/// A [`layout::Propagator`] in half the room, as a large model has millions.
struct Begun {
    record: u32,
    queue: Queue,
    cost: u32,
    /// Where it starts among all the scopes.
    scope: u32,
}

pub struct Builder<'a> {
    pub model: &'a Model,
    pub purpose: Purpose,
    pub header: Header,
    pub words: Vec<i64>,
    pub variables: Vec<layout::Variable>,
    pub outlines: Vec<layout::Outline>,
    /// The value and support arrays of lookups, by their array's address and how it is indexed.
    pub tables: FxHashMap<(usize, bool, i64, i64), layout::Lookup>,
    pub scratch_items: usize,
    pub link_count: usize,
    root: Vec<i64>,
    owners: Vec<i64>,
    propagators: Vec<Begun>,
    scopes: Vec<VariableId>,
    /// For each variable, the number of propagators when it last joined a scope.
    last_scope: Vec<usize>,
    watches: Watches,
    /// The watch that wakes the newest propagator.
    current_watch: u32,
    magnitude: i64,
    with_globals: bool,
}

/// The queue for a propagator that one lane and the whole team can both run.
pub fn queue_for(cost: usize) -> Queue {
    if cost <= LANE_COST { Queue::Lane } else { Queue::Team }
}

/// The parts of a bitmap of a set that is not empty, whose first bit stands for `base`.
pub fn bitmap(set: &IntSet, base: i64) -> Vec<i64> {
    let mut parts = vec![0; ((set.bounds().1 - base) / BITS_PER_PART + 1) as usize];
    for bit in set.values().map(|value| value - base) {
        parts[(bit / BITS_PER_PART) as usize] |= 1 << (bit % BITS_PER_PART);
    }
    parts
}

impl<'a> Builder<'a> {
    /// `bitmaps` says which variables get one.
    pub fn new(model: &'a Model, purpose: Purpose, bitmaps: Vec<bool>) -> Self {
        let count = model.domains.len();
        let bounds = model.domains.iter().map(IntSet::bounds);
        let root: Vec<i64> = bounds.flat_map(|(low, high)| [low, -high]).collect();
        let mut builder = Self {
            model,
            purpose,
            header: Header::default(),
            words: vec![0; words_in::<Header>()],
            variables: vec![layout::Variable::default(); count],
            outlines: vec![layout::Outline::default(); count],
            tables: FxHashMap::default(),
            scratch_items: 0,
            link_count: 0,
            magnitude: root.iter().map(|bound| bound.abs()).max().unwrap_or(0),
            root,
            owners: Vec::new(),
            propagators: Vec::new(),
            scopes: Vec::new(),
            last_scope: vec![0; count],
            watches: Watches::default(),
            current_watch: 0,
            with_globals: false,
        };
        for (index, wanted) in bitmaps.into_iter().enumerate() {
            builder.variables[index].base = builder.root[2 * index];
            if wanted {
                builder.add_bitmap(index);
            }
        }
        for constraint in &model.constraints {
            constraint.for_each_view(|view| builder.outlines[view.variable.index()].degree += 1);
        }
        builder
    }

    fn add_bitmap(&mut self, index: usize) {
        let domain = &self.model.domains[index];
        let parts = bitmap(domain, domain.bounds().0);
        self.variables[index].bitmap = self.root.len() as i64;
        self.owners.resize(self.owners.len() + parts.len(), index as i64);
        self.root.extend(parts);
    }

    pub fn has_bitmap(&self, view: View) -> bool {
        self.variables[view.variable.index()].bitmap != 0
    }

    /// Appends layouts, and returns a reference to them.
    pub fn append<T: Pod>(&mut self, items: &[T]) -> i64 {
        let reference = self.words.len() as i64;
        self.words.extend_from_slice(bytemuck::cast_slice(items));
        reference
    }

    /// A number that the kernels compute with, which therefore decides the width of their words.
    pub fn value(&mut self, value: i64) -> i64 {
        self.magnitude = self.magnitude.max(value.abs());
        value
    }

    pub fn view(&mut self, view: View) -> layout::View {
        let (low, high) = self.model.bounds(view);
        for value in [low, high, view.offset] {
            self.value(value);
        }
        view.into()
    }

    pub fn views(&mut self, views: &[View]) -> Vec<layout::View> {
        views.iter().map(|&view| self.view(view)).collect()
    }

    pub fn span(&mut self, span: Span) -> layout::Span {
        layout::Span { start: self.view(span.start), length: self.view(span.length) }
    }

    /// Appends the part of a set from `low` to `high` as a range list.
    pub fn range_list(&mut self, set: &IntSet, (low, high): (i64, i64)) -> i64 {
        let set = set.intersection(&IntSet::range(low, high));
        let reference = self.append(&[layout::RangeList { count: set.ranges().len() as i64 }]);
        self.words.extend(set.ranges().iter().flat_map(|&(low, high)| [low, high]));
        reference
    }

    /// Starts a propagator, and returns the head of its record, which must be appended next.
    pub fn begin(&mut self, kind: Kind, queue: Queue, cost: usize) -> i64 {
        let (number, record) = (self.propagators.len() as i64, self.words.len() as i64);
        let (cost, scope) = (cost.min(i32::MAX as usize) as u32, self.scopes.len() as u32);
        self.propagators.push(Begun { record: record as u32, queue, cost, scope });
        let payload = if queue == Queue::None { record } else { number };
        self.current_watch = (payload * WATCH_TAGS + queue as i64) as u32;
        self.with_globals |= kind as i64 > LAST_BASIC_KIND as i64;
        number * KIND_LIMIT + kind as i64
    }

    /// Adds a variable to the newest propagator's scope. Returns whether it can change at all.
    fn join_scope(&mut self, variable: VariableId) -> bool {
        let changes = variable != VariableId::ZERO;
        let last =
            std::mem::replace(&mut self.last_scope[variable.index()], self.propagators.len());
        if changes && last != self.propagators.len() {
            self.scopes.push(variable);
        }
        changes
    }

    fn watch(&mut self, view: View, list: List) {
        if self.join_scope(view.variable) {
            self.watches.add(view.variable, list, self.current_watch);
        }
    }

    /// Wakes the newest propagator when the view's lower bound rises, or a Boolean becomes true.
    pub fn on_lower(&mut self, view: View) {
        self.watch(view, if view.negated { List::Upper } else { List::Lower });
    }

    pub fn on_bounds(&mut self, view: View) {
        self.on_lower(view);
        self.on_lower(-view);
    }

    pub fn on_domain(&mut self, view: View) {
        self.on_bounds(view);
        if self.has_bitmap(view) {
            self.watch(view, List::Hole);
        }
    }

    pub fn on_fixed(&mut self, view: View) {
        self.watch(view, List::Fixed);
    }

    /// For a propagator that removes a value from the view once its other arguments are fixed.
    /// Without a bitmap that has to be tried again whenever a bound moves.
    pub fn on_fixed_or_exposed(&mut self, view: View) {
        if self.has_bitmap(view) { self.on_fixed(view) } else { self.on_bounds(view) }
    }

    /// Wakes it when the view loses or takes one value.
    pub fn on_value(&mut self, view: View, value: i64) {
        let (low, high) = self.model.bounds(view);
        if (low..=high).contains(&value) && self.join_scope(view.variable) {
            self.watches.add_valued(view.variable, view.invert(value), self.current_watch);
        }
    }

    pub fn finish(mut self) -> Image {
        let mut queue_lengths = [0; layout::QUEUE_COUNT as usize];
        for propagator in self.propagators.iter().filter(|each| each.queue != Queue::None) {
            queue_lengths[propagator.queue as usize] += 1;
        }
        let mut header = self.header;
        header.objective = self.view(self.model.objective.unwrap_or(View::constant(0)));
        header.variable_count = self.variables.len() as i64;
        header.slot_count = self.root.len() as i64;
        header.propagator_count = self.propagators.len() as i64;

        let mut words = self.words;
        self.watches.write(&mut words, &mut self.variables);
        let first_scope = words.len() as i64;
        words.extend(self.scopes.into_iter().map(|variable| variable.index() as i64));
        header.propagators = words.len() as i64;
        let propagators = self.propagators.into_iter().map(|begun| layout::Propagator {
            record: begun.record.into(),
            queue: begun.queue as i64,
            cost: begun.cost.into(),
            scope: first_scope + i64::from(begun.scope),
        });
        // The last entry only marks the end of the scope before it.
        let end = layout::Propagator { scope: header.propagators, ..Default::default() };
        for propagator in propagators.chain([end]) {
            words.extend_from_slice(bytemuck::cast_slice(&[propagator]));
        }
        let mut append = |part: &[i64]| {
            words.extend_from_slice(part);
            (words.len() - part.len()) as i64
        };
        header.variables = append(bytemuck::cast_slice(&self.variables));
        header.outlines = append(bytemuck::cast_slice(&self.outlines));
        header.owners = append(&self.owners);
        header.root = append(&self.root);
        words[..words_in::<Header>()].copy_from_slice(bytemuck::cast_slice(&[header]));
        Image {
            words,
            header,
            wide: self.magnitude > NARROW_LIMIT,
            with_globals: self.with_globals,
            narrowed: Default::default(),
            queue_lengths,
            scratch_items: self.scratch_items,
            link_count: self.link_count,
        }
    }
}
