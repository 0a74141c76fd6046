"""The files of learners and audits: a journal in SQLite. docs/learner-file.md specifies the format."""
