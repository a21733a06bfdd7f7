import os
import subprocess
import sys
from pathlib import Path


def test_no_text_takes_the_scanner_out_of_its_arrays():
    # Optimising the checked code would take longer than running it.
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0"}
    command = [sys.executable, Path(__file__).with_name("fuzz.py"), "3000"]
    result = subprocess.run(command, env=checked, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "texts passed" in result.stdout
