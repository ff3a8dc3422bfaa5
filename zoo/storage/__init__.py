"""What is kept on disk: run records and model files, each with a format version."""
