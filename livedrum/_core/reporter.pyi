from livedrum._core.ring import Ring

class Reporter:
    reports: Ring
    snapshots: Ring
