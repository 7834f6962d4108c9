from enum import IntEnum

class Room(IntEnum):
    SEQUENCE_BYTES = 65536
