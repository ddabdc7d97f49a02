"""Tests of report.py. Given the benchmark in $METRIKOS_BENCHMARK, they also read what it writes."""

import contextlib
import importlib.util
import io
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import report
from results import read_run

CDIST = "cdist/euclidean/f32/64/64/3/0"
SUM = "reduce_rows/sum/f32/1000/100/0/0/left"
PEERS = """op,variant,dtype,n,m,d,k,peer,ms
cdist,euclidean,f32,64,64,3,0,scipy,8
cdist,euclidean,f32,64,64,3,0,torch,6
reduce_rows,sum,f32,1000,100,0,0,numpy,5
"""


def timed(name: str, ms: float, noise: float = 1, fastest: float = 1) -> dict[str, Any]:
    return {
        "name": f"{name}/iterations:1/manual_time",
        "real_time": 1e3 * ms,
        "time_unit": "us",
        "%limit": 50,
        "%noise": noise,
        "fastest/time": fastest,
    }


def run_text(*entries: dict[str, Any], cpu: str = "A <CPU>") -> str:
    return json.dumps({"context": {"back end": "OpenMP", "cpu": cpu}, "benchmarks": entries})


class ReportTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.old = self.file("old.json", run_text(timed(CDIST, 2), timed(SUM, 1)))

    def file(self, name: str, text: str, encoding: str = "utf-8") -> str:
        (self.folder / name).write_text(text, encoding=encoding)
        return str(self.folder / name)

    def expect(self, arguments: list[str], status: int, *phrases: str) -> None:
        output = io.StringIO()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            self.assertEqual(report.main(arguments), status, output.getvalue())
        for phrase in phrases:
            self.assertIn(phrase, output.getvalue())

    def expect_comparison(self, new: str, status: int, *phrases: str) -> None:
        self.expect(["compare", self.old, self.file("new.json", new)], status, *phrases)

    def test_only_a_slowdown_beyond_the_noise_is_a_regression(self) -> None:
        self.expect_comparison(run_text(timed(CDIST, 2.2)), 1, f"SLOWER:\n  {CDIST}", "+10%")
        self.expect_comparison(run_text(timed(CDIST, 2.1)), 0, "0 slower")
        self.expect_comparison(run_text(timed(CDIST, 2.6, noise=30)), 0, "Too noisy")
        self.expect_comparison(run_text(timed(CDIST, 4, fastest=0.5)), 0, "0 slower")
        self.expect_comparison(run_text(timed(CDIST, 1)), 0, "1 faster")

    def test_repetitions_count_as_noise(self) -> None:
        self.expect_comparison(run_text(*(timed(CDIST, ms) for ms in (2.3, 2.4, 3))), 0)

    def test_failed_and_missing_cases_and_other_machines_are_reported(self) -> None:
        failed = timed(CDIST, 0) | {"error_occurred": True, "error_message": "out of memory"}
        new = run_text(failed, cpu="B")
        self.expect_comparison(new, 1, "out of memory", f"run:\n  {SUM}", "cpu: A <CPU> -> B")

    def test_bad_files_are_refused_with_the_cause(self) -> None:
        for text, cause in {
            "": "empty",
            run_text(timed(CDIST, 2))[:-30]: "cut short",
            "Running metrikos_benchmark": "not JSON",
            "[1]": "not Google Benchmark JSON",
            '{"context": {}, "benchmarks": []}': "not from metrikos_benchmark",
            run_text(timed("BM_Sort/8", 1)): "entry 1",
            run_text(timed(CDIST, float("nan"))): "real_time is nan",
            run_text(timed("dot/-/f32/9/1/0/0", 1)): "no timed case in common",
        }.items():
            with self.subTest(cause):
                self.expect_comparison(text, 2, cause)

    def test_a_byte_order_mark_is_skipped(self) -> None:
        marked = self.file("marked.json", run_text(timed(CDIST, 2)), "utf-8-sig")
        self.expect(["compare", self.old, marked], 0)

    def test_peers_apply_to_the_run_before_them_and_to_the_same_layout(self) -> None:
        other = self.file("other.json", run_text(timed(CDIST, 2)))
        runs = report.read_runs([self.old, self.file("peers.csv", PEERS), other])
        self.assertEqual([list(run.speedups().values()) for run in runs], [[3], []])

    @unittest.skipUnless(importlib.util.find_spec("matplotlib"), "needs matplotlib")
    def test_the_page_holds_its_plots(self) -> None:
        page = self.folder / "page.html"
        self.expect(["page", self.old, self.file("peers.csv", PEERS), "-o", str(page)], 0)
        self.assertEqual(page.read_text("utf-8").count('src="data:image/png'), 4)
        self.assertIn("A &lt;CPU&gt;", page.read_text("utf-8"))

    @unittest.skipUnless("METRIKOS_BENCHMARK" in os.environ, "needs the benchmark")
    def test_the_benchmark_shrinks_cases_and_outlives_a_failure(self) -> None:
        cases = """op,variant,dtype,n,m,d,k,peer_ms,timed_on
            knn,sqeuclidean,f32,5,3,4,9
            cdist,euclidean,f32,16384,16384,3,0,1
            cdist,euclidean,f32,8,8,3,0,1,an abacus
            cdist,euclidean,f32,9,9,3,0,1
            """
        output = str(self.folder / "real.json")
        options = [self.file("cases.csv", cases), "--memory=1", f"--benchmark_out={output}"]
        command = [os.environ["METRIKOS_BENCHMARK"], *options]
        one_thread = os.environ | {"OMP_NUM_THREADS": "1"}  # Teams stall beside other tests.
        ended = subprocess.run(command, env=one_thread, capture_output=True, check=False)
        self.assertEqual(ended.returncode, 1, ended.stderr)
        run = read_run(output)
        self.assertIn("only 3 points", "".join(run.failures.values()))
        self.assertEqual([case.n for case in run.results], [256, 8, 9])
        self.assertEqual([case.n for case in run.speedups()], [9])
        self.assertEqual(list(run.shrunk), ["cdist/euclidean/f32/16384/16384/3/0"])
        self.assertLessEqual({"cpu", "kokkos", "metrikos", "compiler"}, run.context.keys())


if __name__ == "__main__":
    unittest.main()
