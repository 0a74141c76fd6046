"""The file of a saved learner. docs/learner.md specifies the format."""
