//! Adding up rows exactly. This is the only way in which the simplex's numbers take effect.

use super::rows::{ColumnId, Expression, Row};

/// No partial sum of a combination is larger, which leaves room to scale it for a cut.
const LARGEST_MAGNITUDE: f64 = (1u128 << 100) as f64;

/// The most that a multiplier may become when it is made an integer, and the most that any sum may.
#[derive(Clone, Copy)]
pub struct Precision {
    multiplier: f64,
    magnitude: f64,
}

impl Precision {
    /// The largest multiplier gets about as many bits as the simplex has right.
    pub const USUAL: Self =
        Self { multiplier: (1u64 << 46) as f64, magnitude: LARGEST_MAGNITUDE / 4.0 };
    /// For an inequality that is only propagated. Rows over floats differ so much in scale that the
    /// largest multiplier would leave the least no bits.
    pub const FINE: Self = Self { multiplier: f64::INFINITY, magnitude: (1u128 << 120) as f64 };

    /// The power of two for multipliers that are all normal.
    fn factor(self, pairs: &[(&Row, f64)]) -> f64 {
        let largest = pairs.iter().map(|pair| pair.1.abs()).fold(f64::MIN_POSITIVE, f64::max);
        let magnitude: f64 = pairs.iter().map(|(row, each)| row.magnitude * each.abs()).sum();
        (self.multiplier / largest).min(self.magnitude / magnitude).log2().floor().exp2()
    }
}

/// Rows, each with an integer multiplier.
pub type Weighted<'a> = Vec<(&'a Row, i64)>;

/// The multipliers as integers in about the same proportions, with the factor that made them so.
/// Any numbers will do, even those that are not finite.
pub fn rounded<'a>(
    rows: impl Iterator<Item = &'a Row>,
    multipliers: &[f64],
) -> (Weighted<'a>, f64) {
    let pairs = rows.zip(multipliers.iter().copied());
    let pairs: Vec<_> = pairs.filter(|pair| pair.1.is_normal()).collect();
    let factor = Precision::USUAL.factor(&pairs);
    let weighted =
        pairs.into_iter().map(|(row, multiplier)| (row, (multiplier * factor).round() as i64));
    (weighted.filter(|pair| pair.1 != 0).collect(), factor)
}

/// Room to add up rows in, which is all 0 between uses.
pub struct Adder {
    weights: Vec<i128>,
    used: Vec<ColumnId>,
    pub work: u64,
}

impl Adder {
    pub fn new(columns: usize) -> Self {
        Self { weights: vec![0; columns], used: Vec::new(), work: 0 }
    }

    /// The rows' terms less their limits, with each column once. It is at most 0 if no inequality
    /// has a negative multiplier. `None` if it could overflow.
    pub fn add_up(&mut self, rows: &[(&Row, i64)]) -> Option<Expression> {
        let magnitudes =
            rows.iter().map(|&(row, multiplier)| row.magnitude * (multiplier as f64).abs());
        if magnitudes.sum::<f64>() > LARGEST_MAGNITUDE {
            return None;
        }
        Some(self.sum(rows.iter().map(|&(row, multiplier)| (row, multiplier.into()))))
    }

    fn sum<'a>(&mut self, rows: impl Iterator<Item = (&'a Row, i128)>) -> Expression {
        let mut constant = 0;
        for (row, multiplier) in rows {
            self.work += row.terms.len() as u64 / 2;
            constant -= multiplier * row.limit;
            for &(column, weight) in &row.terms {
                if self.weights[column] == 0 {
                    self.used.push(column);
                }
                self.weights[column] += multiplier * i128::from(weight);
            }
        }
        let terms =
            self.used.drain(..).map(|column| (column, std::mem::take(&mut self.weights[column])));
        Expression { terms: terms.filter(|term| term.1 != 0).collect(), constant }
    }

    /// A consequence of the rows, as an expression that is at most 0.
    pub fn derive<'a>(
        &mut self,
        rows: impl Iterator<Item = &'a Row>,
        multipliers: &[f64],
        sign: i64,
        precision: Precision,
    ) -> Option<Expression> {
        let pairs = rows.zip(multipliers.iter().map(|each| each * sign as f64));
        let pairs =
            pairs.filter(|(row, each)| each.is_normal() && (row.is_equation || *each > 0.0));
        let pairs: Vec<_> = pairs.collect();
        let factor = precision.factor(&pairs);
        let weighted = pairs.into_iter().map(|(row, each)| (row, (each * factor).round() as i128));
        factor.is_normal().then(|| self.sum(weighted.filter(|pair| pair.1 != 0)))
    }
}
