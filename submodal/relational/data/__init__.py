"""Networks with attributes: reading, generating and resampling them."""
