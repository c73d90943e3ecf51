"""Runs tools/confirm on a real GPU; skipped where there is none."""
import subprocess
import sys

import harness


class RealGpu(harness.Case):
    def test_corpus_is_confirmed_and_faults_are_caught(self):
        devices = harness.run("devices")
        if devices.returncode != 0:
            self.skipTest(devices.stderr.strip())
        done = subprocess.run([sys.executable, harness.ROOT / "tools/confirm", "all",
                               "--kernlens", harness.KERNLENS, "--julia", harness.JULIA])
        self.assertEqual(done.returncode, 0)


if __name__ == "__main__":
    harness.main()
