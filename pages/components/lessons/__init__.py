"""The lessons page: its benches, pictures and four steps."""
