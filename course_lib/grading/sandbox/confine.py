"""The walls around a child: Landlock or another user, seccomp, and resource limits. Linux only."""

import errno
import fcntl
import os
import pwd
import resource
import socket
import sys
import tempfile
import termios
from contextlib import suppress
from pathlib import Path
from typing import Any

import py_landlock as landlock
from py_landlock.abi import get_supported_fs
from py_landlock.prctl import set_no_new_privs

from course_lib.grading.sandbox import limits
from course_lib.grading.sandbox.linux import CompiledFilter, die_with_parent
from course_lib.grading.sandbox.readable import UnlistedFinder, readable_paths

# Whatever is not here fails: the network, signals, new processes, links, chmod and the rest.
_HARMLESS_CALLS = """
    read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate
    fsync fdatasync brk mmap munmap mremap mprotect madvise futex set_robust_list rseq
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo getrusage times getrandom
    clock_gettime clock_getres gettimeofday time nanosleep clock_nanosleep pause
    poll ppoll select pselect6 sched_yield sched_getaffinity
    epoll_create1 epoll_ctl epoll_wait epoll_pwait recvfrom
"""
_CLONE_THREAD = 0x10000
_F_DUPFD_CLOEXEC = 1030
_SOCKET_TYPE = 0xF


class Walls:
    """Built once in the fork server, and raised by each child around itself."""

    def __init__(self, scratch: Path, run_as: str | None) -> None:
        self._user = pwd.getpwnam(run_as) if run_as else None
        self._filter = None
        set_no_new_privs()  # Children inherit it.
        if self._user:
            os.chown(scratch, self._user.pw_uid, self._user.pw_gid)
            with suppress(RuntimeError):  # Without libseccomp, the other user is still a wall.
                self._filter = _compiled(_system_call_filter())
        else:
            self._ruleset = _file_rules(scratch)
            self._filter = _compiled(_system_call_filter())

    def measure(self) -> None:
        """Before each fork: note the address space that a child will start with."""
        self._size = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()

    def enter(self) -> None:
        """Limit resources and files."""
        for kind, most in (
            (resource.RLIMIT_AS, self._size + limits.ADDRESS_SPACE),
            (resource.RLIMIT_FSIZE, limits.FILE_SIZE),
            (resource.RLIMIT_NOFILE, limits.OPEN_FILES),
            (resource.RLIMIT_CORE, 0),
        ):
            resource.setrlimit(kind, (most, most))
        if self._user:
            os.setgroups([])
            os.setgid(self._user.pw_gid)
            os.setuid(self._user.pw_uid)
        else:
            landlock.restrict_self(self._ruleset, None)
            sys.meta_path.append(UnlistedFinder)
        die_with_parent()  # Last, because a change of user undoes it.

    def seal(self) -> None:
        """Limit system calls. This comes last, because it forbids those that set a child up."""
        if self._filter and self._filter.load():
            return
        if not self._user:
            raise OSError("the kernel refused the filter of system calls")
        resource.setrlimit(resource.RLIMIT_NPROC, (0, 0))


def _compiled(calls: Any) -> CompiledFilter:
    with tempfile.TemporaryFile() as file:
        calls.export_bpf(file)
        file.seek(0)
        return CompiledFilter(file.read())


def _file_rules(scratch: Path) -> landlock.RulesetFd:
    access = landlock.AccessFs
    handled = get_supported_fs(landlock.get_abi_version())
    read = access.READ_FILE | access.READ_DIR
    write = access.WRITE_FILE | access.TRUNCATE
    manage = access.MAKE_REG | access.MAKE_DIR | access.REMOVE_FILE | access.REMOVE_DIR
    rules = {path: read if path.is_dir() else access.READ_FILE for path in readable_paths()}
    rules[Path(os.devnull)] = access.READ_FILE | write
    rules[scratch] = read | write | manage | access.REFER
    ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=handled))
    for path, allowed in rules.items():
        descriptor = os.open(path, os.O_PATH)
        rule = landlock.PathBeneathAttr(allowed_access=allowed & handled, parent_fd=descriptor)
        landlock.add_rule(ruleset, rule)
        os.close(descriptor)
    return ruleset


def _system_call_filter() -> Any:
    import pyseccomp as seccomp  # Raises RuntimeError where libseccomp is not installed.

    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: tuple[int, ...]) -> None:
        calls.add_rule(seccomp.ALLOW, name, *(seccomp.Arg(*each) for each in conditions))

    for name in _HARMLESS_CALLS.split():
        with suppress(OSError):  # An older libseccomp does not know the newest names.
            allow(name)
    # Before Linux 6.2, Landlock lets a file that is opened only for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, (flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, (flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    # Not F_SETOWN, which would aim signals at another process.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, _F_DUPFD_CLOEXEC):
        allow("fcntl", (1, seccomp.EQ, command))
    for command in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        allow("ioctl", (1, seccomp.EQ, command))
    # `await` needs a pair of joined sockets. Streams, and no address, so they reach nothing else.
    stream = (1, seccomp.MASKED_EQ, _SOCKET_TYPE, socket.SOCK_STREAM)
    allow("socketpair", (0, seccomp.EQ, socket.AF_UNIX), stream)
    allow("sendto", (4, seccomp.EQ, 0))
    itself = (0, seccomp.EQ, 0)
    allow("prlimit64", itself, (2, seccomp.EQ, 0))
    allow("prlimit64", itself, (1, seccomp.EQ, resource.RLIMIT_STACK))
    # Threads, not processes. A filter cannot see clone3's flags; on ENOSYS, libc uses clone.
    allow("clone", (0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    return calls
