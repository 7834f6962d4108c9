"""The window. It draws a Session and calls its actions, and is the only place that imports Qt."""
