"""Random checks that limit the errors of any prediction, with no assumption about it."""
