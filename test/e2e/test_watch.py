"""`check --watch`: each report equals a cold one, whatever ran before."""
import json
import signal
import subprocess
from pathlib import Path

from harness import JULIA, KERNLENS, Case, main
from scripts import BROKEN_IR, VALID, VALID_IR, children, eventually

SCRIPT = """using CUDA
include("model.jl")
apply!(x, p) = (x[1] = gain(p); nothing)
@cuda apply!(CUDA.zeros(1), Params(2f0))
"""
STRUCT = "struct Params\n    k::Float32\nend\n"
METHOD = "gain(p::Params) = p.k\n"


class Watch(Case):
    def start(self, *args):
        self.watcher = self.enterContext(subprocess.Popen(
            [KERNLENS, "check", "--watch", "--quiet", "--format", "json", "--julia", JULIA, *args],
            cwd=self.folder, stdout=subprocess.PIPE, encoding="utf-8"))
        self.addCleanup(self.watcher.kill)

    def next_report(self):
        return json.loads("".join(iter(lambda: next(self.watcher.stdout), "}\n")) + "}")

    def next_rules(self):
        found = self.next_report()
        self.assertNotIn("stopped", found["inputs"][0])
        return [d["rule"] for d in found["diagnostics"]]

    def test_no_definition_leaks_into_the_next_check(self):
        self.write("a.jl", SCRIPT)
        self.write("model.jl", STRUCT + METHOD)
        self.start("a.jl")
        self.assertEqual(self.next_rules(), [])
        self.write("model.jl", STRUCT.replace("k::", "factor::") + METHOD)
        self.assertEqual(self.next_rules(), ["missing-field"])
        self.write("model.jl", STRUCT)
        self.assertEqual(self.next_rules(), ["undefined-name"])

    def test_an_edit_overtakes_an_endless_script_and_ctrl_c_leaves_no_process(self):
        self.write("a.jl", 'touch("running")\nwhile true; sleep(0.1); end\n')
        self.start("a.jl", "--timeout", "0")
        eventually((self.folder / "running").exists)
        self.write("a.jl", VALID)
        self.assertEqual(self.next_rules(), [])
        standby = children(self.watcher.pid)
        self.assertTrue(standby)
        self.watcher.send_signal(signal.SIGINT)
        self.watcher.wait()
        eventually(lambda: not any(Path(f"/proc/{pid}/exe").exists() for pid in standby), 30)

    def test_new_files_and_settings_are_picked_up(self):
        self.write("ir/a.ll", VALID_IR)
        self.write(".kernlens.toml", "")
        self.start("ir")
        self.assertEqual(self.next_rules(), [])
        self.write("b.ll", BROKEN_IR).rename(self.folder / "ir/b.ll")
        self.assertEqual(self.next_rules(), ["unknown-function"])
        self.write("new", "rules = 1").rename(self.folder / ".kernlens.toml")
        self.assertIn("must be a table", self.next_report()["inputs"][0]["stopped"])
        self.write("new", "rules.unknown-function = 'off'").rename(self.folder / ".kernlens.toml")
        self.assertEqual(self.next_rules(), [])


main()
