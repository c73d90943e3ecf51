"""`emit`: LLVM IR, PTX that ptxas accepts, and what a bundle records."""
import json
import re
import shutil
import struct
import subprocess
from pathlib import Path

import harness

GPU = harness.ROOT / "test/gpu"
HEAT = harness.ROOT / "share/kernlens/examples/heat.jl"


def manifest(bundle):
    data = bundle.read_bytes()
    return json.loads(data[28:28 + struct.unpack_from("<Q", data, 12)[0]])


class Emit(harness.Case):
    def emit(self, source, form, *args, code=0):
        returned, report = harness.report("emit", source, "--as", form, "-o", self.folder / form, *args)
        self.assertEqual(returned, code, report)
        return [Path(name) for name in report["written"]]

    def assert_assembles(self, files, arch):
        self.assertTrue(files)
        if not shutil.which("ptxas"):
            self.skipTest("there is no ptxas")
        for file in files:
            done = subprocess.run(["ptxas", "-O0", "-arch", arch, "-o", self.folder / "cubin", file],
                                  capture_output=True, text=True)
            self.assertEqual((done.returncode, done.stderr), (0, ""), file)

    def test_each_kernel_of_a_module_gets_ptx_with_libdevice(self):
        for arch in ("sm_75", "sm_90", "sm_120"):
            files = self.emit(GPU / "kernels.ll", "ptx", "--arch", arch)
            self.assertEqual([re.findall(r"\.entry (\w+)", file.read_text()) for file in files],
                             [["twice"], ["greet"], ["illegal"], ["slow"], ["sine"]])
            self.assertNotIn(".extern", files[-1].read_text())
            self.assert_assembles(files, arch)

    def test_what_the_back_end_refuses_is_a_message(self):
        done = harness.run("emit", GPU / "kernels.ll", "--as", "ptx", "--arch", "sm_1")
        self.assertEqual(done.returncode, 2)
        self.assertIn("`sm_1`", done.stderr)
        source = self.write("odd.ll", """target triple = "nvptx64-nvidia-cuda"
            define ptx_kernel void @odd(ptr %x) {
              %word = call i32 @llvm.amdgcn.workitem.id.x()
              store i32 %word, ptr %x
              ret void
            }""")
        self.assertEqual(self.emit(source, "ptx", code=2), [])

    def test_invalid_kernel_gives_ir_but_no_ptx(self):
        files = self.emit(HEAT, "llvm", "--julia", harness.JULIA, code=1)
        (step,) = [file for file in files if "step" in file.name]
        self.assertIn("ijl_apply_generic", step.read_text())
        self.assertEqual(self.emit(step, "ptx", code=1), [])

    def test_bundles_keep_layouts_and_assemble_on_each_julia(self):
        for julia in harness.JULIAS:
            bundles = self.emit(GPU / "layouts.jl", "bundle", "--julia", julia)
            launches = {m["kernel"]["name"]: m["launch"] for m in map(manifest, bundles)}
            self.assertEqual([argument["relocations"] for argument in launches["mirror!"]["arguments"]],
                             [[[0, 0, 0]], [[0, 0, 16]], [[0, 0, 0]]])
            advance = launches["advance!"]
            self.assertEqual([argument["bytes"][1] for argument in advance["arguments"]],
                             [32, 4, 16, 2, 16, 1])
            self.assertEqual(advance["arrays"][0]["types"][0]["fields"], [
                [0, "bool", ".alive"], [8, "f64", ".position[1]"], [16, "f64", ".position[2]"],
                [24, "u32", ".phase"], [28, "i8", ".charge"]])
            self.assertEqual([array["name"] for array in launches["add_rows!"]["arrays"]],
                             ["out", "rows", "rows[1]", "rows[2]"])
            files = self.emit(self.folder / "bundle", "ptx")
            self.assert_assembles(files, "sm_80")
            (pair,) = [file for file in files if "pass_pair" in file.name]
            self.assertIn("sqrt.", pair.read_text())
            shutil.rmtree(self.folder / "bundle")


if __name__ == "__main__":
    harness.main()
