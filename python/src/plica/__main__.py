"""`python -m plica` is the command."""

import signal
import subprocess
import sys

from plica._command import binary

if __name__ == "__main__":
    signal.signal(signal.SIGINT, lambda *_: None)  # The command gets Ctrl-C too, and reports what it has.
    sys.exit(subprocess.run([binary(), *sys.argv[1:]], check=False).returncode)
