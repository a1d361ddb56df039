"""Grades the same notebooks on the same cases here, in nbgrader and in otter-grader.

Run `python -m benchmarks.grading [--quick]` where the course and both peers are installed.

Ours is the whole `adcourse grade` command: start-up, sandbox, diagnoses and pages, with no cache.
The peers are already imported and set up, and the time to draw the cases is taken off theirs.
"""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import mean, median

import psutil

from benchmarks.grading_peers import Nbgrader, Otter
from benchmarks.grading_work import SEED, Cell, cases_of, distinct_notebooks, write_notebook
from course_lib.checks.catalog import MATERIAL, PACKAGE, unit_ids
from course_lib.grading.running.batch import cores
from course_lib.viz.mode import GRADING_VARIABLE

FIRST_UNITS = ("02_topsort", "03_closure")
PEERS = (Nbgrader, Otter)


@dataclass(frozen=True)
class Sizes:
    ours: int = 200
    """Notebooks of unit 02, of unit 03, with no work, and over the whole course."""
    large: int = 2000
    peers: int = 4
    """Notebooks of unit 02 and of unit 03. Each other unit gets one."""
    rounds: int = 5
    """For those two units, ours and the peers take turns, since the machine's speed drifts."""
    cold_starts: int = 3


@dataclass(frozen=True)
class Run:
    cpu: float
    wall: float
    megabytes: float
    scores: dict[tuple[str, int], float]

    @property
    def cpu_each(self) -> float:
        return self.cpu / len(self.scores)


def cpu_so_far() -> float:
    """Of this process and of all its finished descendants."""
    return sum(os.times()[:4])


def scratch(root: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=root))


def memory_of(process: psutil.Process) -> float:
    """Megabytes over the whole tree, with shared pages counted once."""
    total = 0
    with suppress(psutil.Error):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total / 2**20


def grade_here(root: Path, work: Mapping[str, Sequence[list[Cell]]]) -> Run:
    folder = scratch(root)
    for unit, notebooks in work.items():
        for number, cells in enumerate(notebooks):
            write_notebook(folder / "in" / f"learner{number}" / f"{unit}.ipynb", cells)
    command = [str(Path(sys.executable).with_name("adcourse")), "grade", "in", "--out", "out"]
    command += ["--seed", SEED, *(["--unit", *work] if len(work) == 1 else [])]
    before, began, peak = sum(os.times()[2:4]), time.perf_counter(), 0.0
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as grader:
        process = psutil.Process(grader.pid)
        while grader.returncode is None:
            peak = max(peak, memory_of(process))
            with suppress(subprocess.TimeoutExpired):
                grader.wait(0.5)
    cpu, wall = sum(os.times()[2:4]) - before, time.perf_counter() - began
    assert grader.returncode == 0, "adcourse grade failed"
    results = json.loads((folder / "out" / "results.json").read_bytes())["submissions"]
    assert [each["status"] for each in results] == ["graded"] * sum(map(len, work.values()))
    scores = {(r["unit"], int(r["student"].removeprefix("learner"))): r["score"] for r in results}
    return Run(cpu, wall, peak, scores)


@cache
def drawing_cpu(unit: str) -> float:
    """What each of a peer's kernels spends on making the cases, which ours does once."""
    before = time.process_time()
    cases_of(unit)
    return time.process_time() - before


def peers_cpu(root: Path, unit: str | None, count: int, ours: Run) -> list[float]:
    """Each peer's CPU a notebook. It must award the same scores as ours did."""
    notebooks, costs = distinct_notebooks(unit, count), []
    drawing = drawing_cpu(unit) if unit else 0.0
    for kind in PEERS:
        peer, before = kind(scratch(root), unit, notebooks), cpu_so_far()
        scores = [peer.score(number) for number in range(count)]
        costs.append((cpu_so_far() - before) / count - drawing)
        expected = [ours.scores[unit, number] if unit else 1 for number in range(count)]
        assert scores == expected, f"{peer.name} gave {scores} on {unit}, and ours {expected}"
    return costs


