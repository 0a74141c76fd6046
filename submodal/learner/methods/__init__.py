"""The ways in which a learner can choose nodes and predict: a file for each, and their protocol in base."""
