# Who is to blame when the process dies. Each guest has a ticket, and the exit status names it.

cpdef enum Verdict:
    TICKETS = 80
    CRASHED = 32  # plus the ticket
    HUNG = 128  # likewise


# Around each call into a guest on the audio thread.
cdef void begin_block(int ticket) noexcept nogil
cdef void end_block(int ticket) noexcept nogil
