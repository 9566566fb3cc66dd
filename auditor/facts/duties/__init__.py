"""What a server, a client or a proxy must do, and does not."""
