def serve(method, editor):
    """The editor's own RPC happens to have a method of the same name."""
    return editor.pong() if method == "ping" else None
