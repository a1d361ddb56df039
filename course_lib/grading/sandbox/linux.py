"""Settings of a process for which Python has no function. Only Linux can import this."""

import ctypes
import signal

_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_SECCOMP = 1, 4, 22
_FILTER_MODE, _INSTRUCTION_BYTES = 2, 8

_prctl = ctypes.CDLL(None).prctl
_prctl.argtypes = (ctypes.c_int, *[ctypes.c_ulong] * 4)


def die_with_parent() -> None:
    """Be killed if the parent dies, and leave no core dump."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    _prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)


class CompiledFilter(ctypes.Structure):
    """The kernel's `sock_fprog`. libseccomp's own `load` would compile it again in each child."""

    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))

    def __init__(self, code: bytes) -> None:
        super().__init__(len(code) // _INSTRUCTION_BYTES, code)

    def load(self) -> bool:
        """Whether the kernel took it."""
        return bool(_prctl(_PR_SET_SECCOMP, _FILTER_MODE, ctypes.addressof(self), 0, 0) == 0)
