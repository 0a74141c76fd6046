"""The search for nearest neighbours. ``nearest`` picks among three ways."""
