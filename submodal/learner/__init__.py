"""The ask-and-tell learner: its state, its methods and its saved form."""
