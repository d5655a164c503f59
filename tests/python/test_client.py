"""Pharos through the `minizinc` package. PHAROS names the executable."""

import asyncio
import os
import subprocess
import tempfile
import unittest
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

from minizinc import Instance, Model, Solver, Status

PROJECT = Path(__file__).parents[2]
# Solutions come at once, and the proof of the best one never does.
LONG_RULER = """
    include "all_different.mzn";
    array [1..18] of var 0..1000: mark;
    constraint forall (index in 2..18) (mark[index - 1] < mark[index]);
    constraint all_different([mark[j] - mark[i] | i, j in 1..18 where i < j]);
    solve :: int_search(mark, input_order, indomain_min) minimize mark[18];
"""


def setUpModule():
    prefix = unittest.enterModuleContext(tempfile.TemporaryDirectory())
    os.environ["MZN_SOLVER_PATH"] = f"{prefix}/share/minizinc/solvers"
    install = [os.environ["PHAROS"], "install", "--prefix", prefix]
    subprocess.run(install, check=True, stdout=subprocess.DEVNULL)


def load(path=None):
    return Instance(Solver.lookup("pharos"), Model(path and PROJECT / path))


def queens(size):
    instance = load("tests/counting/queens.mzn")
    instance["n"] = size
    return instance


def long_ruler():
    instance = load()
    instance.add_string(LONG_RULER)
    return instance


class Client(unittest.TestCase):
    def test_one_solution(self):
        result = queens(4).solve()
        self.assertEqual((result.status, result["row"]), (Status.SATISFIED, [2, 4, 1, 3]))

    def test_no_solution(self):
        self.assertEqual(queens(3).solve().status, Status.UNSATISFIABLE)

    def test_all_solutions(self):
        result = queens(8).solve(all_solutions=True, processes=2, random_seed=7)
        self.assertEqual((result.status, len(result)), (Status.ALL_SOLUTIONS, 92))
        self.assertEqual(len({tuple(solution.row) for solution in result.solution}), 92)

    def test_intermediate_solutions_improve_up_to_the_optimum(self):
        result = load("examples/golomb.mzn").solve(
            intermediate_solutions=True, processes=1, devices="host", strategy="complete"
        )
        lengths = [solution.objective for solution in result.solution]
        self.assertEqual((result.status, lengths[-1]), (Status.OPTIMAL_SOLUTION, 44))
        self.assertGreater(len(lengths), 1)
        self.assertTrue(all(earlier > later for earlier, later in pairwise(lengths)), lengths)

    def test_a_time_limit_claims_no_optimum(self):
        result = long_ruler().solve(time_limit=timedelta(seconds=2), free_search=True)
        self.assertEqual(result.status, Status.SATISFIED if result.solution else Status.UNKNOWN)

    def test_solutions_arrive_while_the_search_goes_on(self):
        async def first():
            async for result in long_ruler().solutions(intermediate_solutions=True):
                if result.solution:
                    return result

        result = asyncio.run(first())
        self.assertEqual(result.objective, result["mark"][-1])

    def test_statistics_and_an_extra_flag(self):
        statistics = queens(8).solve(count=True).statistics
        self.assertEqual(statistics["solutions"], 92)
        self.assertGreater(statistics["nodes"], 92)
        self.assertIsInstance(statistics["solveTime"], timedelta)
