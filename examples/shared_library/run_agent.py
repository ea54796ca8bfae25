"""Usage: run_agent.py LIBRARY PROMPT [HELPER]"""

import ctypes
import sys

library, prompt, helper = [*sys.argv, ""][1:4]
report = ctypes.CFUNCTYPE(None, ctypes.c_char_p)(lambda text: print(text.decode()))
sys.exit(ctypes.CDLL(library).run_task(helper.encode(), prompt.encode(), report))
