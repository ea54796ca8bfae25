"""Usage: run_agent.py LIBRARY PROMPT [HELPER]"""

import ctypes
import sys


@ctypes.CFUNCTYPE(None, ctypes.c_char_p)
def report(text: bytes) -> None:
    print(text.decode())


library, prompt, helper = [*sys.argv, ""][1:4]
sys.exit(ctypes.CDLL(library).run_task(helper.encode(), prompt.encode(), report))
