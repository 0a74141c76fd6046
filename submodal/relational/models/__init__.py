"""The relational dependency network: local models, learning and collective inference."""
