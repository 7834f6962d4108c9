"""Other people's plugins: LV2, SoundFonts and folders of samples."""
