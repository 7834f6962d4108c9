"""The host process, which alone touches sound and MIDI devices; and offline rendering."""
