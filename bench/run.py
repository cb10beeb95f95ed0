#!/usr/bin/env python3
"""Measures partypes and prints Markdown tables. Needs the Debian packages of scripts/packages/bench.txt."""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import inputs
import servers
from measure import Command, Cost, once, print_table, side_by_side

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"
PATIENT = ["--time-limit", "600"]  # So that load on the machine changes no verdict.

# For each example: the text that sets how often its main loop runs, and what to put there for N times.
ITERATIONS = {
    "pi": (r"strips = argc.*;", "strips = {};"),
    "dot": (r"n = argc.*;", "n = {} * size;"),
    "jacobi": (r"#define SWEEPS .*", "#define SWEEPS {}"),
    "heat": (r"steps = argc.*;", "steps = {};"),
    "fdiff": (r"#define NUM_ITER .*", "#define NUM_ITER {}"),
    "nbody": (r"#define STEPS .*", "#define STEPS {}"),
}

CLUSTER = """<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="n" suffix="" radical="0-63" speed="1Gf" bw="1GBps" lat="1us"/>
</platform>
"""


@dataclass
class Program:
    name: str
    folder: Path
    sources: list[str]
    protocol: str | None = None
    flags: list[str] = field(default_factory=list)

    @classmethod
    def in_folder(cls, folder: Path) -> "Program":
        protocol = next((path.name for path in folder.glob("*.prot")), None)
        return cls(f"{folder.parent.name}/{folder.name}", folder, sorted(c.name for c in folder.glob("*.c")), protocol)

    @classmethod
    def example(cls, name: str) -> "Program":
        return cls(name, EXAMPLES / name, [f"{name}.c"], f"{name}.prot")


