"""Running profkit on a pseudo-terminal."""
import contextlib
import fcntl
import os
import pty
import struct
import subprocess
import termios

from harness import PROFKIT


def on_terminal(*arguments, columns=80, meanwhile=None):
    """What the terminal was sent. `meanwhile` is called while the program runs."""
    screen, line = pty.openpty()
    fcntl.ioctl(line, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    with subprocess.Popen([PROFKIT, *map(str, arguments)], stdout=line, stderr=line) as process:
        os.close(line)
        if meanwhile:
            meanwhile()
        shown = b""
        # Linux reports the end of a terminal's output as an error.
        with contextlib.suppress(OSError):
            while piece := os.read(screen, 65536):
                shown += piece
    os.close(screen)
    assert process.returncode == 0, shown
    return shown.decode().replace("\r\n", "\n")
