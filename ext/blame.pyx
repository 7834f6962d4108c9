"""Ends a process in which a guest has crashed or hung, with an exit status that says which."""

from libc.signal cimport SIG_DFL, SIGABRT, SIGFPE, SIGILL, SIGSEGV, raise_, signal
from libc.stdint cimport uint64_t
from libc.stdlib cimport atexit
from libc.string cimport strncmp

from livedrum._core.platform cimport (acquire, name_thread, on_signal, release, thread_name,
                                      use_spare_stack)


cdef extern from "livedrum.h":
    int SIGBUS, SIGTRAP

cdef extern from "<stdlib.h>" nogil:
    void _Exit(int status)

cdef extern from "pythread.h" nogil:
    unsigned long this_thread "PyThread_get_thread_ident"()
    void* PyThread_allocate_lock()
    int PyThread_acquire_lock_timed(void* lock, long long microseconds, int interruptible)

cdef enum:
    POLL_MICROSECONDS = 50000


cdef struct Visits:
    uint64_t turns  # odd while a thread is inside the guest
    unsigned long thread


cdef Visits blocks[<int>TICKETS]
cdef Visits chores[<int>TICKETS]
cdef char spare_stack[1 << 17]  # shared, since the first thread to need it ends the process


cdef void begin_block(int ticket) noexcept nogil:
    if blocks[ticket].thread != this_thread():
        blocks[ticket].thread = this_thread()
        use_spare_stack(spare_stack, sizeof(spare_stack))
    release(&blocks[ticket].turns, blocks[ticket].turns + 1)


cdef void end_block(int ticket) noexcept nogil:
    release(&blocks[ticket].turns, blocks[ticket].turns + 1)


def begin_chores(int ticket):
    """Until `end_chores`, this thread works for that guest: it loads, saves or frees it."""
    use_spare_stack(spare_stack, sizeof(spare_stack))
    name_thread(b"guest %02d" % ticket)  # and so the threads that the guest starts
    chores[ticket] = Visits(1, this_thread())


def end_chores(int ticket):
    chores[ticket].turns = 0


def catch_crashes():
    for number in (SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP):
        on_signal(number, on_crash)
    atexit(blame_this_thread)  # some plugins give up by calling exit()


def catch_hangs(double seconds):
    """Never returns. It needs no GIL, which pyo's callback would be holding."""
    cdef void* never = PyThread_allocate_lock()
    cdef uint64_t[<int>TICKETS] seen
    cdef int[<int>TICKETS] polls  # not the clock: a process that was suspended must blame nobody
    cdef uint64_t turns
    cdef int ticket
    with nogil:
        for ticket in range(<int>TICKETS):
            seen[ticket] = polls[ticket] = 0
        while True:
            PyThread_acquire_lock_timed(never, POLL_MICROSECONDS, 0)
            for ticket in range(<int>TICKETS):
                turns = acquire(&blocks[ticket].turns)
                polls[ticket] = polls[ticket] + 1 if turns & 1 and turns == seen[ticket] else 0
                seen[ticket] = turns
                if polls[ticket] * 1e-6 * POLL_MICROSECONDS > seconds:
                    _Exit(<int>HUNG + ticket)


cdef void blame_this_thread() noexcept nogil:
    cdef char[16] name
    cdef int ticket
    for ticket in range(<int>TICKETS):
        if is_inside(&blocks[ticket]) or is_inside(&chores[ticket]):
            _Exit(<int>CRASHED + ticket)
    thread_name(name)
    if strncmp(name, "guest ", 6) == 0:
        _Exit(<int>CRASHED + 10 * (name[6] - ord("0")) + name[7] - ord("0"))


cdef inline bint is_inside(const Visits* visits) noexcept nogil:
    return visits.turns & 1 and visits.thread == this_thread()


cdef void on_crash(int number) noexcept nogil:
    blame_this_thread()
    signal(number, SIG_DFL)
    raise_(number)