def programs_of(project: Path) -> list[Program]:
    return [Program(entry["name"], project.parent, entry["sources"], entry.get("protocol"), entry.get("flags", []))
            for entry in json.loads(project.read_text())["programs"]]


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.partypes = options.partypes.resolve()
        self.mpi_flags = subprocess.check_output(["mpicc.openmpi", "--showme:compile"], text=True).split()

    def measure(self, folder: Path, *commands: Command) -> list[Cost]:
        return side_by_side(commands, folder, self.options.repeats)

    def check(self, program: Program, *more: str) -> Command:
        protocol = ["--protocol", program.protocol] if program.protocol else []
        # In JSON, a fault costs no search for a quick fix.
        options = ["--format", "json", *protocol, *PATIENT, *more]
        return [self.partypes, "check", *program.sources, *options, "--", *program.flags]

    def cost(self, program: Program, *more: str) -> Cost:
        return self.measure(program.folder, self.check(program, *more))[0]

    def clang(self, program: Program, *action: str) -> Command:
        return ["clang-19", *action, "-w", *self.mpi_flags, *program.flags, *program.sources]

    def write(self, files: inputs.Files) -> Program:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for name, text in files.items():
            (folder / name).write_text(text)
        return Program.in_folder(folder)

    def against_a_compile(self, program: Program) -> tuple[str, Cost, Cost]:
        ours, floor = self.measure(program.folder, self.check(program), self.clang(program, "-fsyntax-only"))
        return program.name, ours, floor

    def ratios(self) -> None:
        cases = [Program.in_folder(label.parent) for label in sorted(self.options.cases.rglob("case.json"))]
        sets = {"cases": cases} | {project.stem: programs_of(project) for project in self.options.programs}
        costs = {name: [self.against_a_compile(program) for program in programs] for name, programs in sets.items()}
        everything = [row for rows in costs.values() for row in rows]

        def summary(name: str, rows: list[tuple[str, Cost, Cost]]) -> list[str]:
            decided = [(ours, floor) for _, ours, floor in rows if ours.verdict in ("proved", "fault")]
            ratios = sorted(ours.cpu / floor.cpu for ours, floor in decided)
            return [name, f"{len(decided)} of {len(rows)}", str(statistics.median_low(ours for ours, _ in decided)),
                    str(statistics.median_low(floor for _, floor in decided)),
                    *(f"{ratios[math.ceil(share * len(ratios)) - 1]:.1f}x" for share in (0.5, 0.95, 1))]

        print_table("Against a compile", ["set", "with a verdict", "median", "Clang's", "median ratio", "95%", "worst"],
                    [summary(*group) for group in (costs | {"all": everything} if len(costs) > 1 else costs).items()])
        slowest = sorted(everything, key=lambda row: row[2].cpu / row[1].cpu)[:self.options.slowest]
        print_table("Slowest against a compile", ["program", "verdict", "time", "ratio", "memory"],
                    [[name, ours.verdict, ours, f"{ours.cpu / floor.cpu:.0f}x", f"{ours.megabytes:.0f} MB"]
                     for name, ours, floor in slowest])

    def examples(self) -> None:
        def row(program: Program) -> list[object]:
            binary, platform = self.scratch / "simulated", self.scratch / "cluster.xml"
            platform.write_text(CLUSTER)
            subprocess.run(["smpicc", "-w", *program.sources, "-lm", "-o", binary], cwd=program.folder, check=True)
            costs = self.measure(
                program.folder, self.check(program), [self.partypes, "check", *program.sources],
                [self.partypes, "infer", *program.sources], self.clang(program, "-fsyntax-only"),
                self.clang(program, "--analyze", "-Xanalyzer", "-analyzer-checker=optin.mpi", "-o", "/dev/null"),
                ["smpirun", "-np", "8", "-platform", platform, "--cfg=smpi/send-is-detached-thresh:0", binary])
            return [program.name, *(cost if cost.status == 0 else f"{cost} (exit {cost.status})" for cost in costs),
                    f"{max(cost.megabytes for cost in costs[:3]):.0f} MB"]

        print_table("The examples", ["example", "check, protocol", "check, none", "infer", "clang -fsyntax-only",
                                     "Clang's MPI checker", "SimGrid, 8 ranks", "our memory"],
                    [row(Program.example(name)) for name in ITERATIONS])

    def plot(self, axis: str, points: list[int], series: dict[str, list[Cost]]) -> None:
        print_table(f"Time against {axis}", ["example", *(f"{point:,}" for point in points)],
                    [[name, *(cost if cost.status == 0 else cost.verdict for cost in costs)]
                     for name, costs in series.items()])
        lines = ", ".join(f"'-' with linespoints linewidth 2 title '{name}'" for name in series)
        data = "".join("".join(f"{point} {1000 * cost.cpu}\n" for point, cost in zip(points, costs)) + "e\n"
                       for costs in series.values())
        script = (f"set terminal svg size 640,320 background 'white'; set logscale x; set format x '10^{{%L}}'\n"
                  f"set xlabel '{axis}'; set ylabel 'CPU time of a proof (ms)'; set yrange [0:*]; set key outside\n"
                  f"plot {lines}\n{data}")
        self.options.plots.mkdir(parents=True, exist_ok=True)
        picture = subprocess.check_output(["gnuplot"], input=script, text=True)
        (self.options.plots / f"time-against-{axis}.svg").write_text(picture)

    def processes(self) -> None:
        sizes = [2, *(10**power for power in range(1, 7))]
        self.plot("processes", sizes, {name: [self.cost(Program.example(name), "--size", f"size == {size}")
                                              for size in sizes] for name in ITERATIONS})

    def iterations(self) -> None:
        def repeated(name: str, count: int) -> Program:
            pattern, replacement = ITERATIONS[name]
            source, changes = re.subn(pattern, replacement.format(count), (EXAMPLES / name / f"{name}.c").read_text())
            assert changes == 1, f"{name}.c no longer matches {pattern}"
            return self.write({"main.c": source, "main.prot": (EXAMPLES / name / f"{name}.prot").read_text()})

        counts = [10**power for power in (0, 1, 3, 5, 7, 9)]
        self.plot("iterations", counts, {name: [self.cost(repeated(name, n)) for n in counts] for name in ITERATIONS})

    def growth(self) -> None:
        def row(name: str, largest: int, costs: list[Cost]) -> list[object]:
            return [name, f"{largest:,}", *costs, f"{costs[2].cpu / costs[1].cpu:.1f}x", f"{costs[2].megabytes:.0f} MB",
                    f"{costs[2].megabytes / costs[1].megabytes:.1f}x", costs[2].verdict]

        def tenths(largest: int) -> list[int]:
            return [largest // 100, largest // 10, largest]

        def equiv(count: int) -> Cost:
            folder = self.write({"a.prot": inputs.protocol(count), "b.prot": inputs.protocol(count)}).folder
            return self.measure(folder, [self.partypes, "equiv", "a.prot", "b.prot", *PATIENT])[0]

        def infer(count: int) -> Cost:
            folder = self.write(inputs.calls(count)).folder
            return self.measure(folder, [self.partypes, "infer", "main.c", *PATIENT])[0]

        most = self.options.largest
        shapes = [("MPI calls", inputs.calls, most), ("functions of 10 lines", inputs.functions, most),
                  ("nested helpers", inputs.nesting, most), ("files", inputs.files, most // 10),
                  ("protocol steps", inputs.protocol_steps, most)]
        rows = [row(name, n, [self.cost(self.write(make(count))) for count in tenths(n)]) for name, make, n in shapes]
        rows += [row(name, most, [cost(count) for count in tenths(most)])
                 for name, cost in [("calls, for `infer`", infer), ("steps, for `equiv`", equiv)]]
        print_table("Growth", ["of", "N", "N/100", "N/10", "N", "last factor", "memory", "its factor", "verdict"], rows)

    def recheck(self) -> None:
        count = self.options.largest // 50
        program = self.write(inputs.files(count))
        command: Command = ["env", f"PARTYPES_CACHE={self.scratch / 'cache'}", *self.check(program)]
        first, unchanged = once(command, program.folder), once(command, program.folder)
        (program.folder / "0.c").write_text(inputs.HEADER + inputs.helper(0, inputs.call(1)))
        print_table("Checking again", ["files", "first check", "unchanged", "one file changed"],
                    [[count + 1, first, unchanged, once(command, program.folder)]])

    def witness(self) -> None:
        costs = {size: self.cost(self.write(inputs.ring_that_breaks_at(size))) for size in (64, 1024, 4096)}
        print_table("Finding a witness", ["smallest failing size", "verdict", "time", "memory"],
                    [[f"{size:,}", cost.verdict, cost, f"{cost.megabytes:.0f} MB"] for size, cost in costs.items()])

    def editor(self) -> None:
        generated = self.write(inputs.functions(self.options.largest // 50)).folder / "main.c"
        programs = {name: ([EXAMPLES / name / f"{name}.c"], self.options.edits if name == "fdiff" else 40)
                    for name in ITERATIONS} | {"generated": ([generated], 20)}
        programs |= {folder.name: (sorted(folder.glob("*.c")), 40) for folder in self.options.edit}
        print_table("From an edit to its diagnostics",
                    ["program", "lines", "edits", "diagnostics", "90%", "last word", "90%", "memory after a tenth",
                     "at the end", "a comment", "a syntax error"],
                    [[name, sum(source.read_bytes().count(b"\n") for source in sources), edits,
                      *servers.editing(self.partypes, sources, edits)] for name, (sources, edits) in programs.items()])

    def playground(self) -> None:
        texts = {name: [(EXAMPLES / name / f"{name}.{suffix}").read_text() for suffix in ("c", "prot")]
                 for name in ("pi", "fdiff", "nbody")} | {"100 calls": list(inputs.protocol_steps(100).values())}
        print_table("An answer in the playground", ["program", "4 ranks drawn", "64 ranks drawn"],
                    [[name, *(servers.playground_wait(self.partypes, program, protocol, size, self.options.repeats)
                              for size in (4, 64))] for name, (program, protocol) in texts.items()])


EXPERIMENTS = {experiment.__name__: experiment for experiment in [
    Bench.ratios, Bench.examples, Bench.processes, Bench.iterations, Bench.growth, Bench.recheck, Bench.witness,
    Bench.editor, Bench.playground]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="*", default=list(EXPERIMENTS), help=" ".join(EXPERIMENTS))
    parser.add_argument("--partypes", type=Path, default=ROOT / "build/bin/partypes")
    parser.add_argument("--programs", type=Path, action="append", default=[],
                        help="a project file whose programs, with their sources listed in full, join the cases")
    parser.add_argument("--cases", type=Path, default=ROOT / "tests/cases", help="a folder laid out as tests/cases")
    parser.add_argument("--edit", type=Path, action="append", default=[],
                        help="a folder with a further program to edit, and its compile_commands.json")
    parser.add_argument("--edits", type=int, default=1000, help="how many edits the test of memory makes")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--slowest", type=int, default=3, help="how many of the slowest programs to name")
    parser.add_argument("--largest", type=int, default=10_000, help="MPI calls in the largest generated program")
    parser.add_argument("--plots", type=Path, default=ROOT / "build/bench", help="the folder for the SVG plots")
    options = parser.parse_args()
    if unknown := set(options.experiments) - EXPERIMENTS.keys():
        sys.exit(f"no such experiment: {', '.join(sorted(unknown))}")
    os.environ["PARTYPES_CACHE"] = ""
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for name in options.experiments:
            EXPERIMENTS[name](bench)


if __name__ == "__main__":
    main()
