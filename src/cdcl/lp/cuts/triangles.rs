//! Two variables that equal a third do not differ from each other (Grötschel and Wakabayashi,
//! Mathematical Programming 1989).

use super::{MOST_CANDIDATES, Round, TOLERANCE};
use crate::cdcl::lp::relaxation::Equalities;
use crate::cdcl::lp::rows::Expression;

/// A round looks at no more variables after this much work.
const MOST_WORK: u64 = 1 << 21;

impl Round<'_> {
    pub fn triangles(&mut self, equalities: &Equalities) {
        let (mut violated, limit) = (Vec::new(), self.work + MOST_WORK);
        for sides in equalities.0.values() {
            let valued = sides
                .iter()
                .map(|(&view, guards)| (guards.when.value_at(self.point), view, guards));
            let mut sides = Vec::from_iter(valued);
            sides.sort_by(|left, right| right.0.total_cmp(&left.0));
            self.work += 4 * sides.len() as u64;
            for (place, &(first_value, first, first_guards)) in sides.iter().enumerate() {
                let partners = sides[..place].iter().take_while(|side| side.0 + first_value > 1.0);
                for &(second_value, second, second_guards) in partners {
                    self.work += 4;
                    let Some(base) = equalities.between(first, second) else { continue };
                    let excess =
                        first_value + second_value + base.unless.value_at(self.point) - 2.0;
                    if excess > TOLERANCE {
                        violated.push((
                            excess,
                            [&first_guards.when, &second_guards.when, &base.unless],
                        ));
                    }
                }
            }
            if self.work > limit {
                break;
            }
        }
        // Many are violated alike, and those of one variable would fill the round.
        self.random.shuffle(&mut violated);
        violated.sort_by(|left, right| right.0.total_cmp(&left.0));
        for (_, guards) in violated.into_iter().take(MOST_CANDIDATES) {
            self.offer(guards.into_iter().cloned().sum::<Expression>() - Expression::constant(2));
        }
    }
}
