"""The `askbench` command, able to load Python plugins."""

import signal
import sys

from askbench import _core


def main() -> None:
    # Python would only note these while the engine runs; they should act as on any program.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(_core.command_line([sys.executable, "-m", "askbench"], sys.argv[1:]))


if __name__ == "__main__":
    main()
