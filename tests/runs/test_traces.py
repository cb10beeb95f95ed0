"""Recording a job, and checking its trace."""

import json
import random
import struct
from typing import Any

from harness import BAD_INPUT, EXAMPLES, FAULT, PROVED, UNKNOWN
from jobs import HERE, MPIRUN, JobTest, line_with

MISTAKES = HERE / "mistakes.c"
HEADER_BYTES = 48


class Traces(JobTest):
    def findings(self, status: int, *options: str) -> Any:
        return self.report("--trace", "T", *options, status=status)["diagnostics"]

    def test_every_proved_example_conforms(self) -> None:
        for example in json.loads((EXAMPLES / "partypes.json").read_text())["programs"]:
            with self.subTest(example["name"]):
                self.record(3, self.build(EXAMPLES / example["sources"][0], "-O2"))
                self.assertEqual(self.findings(PROVED, "--protocol", str(EXAMPLES / example["protocol"])), [])

    def test_departures_from_a_protocol(self) -> None:
        self.record(3, self.build(EXAMPLES / "heat/heat.c"), "30", "4")
        protocol = (EXAMPLES / "heat/heat.prot").read_text()
        for old, new, code, message in [
                ("steps: natural", "steps: {x: natural | x > 4}", "refinement", "the value 4 in MPI_Bcast"),
                ("1 .. steps", "2 .. steps", "protocol-mismatch", "the protocol first has `gather"),
                ("double[n/size]", "double[n/size]\nbarrier", "protocol-mismatch", "reaches MPI_Finalize"),
                ("Heat", "Heat (size > 3)", "protocol-mismatch", "the run had 3 ranks")]:
            with self.subTest(new):
                [found] = self.findings(FAULT, "--protocol", str(self.write("p.prot", protocol.replace(old, new))))
                self.assertEqual(found["code"], code)
                self.assertIn(message, found["message"])

    def test_faults(self) -> None:
        program = self.build(MISTAKES)
        for case, code, mark, message in [
                ("buffered_ring", "deadlock", "ring", "ranks 0 to 2 wait for each other; this run got past"),
                ("early_root", "deadlock", "early root", "return early"),
                ("stray", "deadlock", "stray", "never received"),
                ("wrong_field", "type-mismatch", "wrong field", "element 1 is MPI_FLOAT at one end and MPI_INT"),
                ("truncated", "count-mismatch", "truncated", "sends 4 MPI_INT, but rank 1 has room for 3 MPI_INT"),
                ("short_share", "count-mismatch", "share", "rank 2 sends 1 MPI_INT, but rank 0 expects 2 MPI_INT"),
                ("other_operator", "collective-mismatch", "operator", "MPI_MIN"),
                ("late", "lifecycle", "late", "calls MPI_Barrier after MPI_Finalize"),
                ("forgotten", "request-misuse", "forgotten", "rank 0 never completes")]:
            with self.subTest(case):
                self.record(3, program, case, status=None)
                [found] = self.findings(FAULT)
                self.assertEqual((found["code"], found["line"]), (code, line_with(MISTAKES, mark)))
                self.assertIn(message, found["message"])

    def test_no_false_alarm(self) -> None:
        program = self.build(MISTAKES)
        for case, status, said in [("race", PROVED, "clean"), ("tested_send", PROVED, "clean"),
                                   ("aborted", PROVED, "which rank 1 aborted"),
                                   ("cancelled", UNKNOWN, "its MPI_Cancel is not modelled"),
                                   ("threads", UNKNOWN, "several of its threads call MPI")]:
            with self.subTest(case):
                self.record(3, program, case, status=None)
                self.assertIn(said, self.partypes("check", "--trace", "T", status=status))

    def test_killed_job_says_who_waits_for_whom(self) -> None:
        program = self.build(MISTAKES)
        self.record(3, program, "hang", "1", status=None)
        [found] = self.findings(FAULT)
        self.assertEqual([(note["message"], note["line"]) for note in found["notes"]], [
            ("rank 0 waits in MPI_Recv for a message from rank 1 with tag 7", line_with(MISTAKES, "hung receive")),
            ("rank 1 waits in MPI_Barrier for ranks 0 and 2", line_with(MISTAKES, "hung barrier")),
            ("rank 2 has reached MPI_Finalize", line_with(MISTAKES, "end"))])

        self.record(3, program, "spin", "1", keep="0", status=None)
        [found] = self.findings(UNKNOWN)
        self.assertEqual(found["line"], line_with(MISTAKES, "spin"))
        self.assertIn("keeps calling MPI_Test while it waits for a message from rank 2", found["notes"][0]["message"])
        self.assertLess((self.folder / "T/rank-0.trace").stat().st_size, 100_000)
        self.assertIn("the recording ends before MPI_Test", self.execute("partypes", "replay", "T", status=3).stderr)

    def test_places_need_the_line_table_that_ran(self) -> None:
        self.record(3, self.build(MISTAKES, "-g0"), "buffered_ring")
        said = self.partypes("check", "--trace", "T", status=FAULT)
        self.assertRegex(said, r"(?s)mistakes\+0x\w+: error.*without -g")
        self.build(MISTAKES, "-O1")
        self.assertIn("has been rebuilt since the run", self.partypes("check", "--trace", "T", status=FAULT))

    def test_ranks_on_another_node_are_recorded(self) -> None:
        # Stands in for ssh: it starts the daemon on this machine, with none of the caller's environment.
        kept = " ".join(f'{name}="${name}"' for name in ("PATH", "HOME", "ASAN_OPTIONS"))
        shell = self.write("remote", f'#!/bin/sh\nshift\nexec env -i {kept} sh -c "$*"\n')
        shell.chmod(0o755)
        self.execute("partypes", "record", "-o", "T", "--", *MPIRUN, "--mca", "plm_rsh_agent", shell,
                     "--mca", "orte_keep_fqdn_hostnames", "1", "--host", "127.0.0.2:2", "-x", "HOME",
                     self.build(EXAMPLES / "pi/pi.c"))
        self.assertEqual(self.findings(PROVED), [])

    def test_bad_traces(self) -> None:
        self.record(4, self.build(HERE / "tour.c"))
        file = self.folder / "T/rank-1.trace"
        whole = file.read_bytes()
        for content, message in [(whole[:-1], "is cut short"), (whole[:20], "is cut short"), (b"", "is cut short"),
                                 (b"\x7fELF" + whole, "is not a partypes trace"),
                                 (whole[:16] + struct.pack("<I", 9) + whole[20:], "version 9"),
                                 (whole[:32] + bytes(8) + whole[40:], "is from another run"),
                                 (whole[:HEADER_BYTES].ljust(len(whole), b"\xff"), "is damaged"),
                                 ((self.folder / "T/rank-0.trace").read_bytes(), "holds the calls of rank 0")]:
            with self.subTest(message):
                file.write_bytes(content)
                self.assertRegex(self.partypes("check", "--trace", "T", status=BAD_INPUT), f"rank-1.trace.*{message}")

        chance = random.Random(1)
        for _ in range(60):
            damaged = bytearray(whole)
            damaged[chance.randrange(HEADER_BYTES, len(whole))] = chance.randrange(16)
            file.write_bytes(damaged)
            self.assertIn(self.execute("partypes", "check", "--trace", "T", status=None).returncode, range(4))

        file.unlink()
        for name, message in [("T", "lacks rank 1 of a run of 4"), ("tour", "is not a trace"), (".", "holds no trace"),
                              ("absent", "No such file")]:
            self.assertIn(message, self.partypes("check", "--trace", name, status=BAD_INPUT))

    def test_record_loses_no_file(self) -> None:
        notes, impostor = self.write("T/notes.txt", "mine"), self.write("U/rank-0.trace", "mine")
        self.execute("partypes", "record", "-o", "T", "--", "sh", "-c", "exit 7", status=7)
        for words, message in [("-o U -- true", "would be lost"), ("-o T/notes.txt -- true", "it is a file"),
                               ("-o T", "no command"), ("-o T -- no-such-launcher", "not on the PATH"),
                               ("-o T --keep-data 1,x -- true", "'x' is not a rank")]:
            self.assertIn(message, self.partypes("record", *words.split(), status=BAD_INPUT))
        self.assertEqual([notes.read_text(), impostor.read_text()], ["mine", "mine"])
