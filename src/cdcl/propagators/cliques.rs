//! Large cliques of a graph, found greedily.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// No more cliques are begun once this many neighbours have been looked at.
const EFFORT: usize = 2_000_000;

/// Maximal cliques of at least `smallest` vertices, the largest first. Most of each one's edges are
/// in none before it.
pub fn cliques<V: Copy + Ord>(edges: &[(V, V)], smallest: usize) -> Vec<Vec<V>> {
    let mut numbers = BTreeMap::new();
    let mut vertices = Vec::new();
    let mut neighbours: Vec<Vec<usize>> = Vec::new();
    for &(first, second) in edges.iter().filter(|(first, second)| first != second) {
        let [first, second] = [first, second].map(|vertex| {
            *numbers.entry(vertex).or_insert_with(|| {
                vertices.push(vertex);
                neighbours.push(Vec::new());
                vertices.len() - 1
            })
        });
        neighbours[first].push(second);
        neighbours[second].push(first);
    }
    for list in &mut neighbours {
        list.sort_unstable();
        list.dedup();
    }
    let mut found = grow_all(&neighbours);
    found.retain(|clique| clique.len() >= smallest);
    found.sort_by_key(|clique| Reverse(clique.len()));
    let mut covered = BTreeSet::new();
    found.retain(|clique| {
        let edges = || clique.iter().flat_map(|&from| clique.iter().map(move |&to| (from, to)));
        let edges = || edges().filter(|(from, to)| from < to);
        let is_new = 2 * edges().filter(|edge| covered.contains(edge)).count() < edges().count();
        if is_new {
            covered.extend(edges());
        }
        is_new
    });
    found.iter().map(|clique| clique.iter().map(|&number| vertices[number]).collect()).collect()
}

/// A clique from each vertex, the best connected first. It grows by the candidate with the most
/// neighbours among the other candidates.
fn grow_all(neighbours: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut seeds = Vec::from_iter(0..neighbours.len());
    seeds.sort_by_key(|&seed| Reverse(neighbours[seed].len()));
    let (mut found, mut effort) = (Vec::new(), 0);
    // Of the candidates: how many neighbours each has among them.
    let mut degrees: Vec<Option<usize>> = vec![None; neighbours.len()];
    for seed in seeds {
        if effort > EFFORT {
            break;
        }
        let (mut clique, mut candidates) = (vec![seed], neighbours[seed].clone());
        candidates.iter().for_each(|&candidate| degrees[candidate] = Some(0));
        for &candidate in &candidates {
            let among = neighbours[candidate].iter().filter(|&&other| degrees[other].is_some());
            degrees[candidate] = Some(among.count());
            effort += neighbours[candidate].len();
        }
        while let Some(&best) = candidates.iter().max_by_key(|&&candidate| degrees[candidate]) {
            clique.push(best);
            effort += candidates.len();
            let is_lost =
                |candidate: &mut usize| neighbours[best].binary_search(candidate).is_err();
            for lost in candidates.extract_if(.., is_lost) {
                degrees[lost] = None;
                effort += neighbours[lost].len();
                for &other in &neighbours[lost] {
                    degrees[other] = degrees[other].map(|degree| degree - 1);
                }
            }
        }
        found.push(clique);
    }
    found
}
