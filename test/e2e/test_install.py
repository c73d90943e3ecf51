"""An installed tree, moved after its installation and made read-only."""
import json
import re
import subprocess
import tempfile
from pathlib import Path

from harness import JULIA, KERNLENS, ROOT, Case, main
from scripts import BROKEN, VALID, VALID_IR

BUILD = Path(KERNLENS).parents[1]


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def cached(variable):
    return re.search(rf"^{variable}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M)[1]


class Installed(Case):
    @classmethod
    def setUpClass(cls):
        scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        output(cached("CMAKE_COMMAND"), "--install", BUILD, "--prefix", scratch / "first")
        cls.prefix = (scratch / "first").rename(scratch / "moved tree")
        output("chmod", "-R", "a-w", cls.prefix)
        cls.addClassCleanup(output, "chmod", "-R", "u+w", cls.prefix)

    def test_nothing_refers_to_the_checkout(self):
        for path in self.prefix.rglob("*"):
            self.assertFalse(path.is_symlink(), path)
            if path.suffix in (".cmake", ".jl", ".toml"):
                self.assertNotIn(str(ROOT), path.read_text(), path)

    def test_it_lints_a_folder_into_sarif_without_writing_to_itself(self):
        self.write("gpu/bad one.jl", BROKEN)
        self.write("gpu/good.jl", VALID)
        (self.folder / "link").symlink_to(self.prefix / "bin/kernlens")
        before = sorted(self.prefix.rglob("*"))
        done = subprocess.run([self.folder / "link", "check", "gpu", "--format", "sarif", "--julia", JULIA],
                              cwd=self.folder, capture_output=True, encoding="utf-8")
        self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
        self.assertEqual(sorted(self.prefix.rglob("*")), before)

        sarif = json.loads(done.stdout)
        [run] = sarif["runs"]
        [result] = run["results"]
        self.assertEqual((sarif["version"], run["tool"]["driver"]["name"]), ("2.1.0", "kernlens"))
        self.assertTrue(run["invocations"][0]["executionSuccessful"])
        for rule in run["tool"]["driver"]["rules"]:
            for field in ["shortDescription", "fullDescription", "help"]:
                self.assertTrue(rule[field]["text"])
        self.assertEqual(result["locations"][0]["physicalLocation"], {
            "artifactLocation": {"uri": "gpu/bad%20one.jl"},
            "region": {"startLine": 4, "startColumn": 28, "endLine": 4, "endColumn": 32}})
        self.assertLessEqual({"partialFingerprints", "codeFlows", "fixes"}, result.keys())

    def test_bash_completes_commands_flags_and_values(self):
        script = self.prefix / "share/bash-completion/completions/kernlens"
        complete = '. "$0"; COMP_WORDS=(kernlens "$@"); COMP_CWORD=$#; _kernlens; echo "${COMPREPLY[@]}"'
        for words, expected in [(["ch"], "check"), (["check", "--std"], "--stdin-filename"),
                                (["check", "--format", "s"], "short sarif"),
                                (["check", "--runtime", "=", "b"], "builtin")]:
            self.assertEqual(output("bash", "-c", complete, script, *words).strip(), expected)

    def test_the_man_page_and_the_manual_cover_every_option_of_check(self):
        page = (self.prefix / "share/man/man1/kernlens.1").read_text().replace("\\-", "-")
        manual = (self.prefix / "share/doc/kernlens/docs/check.md").read_text()
        for flag in set(re.findall(r"--[a-z-]+", output(KERNLENS, "check", "--help"))) - {"--help"}:
            self.assertIn(flag, page)
            self.assertIn(flag, manual)

    def test_another_project_links_the_libraries(self):
        cmake, build = cached("CMAKE_COMMAND"), self.folder / "build"
        output(cmake, "-S", Path(__file__).with_name("consumer"), "-B", build,
               "-G", cached("CMAKE_GENERATOR"),
               f"-DCMAKE_PREFIX_PATH={self.prefix};{Path(cached('LLVM_DIR')).parents[2]}",
               *(f"-D{name}={cached(name)}" for name in ["CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER"]))
        output(cmake, "--build", build)
        self.assertEqual(output(build / "consumer", self.write("a.ll", VALID_IR)), "no errors in 1 kernel")


main()