def wall_time(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def cold_starts(root: Path, repeats: int) -> tuple[float, list[float]]:
    unit = FIRST_UNITS[1]
    one = distinct_notebooks(unit, 1)
    ours = median(grade_here(root, {unit: one}).wall for _ in range(repeats))
    peers = [kind(scratch(root), unit, one) for kind in PEERS]
    return ours, [median(wall_time(peer.run_command) for _ in range(repeats)) for peer in peers]


def print_row(work: str, sample: str, ours: float, peers: Sequence[float]) -> None:
    theirs = " | ".join(f"{cost * 1000:,.0f} ms ({cost / ours:.1f}×)" for cost in peers)
    print(f"| {work} | {sample} | {ours * 1000:,.0f} ms | {theirs} |", flush=True)


def one_round(root: Path, unit: str, sizes: Sizes) -> tuple[Run, list[float]]:
    ours = grade_here(root, {unit: distinct_notebooks(unit, sizes.ours)})
    return ours, peers_cpu(root, unit, sizes.peers, ours)


def compare(root: Path, sizes: Sizes, units: Sequence[str]) -> Run:
    """Print the table of ours against the peers, and return our run on unit 02."""
    print("| Work | Notebooks: ours, each peer | Ours | nbgrader | otter-grader |")
    print("|---|---|---|---|---|")
    sample = f"{sizes.ours}, {sizes.peers}"
    idle = grade_here(root, {FIRST_UNITS[0]: distinct_notebooks(None, sizes.ours)})
    peers_cpu(root, None, 1, idle)  # Their first notebook pays for imports.
    print_row(
        "Fixed overhead, CPU", f"{sizes.ours}, 2", idle.cpu_each, peers_cpu(root, None, 2, idle)
    )
    runs, peers, spreads = [], {}, []
    for unit in FIRST_UNITS:
        rounds = [one_round(root, unit, sizes) for _ in range(sizes.rounds)]
        ratios = sorted(costs[0] / run.cpu_each for run, costs in rounds)
        spreads.append(f"{ratios[0]:.1f}× to {ratios[-1]:.1f}× on `{unit}`")
        peers[unit] = [mean(own) for own in zip(*(costs for _, costs in rounds), strict=True)]
        ours = mean(run.cpu_each for run, _ in rounds)
        print_row(f"`{unit}`, CPU", f"{sample}; {sizes.rounds} rounds", ours, peers[unit])
        runs.append(rounds[0][0])
    each = max(sizes.ours // len(units), 1)
    course = grade_here(root, {unit: distinct_notebooks(unit, each) for unit in units})
    peers |= {unit: peers_cpu(root, unit, 1, course) for unit in units if unit not in peers}
    sample = (
        f"{len(course.scores)}, {len(units) + len(FIRST_UNITS) * (sizes.rounds * sizes.peers - 1)}"
    )
    means = [mean(costs) for costs in zip(*peers.values(), strict=True)]
    print_row(f"Mean of {len(units)} units, CPU", sample, course.cpu_each, means)
    sample = f"median of {sizes.cold_starts}"
    print_row("One notebook from cold, wall clock", sample, *cold_starts(root, sizes.cold_starts))
    print(f"\nSingle rounds beat nbgrader by {', and by '.join(spreads)}.")
    return runs[0]


def main() -> None:
    quick = "--quick" in sys.argv
    sizes = Sizes(20, 60, 1, 1, 1) if quick else Sizes()
    # For the peers' kernels: this Python, these cases, and no more demonstrations than ours runs.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    os.environ |= {"PYTHONPATH": str(MATERIAL), GRADING_VARIABLE: "1", "OPENBLAS_NUM_THREADS": "1"}
    compileall.compile_dir(PACKAGE, quiet=1)  # As pip does for an installed copy, and the peers.
    warnings.filterwarnings("ignore", module="nbgrader")
    with tempfile.TemporaryDirectory() as folder:
        root, unit = Path(folder), FIRST_UNITS[0]
        small = compare(root, sizes, FIRST_UNITS if quick else unit_ids())
        large = grade_here(root, {unit: distinct_notebooks(unit, sizes.large)})
    print(f"\n| Notebooks of `{unit}` | Wall clock, {cores()} cores | CPU each | Peak memory |")
    print("|---|---|---|---|")
    for run in (small, large):
        figures = f"{run.wall:.1f} s | {run.cpu_each * 1000:.0f} ms | {run.megabytes:.0f} MB"
        print(f"| {len(run.scores):,} | {figures} |")


if __name__ == "__main__":
    main()
