"""A scripted model: one script model, a codec for each wire format, and the server that joins them."""
